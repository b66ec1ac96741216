"""What strategies and the runner say to each other."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from autonn.networks.stack import Architecture, Array, Training, Weights

Inputs = tuple[int, ...]
"""Positions among a table's inputs, ascending."""


@dataclass(frozen=True, slots=True)
class Genome:
    inputs: Inputs
    architecture: Architecture = Architecture()
    training: Training = Training()


CONSTANT = Genome(())
STEPWISE = Architecture("stepwise")
"""Not a network: asks only for the relevance that forward regression gives each input."""


@dataclass(frozen=True)
class Checkpoint:
    """A candidate's trained weights, a set for each fold."""

    key: str
    weights: list[Weights] = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A genome, and how to score it.

    fidelity    : scales the training steps, and on a long table the rows; 1 is a full training
    folds       : names the split: "search", "fresh", or for nested choices "parts" and "part0"...
    fold_inputs : each fold's own inputs in place of the genome's, chosen without its validation
                  rows, which makes the loss free of selection bias
    wants       : extras for the result, of "blocks", "relevance", "worth" and "checkpoint"
    essential   : whether a time limit should shorten its training, and not discard it
    """

    genome: Genome
    fidelity: float = 1.0
    folds: str = "search"
    seed: int = 0
    fold_inputs: tuple[Inputs, ...] | None = None
    start: Checkpoint | None = None
    wants: tuple[str, ...] = field(default=(), compare=False)
    essential: bool = field(default=False, compare=False, repr=False)

    def but(self, **genes: object) -> "Candidate":
        return replace(self, genome=replace(self.genome, **genes))  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    """How a candidate did on its validation rows. A training that failed has the loss `inf`.

    halt      : the share of the training schedule at which the folds did best
    sharpness : the factor on the logits that calibrated the probabilities
    cut       : the probability from which the positive class is best named, for a label metric
    blocks    : the loss on each of some blocks of rows, which are the same for all candidates
    relevance : (n_folds, n_inputs), from the weights alone
    worth     : for each of the genome's inputs, how much the validation rows miss it when it is
                switched off in the trained networks: in log likelihood, and as a share of the loss;
                and the log likelihood that it gains alone
    """

    loss: float
    parameters: int = 0
    halt: float = 1.0
    sharpness: float = 1.0
    cut: float | None = None
    blocks: Array | None = None
    relevance: Array | None = None
    worth: list[tuple[float, float, float]] | None = None
    checkpoint: Checkpoint | None = None

    def lean(self) -> "Result":
        """Without the extras, which are too large to keep for every candidate."""
        return Result(self.loss, self.parameters, self.halt, self.sharpness, self.cut)

    def error(self, other: "Result") -> float:
        """The standard error of the difference between two losses, paired by block."""
        if self.blocks is None or other.blocks is None or self.blocks.shape != other.blocks.shape:
            return 0.0
        differences = self.blocks - other.blocks
        return float(np.std(differences, ddof=1)) / math.sqrt(len(differences))


@dataclass(frozen=True, slots=True)
class Entry:
    """A scored candidate. `handicap` is the part of its loss that selection may have hidden."""

    candidate: Candidate
    result: Result
    handicap: float = 0.0

    @property
    def genome(self) -> Genome:
        return self.candidate.genome

    @property
    def loss(self) -> float:
        return self.result.loss + self.handicap
