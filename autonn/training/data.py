"""What a worker holds of one search: encoded rows, their splits, and how to score them."""

from dataclasses import dataclass

import numpy as np

from autonn.networks.stack import Array
from autonn.problem.decision import DecisionRule
from autonn.problem.metrics import Metric
from autonn.strategies.messages import Inputs

SAMPLE_ROWS = 20_000
"""The most rows that a candidate of fidelity 1 is scored on."""


@dataclass(frozen=True)
class TrainingData:
    """Only rows that the search may see.

    Z             : (n_rows, n_columns), with `owners` and `numeric` for its columns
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
    rule: DecisionRule
    seed: int
    memory: int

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
