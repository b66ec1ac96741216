"""What a worker holds of one search: encoded rows, their splits, and how to score them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.assessment.decision import Rule
from autonn.assessment.metrics import Metric
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Array
from autonn.strategies.messages import Genome, Inputs
from autonn.tables.basis import BINS

SAMPLE_ROWS = 20_000
"""The most rows that a candidate of fidelity 1 is scored on."""


@dataclass(frozen=True)
class Data:
    """Z             : (n_rows, n_columns), with `owners` and `numeric` for its columns
    truth, Y      : the target as metrics see it, and as networks do
    centre, scale : (n_outputs,), from the networks' units to the target's
    weights       : (n_rows,), for training; `score_weights` are for the validation loss
    sample_order  : (n_rows,); any start of it is a fair sample
    splits        : roles, (n_folds, n_rows), by name
    memory        : bytes that one stack may take
    """

    Z: Array
    owners: Array
    numeric: Array
    truth: Array
    Y: Array
    centre: Array
    scale: Array
    weights: Array
    score_weights: Array
    blocks: Array
    sample_order: Array
    splits: dict[str, Array]
    metric: Metric
    rule: Rule
    seed: int
    memory: int
    held: Array
    """The encoded rows of the honest score. Only finished networks are shown them."""

    @property
    def classify(self) -> bool:
        return self.truth.ndim == 1

    @property
    def n_inputs(self) -> int:
        return int(self.owners[-1]) + 1

    def n_rows(self, fidelity: float) -> int:
        return int(min(len(self.Z), SAMPLE_ROWS * fidelity))

    def sample(self, fidelity: float) -> Array | slice:
        n = self.n_rows(fidelity)
        return slice(None) if n == len(self.Z) else np.sort(self.sample_order[:n])

    def columns(self, inputs: Inputs) -> Array:
        return np.flatnonzero(np.isin(self.owners, inputs))

    def matrix(self, rows: Array | slice, columns: Array) -> Array:
        part = (
            self.Z[rows, columns] if isinstance(rows, slice) else self.Z.T[np.ix_(columns, rows)].T
        )
        return np.ascontiguousarray(part)

    def seed_of(self, *identity: int) -> int:
        entropy = [self.seed, *(part % 2**32 for part in identity)]
        return int(np.random.SeedSequence(entropy).generate_state(1)[0])


def steps_of(genome: Genome, fidelity: float, n_rows: int) -> int:
    """Steps grow with the root of the row count: longer tables need more, but fewer epochs."""
    training = genome.training
    if not genome.inputs:
        return 0
    if training.epochs:
        return math.ceil(
            training.epochs * training.length * n_rows / min(training.batch_size, n_rows)
        )
    rows_seen = 1536 * math.sqrt(max(n_rows, 600)) * training.length * fidelity
    return math.ceil(rows_seen / training.batch_size)


class Estimator:
    """Guesses what a stack takes from its shape alone, so that it is cut alike on any machine."""

    STEP_NANOSECONDS = 18_000

    def __init__(self, data: Data) -> None:
        self.n_outputs = data.Y.shape[1]
        self.widths = np.bincount(data.owners).tolist()
        self.numbers = np.bincount(data.owners, data.numeric).tolist()

    def cost(
        self, genomes: Sequence[Genome], n_each: int, steps: int, n_rows: int
    ) -> tuple[float, float]:
        """Nanoseconds and bytes for a stack with `n_each` networks of each genome."""
        shape = max((genome.architecture for genome in genomes), key=lambda s: sum(s.hidden))
        inputs = set().union(*(genome.inputs for genome in genomes))
        n_features = int(
            sum(self.widths[i] + BINS[shape.numbers] * self.numbers[i] for i in inputs)
        )
        if shape.family not in FAMILIES:
            return 100.0 * n_rows * n_features, 16 * n_rows * n_features
        family, batch = FAMILIES[shape.family], min(n_rows, genomes[0].training.batch_size)
        n_members, sizes = n_each * len(genomes), (shape, n_features, self.n_outputs, n_rows)
        overhead = steps * self.STEP_NANOSECONDS * (1 + len(shape.hidden)) + 3e6
        each = 40 * family.parameters(*sizes) + 16 * batch * sum(shape.hidden) + 24 * n_rows
        return overhead + n_members * family.work(*sizes, steps * batch), n_members * each
