"""A candidate's folds, and the verdict on what it predicted for their validation rows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from autonn.assessment.decision import sharpness_of
from autonn.assessment.metrics import Predictions
from autonn.assessment.splits import TRAIN, VALID
from autonn.networks.losses import loss_for, probabilities
from autonn.networks.stack import Array
from autonn.runs.data import Data
from autonn.strategies.messages import Candidate

NOISE_FLOOR = 0.01
"""As a share of the target's variance. Without it, in a noiseless table any speck would matter."""


@dataclass(frozen=True)
class Folds:
    """A split, on the rows that a fidelity allows.

    train, judging : (n_folds, n_rows), the weights of the training and of the validation rows
    valid          : for each fold, its validation rows
    """

    data: Data
    rows: Array | slice
    train: Array
    judging: Array
    valid: list[Array]

    @classmethod
    def of(cls, data: Data, split: str, fidelity: float) -> "Folds":
        rows = data.sample(fidelity)
        roles, weights = data.splits[split][:, rows], data.weights[rows].astype(np.float32)
        valid = [np.flatnonzero(fold == VALID) for fold in roles]
        return cls(data, rows, weights * (roles == TRAIN), weights * (roles == VALID), valid)

    def judged(self, candidate: Candidate, fold_scores: list[Array]) -> dict[str, Any]:
        """The loss of all folds' predictions taken together, which suits even folds of one row."""
        data, scores = self.data, np.concatenate(fold_scores, axis=1)
        if not np.isfinite(scores).all():
            return {}
        rows = np.arange(len(data.Y))[self.rows][np.concatenate(self.valid)]
        sharpness = 1.0
        if data.classify:
            prior = self.priors()
            if candidate.genome.inputs:
                sharpness = sharpness_of(scores, prior, data.Y[rows].T, data.weights[rows])
            values = probabilities(prior + (scores - prior) * sharpness).T
        else:
            values = scores.T * data.scale + data.centre
        made = Predictions(data.truth[rows], values, data.score_weights[rows], data.blocks[rows])
        cut = data.rule.best_cut(data.metric, made)
        made = data.rule.labelled(made, cut)
        if not math.isfinite(loss := data.metric.loss(made)):
            return {}
        answer: dict[str, Any] = {"loss": loss, "sharpness": sharpness, "cut": cut}
        if "blocks" in candidate.wants:
            answer["blocks"] = data.metric.block_losses(made).tolist()
        return answer

    def priors(self) -> Array:
        """(n_outputs, n_validation_rows): the logits of each fold's constant model."""
        Y = self.data.Y[self.rows]
        means = self.train @ Y / self.train.sum(axis=1, keepdims=True).clip(1e-30)
        logits = loss_for(True, Y.shape[1]).prior(means)
        return logits.repeat([len(rows) for rows in self.valid], axis=0).T

    def worth(self, losses: Array) -> list[tuple[float, float]]:
        """`Result.worth`, from the summed training loss as it is and then without each input."""
        n_rows, (level, *without) = sum(map(len, self.valid)), losses.tolist()
        if self.data.classify:
            return [(each - level, (each - level) / (level + 1e-9)) for each in without]
        # Squared errors become a log likelihood by way of their own variance.
        shares = [(each - level) / (2 * level + NOISE_FLOOR * n_rows) for each in without]
        return [(share * n_rows, share) for share in shares]
