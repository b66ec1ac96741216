"""Ordinary regressions, and intervals for any figure from each row's influence on it."""

import math

import numpy as np
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from autonn.assessment.intervals import LEAST_BLOCKS, critical
from autonn.errors import warnings_off
from autonn.results.review import Estimate, Link
from autonn.sampling import Array

SEPARATED = 1e-6
"""With residuals below this, the classes lie apart, and no coefficient has a finite value."""


def estimates(
    values: Array, influence: Array, blocks: Array, widening: float = 1
) -> list[Estimate]:
    """The sandwich estimator, clustered by blocks.

    influence : (n_rows, n_values), by how much each row moves each value
    """
    present, blocks = np.unique(blocks, return_inverse=True)
    n, margins = len(present), np.full(len(values), math.nan)
    if n >= LEAST_BLOCKS:
        sums = np.array([np.bincount(blocks, column) for column in influence.T])
        margins = widening * critical(n) * np.sqrt(np.square(sums).sum(axis=1) * n / (n - 1))
    pairs = zip(values.tolist(), margins.tolist(), strict=True)
    return [Estimate(value, value - margin, value + margin) for value, margin in pairs]


def regressed(X: Array, y: Array, weights: Array, link: Link) -> tuple[Array, Array]:
    """The intercept and the coefficients, and the rows' influence. NaN unless they are unique."""
    centre, scale, weights = X.mean(axis=0), X.std(axis=0), weights / weights.mean()
    D = np.column_stack([np.ones(len(X)), (X - centre) / np.where(scale > 0, scale, 1)])
    n_rows, width = D.shape
    undefined = np.full(width, math.nan), np.full(D.shape, math.nan)
    gram = D.T @ (D * weights[:, None])
    if n_rows <= width or not np.ptp(y) or np.linalg.matrix_rank(gram, hermitian=True) < width:
        return undefined
    if link == "identity":
        found = np.linalg.solve(gram, D.T @ (weights * y))
        means, variances = D @ found, np.ones(n_rows)
    else:
        exactly = {"solver": "newton-cholesky", "fit_intercept": False, "tol": 1e-8}
        model = (
            LogisticRegression(C=np.inf, **exactly)
            if link == "logit"
            else PoissonRegressor(alpha=0, **exactly)
        )
        with warnings_off():  # of classes that lie apart
            found = model.fit(D, y, sample_weight=weights).coef_.ravel()
        means = model.predict_proba(D)[:, 1] if link == "logit" else model.predict(D)
        variances = means * (1 - means) if link == "logit" else means
        if link == "logit" and np.average(np.abs(y - means)) < SEPARATED:
            return undefined
    bread = np.linalg.pinv(D.T @ (D * (weights * variances)[:, None]), hermitian=True)
    influence = (
        (D * (weights * (y - means))[:, None]) @ bread * math.sqrt((n_rows - 1) / (n_rows - width))
    )
    to_units = np.diag(np.append(1, 1 / scale))
    to_units[1:, 0] = -centre / scale
    return found @ to_units, influence @ to_units
