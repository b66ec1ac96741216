"""The one way from networks' scores to values in the target's units, or to probabilities."""

from dataclasses import dataclass

import numpy as np

from autonn.networks.losses import loss_for, probabilities
from autonn.networks.stack import Array

LOGIT_SCALES = np.geomspace(0.25, 1.6, 9)
"""The factors that are tried. Networks are far more often too sure than too shy."""
CALIBRATION_ROWS = 4000
"""Enough to tell those factors apart."""


@dataclass(frozen=True)
class Calibration:
    """Scores are multiplied by `gain`, and `offset` is added. For classes that gives logits.

    gain   : (n_outputs,)
    offset : (n_outputs,), or (n_outputs, n_rows) where the rows come from several folds
    """

    gain: Array
    offset: Array
    classify: bool

    @classmethod
    def of_logits(cls, prior: Array, logit_scale: float) -> "Calibration":
        """Temperature scaling about the logits of the constant model."""
        return cls(np.full(len(prior), logit_scale), (1 - logit_scale) * prior, True)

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
        return self.scaled(scores.mean(axis=0, dtype=np.float64, keepdims=True))[:, 0].T


def best_logit_scale(scores: Array, prior: Array, Y: Array, weights: Array) -> float:
    """The factor on the logits, about their prior, that fits best. All are (n_outputs, n_rows)."""
    rows = slice(None, None, len(weights) // CALIBRATION_ROWS + 1)
    loss, scores, prior = loss_for(True, len(Y)), scores[None, :, rows], prior[:, rows]
    losses = [
        loss.of(Calibration.of_logits(prior, scale).scaled(scores)[:, 0], Y[:, rows])
        @ weights[rows]
        for scale in LOGIT_SCALES
    ]
    return float(LOGIT_SCALES[np.argmin(losses)])
