"""Conformal prediction intervals, from the errors on rows that a model did not train on.

A regression tells how large the error is apt to be in each row. The errors over that scale are
alike from row to row, so their quantiles give the interval (Papadopoulos and others 2008).
"""

from dataclasses import dataclass

import numpy as np

from autonn.errors import AutoNNError
from autonn.sampling import Array
from autonn.tables.encoding.basis import tamed

KNOTS, FOLDS = 21, 5
"""Quantiles that give a prediction its rank; and folds, so that no row has fitted its own scale."""
SMALL_ERROR = 0.3
"""Of the median error. It is added to each, or the few that are nearly 0 would steer the scale."""
PENALTY, INPUT_PENALTIES = 2, (1e9, 1000, 200, 40, 8)
"""Of the ridge regression: on what it reads of the prediction, and those tried on the inputs."""
MOST_COLUMNS = 60
"""Of the encoded inputs, that the scale reads."""
MOST_SCORES = 999
"""Enough for any level up to 0.998."""


@dataclass(frozen=True)
class Residuals:
    """Of one output.

    knots  : quantiles of the predictions
    lowest : 0 for a target that is never negative, and else -inf
    whole  : whether it has whole numbers. A prediction that rounds to the truth then has no error.
    scores : some of the sorted errors over their scale; `shares` of new ones lie below each
    """

    knots: Array
    lowest: float
    whole: bool
    coefficients: Array
    scores: Array
    shares: Array

    @classmethod
    def fit(
        cls, truth: Array, values: Array, Z: Array, weights: Array, blocks: Array
    ) -> "Residuals":
        """All are for the held-out rows. Those of one block, such as a group, share a fold."""
        errors, knots = truth - values, np.quantile(values, np.linspace(0, 1, KNOTS))
        if whole := not (truth % 1).any():
            errors -= errors.clip(-0.5, 0.5)
        lowest = 0.0 if min(truth.min(), values.min()) >= 0 else -np.inf
        small = SMALL_ERROR * np.median(np.abs(errors)) or np.abs(errors).mean() or 1e-30
        sizes = np.log(np.abs(errors) + small)
        X, n_own = terms(values, Z, knots, lowest)
        folds = np.unique(blocks, return_inverse=True)[1] % FOLDS
        fits = [
            ridge(X, sizes, folds, np.where(np.arange(len(X)) < n_own, PENALTY, penalty))
            for penalty in INPUT_PENALTIES
        ]
        coefficients, crossed = min(fits, key=lambda fit: np.square(fit[1] - sizes).mean())
        order = np.argsort(scores := errors / np.exp(crossed))
        shares = np.cumsum(weights[order]) / (weights.sum() + weights.mean())
        kept = np.unique(np.linspace(0, len(order) - 1, MOST_SCORES).round().astype(int))
        return cls(knots, lowest, whole, coefficients, scores[order[kept]], shares[kept])

    @property
    def highest_level(self) -> float:
        return 1 - 2 / (len(self.scores) + 1)

    def interval(self, values: Array, Z: Array, level: float) -> Array:
        """(n_rows, 2). It misses as often on each side, but always holds the prediction."""
        if level > self.highest_level + 1e-9:
            raise AutoNNError(
                f"The held-out rows are too few for the level {level:g}. They allow "
                f"{np.floor(1000 * self.highest_level) / 1000:g}."
            )
        low, high = np.interp([(1 - level) / 2, (1 + level) / 2], self.shares, self.scores)
        scale = np.exp(self.coefficients @ terms(values, Z, self.knots, self.lowest)[0])
        ends = values[:, None] + scale[:, None] * [min(low, 0), max(high, 0)]
        ends = ends.round() if self.whole else ends
        ends[:, 0] = np.minimum(np.maximum(ends[:, 0], self.lowest), values)
        ends[:, 1] = np.maximum(ends[:, 1], values)
        return ends


def terms(values: Array, Z: Array, knots: Array, lowest: float) -> tuple[Array, int]:
    """(n_terms, n_rows), and how many of the first are made of the prediction alone."""
    rank = np.interp(values, knots, np.linspace(-1, 1, len(knots)))
    own = [
        np.ones_like(rank),
        rank,
        np.abs(rank),
        *(np.maximum(s * rank - 0.6, 0) for s in (-2, 2)),
    ]
    if lowest == 0 and knots[-1] > 0:  # the errors of an amount go on growing with it
        own.append(np.log(np.maximum(values / knots.mean(), 0) + 0.05))
    inputs = tamed(Z[:, :MOST_COLUMNS]).T
    return np.concatenate([own, inputs, np.abs(inputs)]), len(own)


def ridge(X: Array, y: Array, folds: Array, penalties: Array) -> tuple[Array, Array]:
    """The coefficients, and for each row what those of the other folds predict."""
    mean, shrinkage = y.mean(), np.diag(penalties * np.arange(len(X)).clip(1e-6, 1))
    squares, products, crossed = X @ X.T + shrinkage, X @ (y - mean), np.empty(len(y))
    for fold in np.unique(folds):
        part = X[:, folds == fold]
        own = np.linalg.solve(squares - part @ part.T, products - part @ (y[folds == fold] - mean))
        crossed[folds == fold] = own @ part + mean
    return np.linalg.solve(squares, products) + mean * (np.arange(len(X)) == 0), crossed
