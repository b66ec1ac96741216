"""What a worker holds of one search: encoded rows, their splits, and how to score them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.model.calibration import Calibration
from autonn.networks.stack import Directions, Member, Stack
from autonn.problem.decision import DecisionRule
from autonn.problem.metrics import Metric
from autonn.sampling import Array, Sample, keeping_rare
from autonn.strategies.messages import Inputs
from autonn.tables.encoding.compact import CompactMatrix
from autonn.training.filling import ClassFilled

SAMPLE_ROWS = 20_000
"""The most rows that a candidate of fidelity 1 is scored on."""
ROWS_PER_RARE_CASE = 100
"""A final model needs no more rows than this for each that is outside the commonest class. With
more, nearly all of its batches would hold no such case."""


@dataclass(frozen=True)
class TrainingData:
    """Only rows that the search may see.

    Z        : (n_rows, n_columns), with `owners`, `numeric` and `bounds` for its columns
    truth, Y : the target as metrics see it, and as networks do
    to_units : from the networks' units to a numeric target's
    places   : (n_rows,), in the table
    splits   : roles, (n_folds, n_rows), by name
    memory   : bytes that one stack may take
    exposure : (n_rows,). Networks learn the target for each unit of it, and it is in `weights`.
    power    : of the Tweedie loss, under a log link; directions : for the matrix's columns
    """

    Z: CompactMatrix
    owners: Array
    numeric: Array
    bounds: Array
    truth: Array
    Y: Array
    to_units: Calibration
    weights: Array
    blocks: Array
    places: Array
    splits: dict[str, Array]
    metric: Metric
    rule: DecisionRule
    seed: int
    memory: int
    exposure: Array
    power: float = 0
    directions: Directions | None = None
    class_filled: ClassFilled | None = None

    @property
    def classify(self) -> bool:
        return self.truth.ndim == 1

    @property
    def n_inputs(self) -> int:
        return int(self.owners[-1]) + 1

    def n_rows(self, fidelity: float) -> int:
        return int(min(len(self.Z), SAMPLE_ROWS * fidelity))

    def sample(self, fidelity: float) -> Sample:
        return keeping_rare(self.truth, self.n_rows(fidelity))

    def final_sample(self) -> Sample:
        """All rows, unless one class has nearly all of a long table."""
        n_rare = len(self.truth) - (np.bincount(self.truth).max() if self.classify else 0)
        return keeping_rare(self.truth, max(SAMPLE_ROWS, ROWS_PER_RARE_CASE * int(n_rare)))

    def weights_of(self, sample: Sample) -> Array:
        return self.weights[sample.rows] * sample.factors

    def columns(self, inputs: Inputs) -> Array:
        return np.flatnonzero(np.isin(self.owners, inputs))

    def stack(self, X: Any, Y: Array, sources: Array, members: list[Member], steps: int) -> Stack:
        """sources : (n_features,), the matrix column behind each"""
        own = self.directions and replace(
            self.directions, features=self.directions.features[sources]
        )
        directions = own if own and own.features.any() else None
        return Stack(X, Y, self.classify, members, steps, power=self.power, directions=directions)

    def constant(self) -> Array:
        """What the constant model predicts. No class is quite impossible."""
        if not self.classify:
            return np.average(self.truth / self.exposure[:, None], axis=0, weights=self.weights)
        totals = np.bincount(self.truth, self.weights, len(self.rule.factors)).clip(0.1)
        return totals / totals.sum()

    def seed_of(self, *identity: int) -> int:
        entropy = [self.seed, *(part % 2**32 for part in identity)]
        return int(np.random.SeedSequence(entropy).generate_state(1)[0])
