"""How long a training is, and what it costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.networks.families import FAMILIES
from autonn.strategies.messages import Genome
from autonn.tables.encoding.basis import KINDS
from autonn.training.data import TrainingData

ROWS_SHOWN, LEAST_ROWS = 1536, 600
"""A training of length 1 shows this many rows times the root of the row count, which is taken to
be at least the second: longer tables need more steps, but fewer epochs."""
STEP_NS, SETUP_NS = 18_000, 3e6
"""Measured: NumPy's calls for one layer in one step, and building a stack."""
PARAMETER_BYTES, ACTIVATION_BYTES, ROW_BYTES = 40, 16, 24
"""A member's buffers: for each parameter, for each unit and row of a batch, and for each row."""


def steps_of(genome: Genome, fidelity: float, n_rows: int) -> int:
    training = genome.training
    if not genome.inputs:
        return 0
    if training.epochs:
        batch_size = min(training.batch_size, n_rows)
        return math.ceil(training.epochs * training.length * n_rows / batch_size)
    rows_shown = ROWS_SHOWN * math.sqrt(max(n_rows, LEAST_ROWS)) * training.length * fidelity
    return math.ceil(rows_shown / training.batch_size)


@dataclass(frozen=True)
class Cost:
    nanoseconds: float
    n_bytes: float


class CostModel:
    """Guesses what a stack takes from its shape alone, so that it is cut alike on any machine."""

    def __init__(self, data: TrainingData) -> None:
        self.n_outputs = data.Y.shape[1]
        self.widths = np.bincount(data.owners).tolist()
        self.numbers = np.bincount(data.owners, data.numeric).tolist()

    def cost(self, genomes: Sequence[Genome], n_each: int, steps: int, n_rows: int) -> Cost:
        """Of a stack with `n_each` networks of each genome."""
        shape = max((genome.architecture for genome in genomes), key=lambda s: sum(s.hidden))
        inputs = set().union(*(genome.inputs for genome in genomes))
        n_features = int(
            sum(self.widths[i] + KINDS[shape.numbers].n_bins * self.numbers[i] for i in inputs)
        )
        family, batch = FAMILIES[shape.family], min(n_rows, genomes[0].training.batch_size)
        n_members, sizes = n_each * len(genomes), (shape, n_features, self.n_outputs, n_rows)
        overhead = steps * STEP_NS * (1 + len(shape.hidden)) + SETUP_NS
        member_bytes = (
            PARAMETER_BYTES * family.parameters(*sizes)
            + ACTIVATION_BYTES * batch * sum(shape.hidden)
            + ROW_BYTES * n_rows
        )
        work = n_members * family.work(*sizes, steps * batch)
        return Cost(overhead + work, n_members * member_bytes)
