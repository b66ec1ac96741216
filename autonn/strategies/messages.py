"""What a strategy asks for, and what it is told."""

import math
import zlib
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, TypeVar

import numpy as np

from autonn.networks.stack import Architecture, Training, Weights
from autonn.sampling import Array
from autonn.strategies.sources import Pair

HELD_BACK = "held back"
"""The split whose one fold neither a teacher nor its students see, so that it can judge both."""
Inputs = tuple[int, ...]
"""Positions among a table's inputs, ascending."""


@dataclass(frozen=True, slots=True)
class Genome:
    """entries  : how the numbers of each source enter a student; any other network has none
    entering : its sources, ascending, if any is constructed. `inputs` are all that they need.
    """

    inputs: Inputs
    architecture: Architecture = Architecture()
    training: Training = Training()
    entries: tuple[str, ...] = ()
    entering: tuple[int, ...] = ()

    @property
    def sources(self) -> tuple[int, ...]:
        return self.entering or self.inputs

    @property
    def constructs(self) -> tuple[str, ...]:
        """The kind of each."""
        return tuple(pair.kind for pair in map(Pair.of, self.entering) if pair)

    def members(self, committee: int) -> int:
        """A constant or a solved model has no chance in it, so it needs no committee."""
        return committee if self.inputs and not self.architecture.is_solved else 1


CONSTANT = Genome(())


@dataclass(frozen=True)
class Checkpoint:
    """A candidate's trained weights, a set for each fold. The checksum stands for them."""

    checksum: int
    weights: list[Weights] = field(repr=False, compare=False)

    @classmethod
    def of(cls, weights: list[Weights]) -> "Checkpoint":
        content = b"".join(array.tobytes() for fold in weights for array in fold.values())
        return cls(zlib.crc32(content), weights)


class Extras(Flag):
    """The fields of a `Result` that are filled only on request."""

    NONE = 0
    BLOCK_LOSSES = auto()
    RELEVANCE = auto()
    INPUT_EFFECTS = auto()
    CHECKPOINT = auto()


@dataclass(frozen=True, slots=True)
class Candidate:
    """A genome, and how to score it.

    fidelity    : scales the training steps, and on a long table the rows; 1 is a full training
    folds       : names the split: "search", "fresh", or for nested choices "parts" and "part0"...
    fold_inputs : each fold's own inputs in place of the genome's, chosen without its validation
                  rows, which makes the loss free of selection bias
    must_finish : whether a time limit should shorten its training, and not discard it
    """

    genome: Genome
    fidelity: float = 1.0
    folds: str = "search"
    seed: int = 0
    fold_inputs: tuple[Inputs, ...] | None = None
    start: Checkpoint | None = None
    extras: Extras = field(default=Extras.NONE, compare=False)
    must_finish: bool = field(default=False, compare=False, repr=False)

    def but(self, **genes: Any) -> "Candidate":
        return replace(self, genome=replace(self.genome, **genes))


@dataclass(frozen=True, slots=True)
class Fit:
    """What validation showed of how a genome is best trained and used.

    stop_at     : the share of the training schedule at which the folds did best
    logit_scale : the factor on the logits that calibrated the probabilities
    threshold   : the probability from which the positive class is best named, for a label metric
    """

    stop_at: float = 1.0
    logit_scale: float = 1.0
    threshold: float | None = None

    @property
    def overfitted(self) -> bool:
        """Whether the networks were past their best before half of their training."""
        return self.stop_at < 0.5


@dataclass(frozen=True, slots=True, order=True)
class InputEffect:
    """What one input does for a trained candidate, on its validation rows.

    likelihood_lost : the log likelihood that is lost when it is switched off
    loss_share      : the same, as a share of the loss
    gain_alone      : the log likelihood that a line on it alone gains
    """

    likelihood_lost: float
    loss_share: float
    gain_alone: float


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    """How a candidate did on its validation rows. A training that diverged has the loss `inf`.

    block_losses  : the loss on each of some blocks of rows, which all candidates share
    relevance     : (n_folds, n_inputs), from the weights alone
    input_effects : one for each of the genome's inputs
    """

    loss: float
    parameters: int = 0
    fit: Fit = Fit()
    block_losses: Array | None = None
    relevance: Array | None = None
    input_effects: list[InputEffect] | None = None
    checkpoint: Checkpoint | None = None

    def excess(self, other: "Result") -> Array | None:
        """Its loss less the other's, in each block; None unless both have the same blocks."""
        ours, theirs = self.block_losses, other.block_losses
        if ours is None or theirs is None or ours.shape != theirs.shape:
            return None
        return ours - theirs

    def error(self, other: "Result") -> float:
        """The standard error of the difference between two losses, paired by block."""
        if (excess := self.excess(other)) is None:
            return 0.0
        return float(np.std(excess, ddof=1)) / math.sqrt(len(excess))


@dataclass(frozen=True, slots=True)
class RankInputs:
    """Asks for a forward regression on all inputs, in each fold. No network is trained.

    curved : whether it also sees squares and products, of squashed numbers
    """

    fidelity: float
    folds: str
    curved: bool = True


@dataclass(frozen=True, slots=True, eq=False)
class Relevance:
    """The answer to `RankInputs`: (n_folds, n_inputs), higher for the likelier."""

    by_fold: Array

    @property
    def ranking(self) -> list[int]:
        """The inputs, likeliest first, over all folds."""
        return np.argsort(-self.by_fold.mean(axis=0), kind="stable").tolist()

    @property
    def orders(self) -> Array:
        """(n_folds + 1, n_inputs): each fold's own ranking, and last that over all."""
        return np.vstack([np.argsort(-self.by_fold, axis=1, kind="stable"), self.ranking])


@dataclass(frozen=True, slots=True)
class Scored:
    candidate: Candidate
    result: Result

    @property
    def genome(self) -> Genome:
        return self.candidate.genome

    @property
    def loss(self) -> float:
        return self.result.loss


T = TypeVar("T")
Plan = Generator[list[Any], list[Any], T]
"""Yields batches of questions, such as `Candidate`s, and is sent an answer to each."""


def order(scored: Scored) -> tuple[float, int]:
    """Lower losses first; fewer parameters break ties."""
    return scored.loss, scored.result.parameters
