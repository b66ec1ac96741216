"""A candidate's folds, and the verdict on what it predicted for their validation rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from autonn.model.calibration import Calibration, best_logit_scale
from autonn.networks.losses import loss_for
from autonn.problem.metrics import Predictions
from autonn.problem.splits import TRAIN, VALID
from autonn.sampling import Array
from autonn.strategies.messages import Candidate, Extras, Fit, Result
from autonn.training.data import TrainingData

DIVERGED = Result(math.inf)
ROUNDING = 1e-5
"""An error below this share of the target's spread is that of single precision, and counts as none.
Otherwise it would choose among models that are all exact."""


@dataclass(frozen=True)
class Folds:
    """A split, on the rows that a fidelity allows.

    weights        : (n_rows,)
    train, judging : (n_folds, n_rows), the weights of the training and of the validation rows
    valid          : for each fold, its validation rows
    """

    data: TrainingData
    rows: Array | slice
    weights: Array
    train: Array
    judging: Array
    valid: list[Array]

    @classmethod
    def of(cls, data: TrainingData, split: str, fidelity: float) -> "Folds":
        sample = data.sample(fidelity)
        rows, weights = sample.rows, data.weights_of(sample).astype(np.float32)
        roles = data.splits[split][:, rows]
        valid = [np.flatnonzero(fold == VALID) for fold in roles]
        return cls(
            data, rows, weights, weights * (roles == TRAIN), weights * (roles == VALID), valid
        )

    @cached_property
    def validated(self) -> Array:
        """All folds' validation rows in turn, as places among the data's."""
        return np.arange(len(self.data.Y))[self.rows][np.concatenate(self.valid)]

    def beside_truth(self, values: Array) -> Predictions:
        """`values` are for the `validated` rows."""
        data, rows = self.data, self.validated
        exposure = data.exposure[rows]
        weights, values = (
            self.weights[np.concatenate(self.valid)] / exposure,
            values * exposure[:, None],
        )
        return Predictions(
            data.truth[rows], values, weights, data.blocks[rows], None, data.places[rows]
        )

    def judged(self, candidate: Candidate, fold_scores: list[Array]) -> Result:
        """The loss of all folds' predictions taken together, which suits even folds of one row."""
        data, scores = self.data, np.concatenate(fold_scores, axis=1)
        if not np.isfinite(scores).all():
            return DIVERGED
        logit_scale, calibration = 1.0, data.to_units
        if data.classify:
            prior = self.priors()
            if candidate.genome.inputs:
                Y, weights = data.Y[self.validated].T, self.weights[np.concatenate(self.valid)]
                logit_scale = best_logit_scale(scores, prior, Y, weights)
            calibration = Calibration.of_logits(prior, logit_scale)
        values = calibration.outputs(scores[None])
        threshold = data.rule.best_threshold(data.metric, self.beside_truth(values))
        found = self.result(values, threshold, Extras.BLOCK_LOSSES in candidate.extras)
        return replace(found, fit=Fit(logit_scale=logit_scale, threshold=threshold))

    def result(self, values: Array, threshold: float | None, by_block: bool = True) -> Result:
        """Of `values` for the `validated` rows."""
        data, made = self.data, self.beside_truth(values)
        if not np.isfinite(values).all():
            return DIVERGED
        if not data.classify:
            exact = np.abs(made.values - made.truth) < ROUNDING * data.to_units.gain
            made = replace(made, values=np.where(exact, made.truth, made.values))
        made = data.rule.labelled(made, threshold)
        if not math.isfinite(loss := data.metric.loss(made)):
            return DIVERGED
        return Result(loss, block_losses=data.metric.block_losses(made) if by_block else None)

    def priors(self) -> Array:
        """(n_outputs, n_validation_rows): the logits of each fold's constant model."""
        Y = self.data.Y[self.rows]
        means = self.train @ Y / self.train.sum(axis=1, keepdims=True).clip(1e-30)
        logits = loss_for(True, Y.shape[1]).prior(means)
        return logits.repeat([len(rows) for rows in self.valid], axis=0).T
