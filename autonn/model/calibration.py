"""The one way from networks' scores to values in the target's units, or to probabilities."""

from dataclasses import dataclass

import numpy as np

from autonn.networks.losses import loss_for, probabilities
from autonn.sampling import Array, keeping_rare

LOGIT_SCALES = np.geomspace(0.25, 1.6, 9)
"""The factors that are tried. Networks are far more often too sure than too shy."""
CALIBRATION_ROWS = 4000
"""Enough to tell those factors apart."""
HEADROOM = 10
"""A log link predicts at most so many times the largest target, however wild an input."""
FLOOR_SHARE = 1e-3
"""Of the mean. A floor is a little above zero, where a Poisson or gamma loss is infinite."""


@dataclass(frozen=True)
class Calibration:
    """Scores are multiplied by `gain`, and `offset` is added. For classes that gives logits.

    gain   : (n_outputs,)
    offset : (n_outputs,), or (n_outputs, n_rows) where the rows come from several folds
    floor  : (n_outputs,), the lowest value to predict; -inf for a target that can be negative
    ceiling : under a log link, the score of the largest target. Scores are exponentiated first,
              and past it go on as a straight line, so that a far input cannot explode.
    """

    gain: Array
    offset: Array
    classify: bool
    floor: Array | None = None
    ceiling: float | None = None

    @classmethod
    def of_logits(cls, prior: Array, logit_scale: float) -> "Calibration":
        """Temperature scaling about the logits of the constant model."""
        return cls(np.full(len(prior), logit_scale), (1 - logit_scale) * prior, True)

    @classmethod
    def of_logarithms(cls, truth: Array, weights: Array) -> "Calibration":
        """The score 0 stands for the mean."""
        mean = np.average(truth, axis=0, weights=weights).clip(1e-300)
        ceiling = np.log(max(1, truth.max() / mean[0]))
        return cls(mean, np.zeros(1), False, floor_of(truth), float(ceiling))

    def scaled(self, scores: Array) -> Array:
        """(n_members, n_outputs, n_rows) to (n_outputs, n_members, n_rows)."""
        offset = self.offset.reshape(len(self.offset), 1, -1)
        return scores.transpose(1, 0, 2) * self.gain[:, None, None] + offset

    def outputs(self, scores: Array) -> Array:
        """The mean of the members' values or probabilities.

        scores  : (n_members, n_outputs, n_rows)
        returns : (n_rows, n_outputs) or (n_rows, n_classes)
        """
        if self.classify:
            return probabilities(self.scaled(scores)).mean(axis=1).T
        if self.ceiling is not None:
            beyond = (scores + (1 - self.ceiling)).clip(1, HEADROOM)
            scores = np.exp(np.minimum(scores, self.ceiling)) * beyond
        return self.of_values(scores.mean(axis=0, dtype=np.float64).T)

    def of_values(self, values: Array) -> Array:
        """From (n_rows, n_outputs) numbers as the networks' targets are scaled."""
        values = values * self.gain + self.offset
        return values if self.floor is None else np.maximum(values, self.floor)


def best_logit_scale(scores: Array, prior: Array, Y: Array, weights: Array) -> float:
    """The factor on the logits, about their prior, that fits best. All are (n_outputs, n_rows)."""
    sample = keeping_rare(Y.T, CALIBRATION_ROWS)
    rows, weights = sample.rows, weights[sample.rows] * sample.factors
    loss, scores, prior = loss_for(True, len(Y)), scores[None, :, rows], prior[:, rows]
    losses = [
        loss.of(Calibration.of_logits(prior, scale).scaled(scores)[:, 0], Y[:, rows]) @ weights
        for scale in LOGIT_SCALES
    ]
    return float(LOGIT_SCALES[np.argmin(losses)])


def floor_of(truth: Array) -> Array | None:
    """`Calibration.floor` for (n_rows, n_outputs) values: what is never negative stays so."""
    amounts = truth.min(axis=0) >= 0
    smallest = truth.min(axis=0, where=truth > 0, initial=np.inf)
    floor = np.minimum(FLOOR_SHARE * truth.mean(axis=0), smallest)
    return np.where(amounts, floor, -np.inf) if amounts.any() else None
