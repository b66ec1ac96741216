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
    """The intercept and the coefficients, and the rows' influence. NaN unless they are unique.

    y : for the logit link, classes from 0. Each later class gets a set, against the first.
    """
    centre, scale, weights = X.mean(axis=0), X.std(axis=0), weights / weights.mean()
    D = np.column_stack([np.ones(len(X)), (X - centre) / np.where(scale > 0, scale, 1)])
    Y = 1.0 * (y[:, None] == np.arange(1, max(y.max(), 1) + 1)) if link == "logit" else y[:, None]
    (n_rows, width), n_sets = D.shape, Y.shape[1]
    undefined = np.full(n_sets * width, math.nan), np.full((n_rows, n_sets * width), math.nan)
    rank = np.linalg.matrix_rank(D.T @ (D * weights[:, None]), hermitian=True)
    if n_rows <= n_sets * width or rank < width or len(np.unique(y)) <= n_sets:
        return undefined
    found, means = fitted(D, y, weights, link)
    if link == "logit" and np.abs(Y - means).mean(axis=0).min() < SEPARATED:
        return undefined

    def curvature(a: int, b: int) -> Array:
        slopes = {
            "identity": 1,
            "log": means[:, a],
            "logit": means[:, a] * ((a == b) - means[:, b]),
        }
        return D.T @ (D * (weights * slopes[link])[:, None])

    hessian = np.block([[curvature(a, b) for b in range(n_sets)] for a in range(n_sets)])
    gradients = np.hstack([D * (weights * residuals)[:, None] for residuals in (Y - means).T])
    influence = gradients @ np.linalg.pinv(hessian, hermitian=True)
    influence *= math.sqrt((n_rows - 1) / (n_rows - len(hessian)))
    to_units = np.diag(np.append(1, 1 / scale))
    to_units[1:, 0] = -centre / scale
    to_units = np.kron(np.eye(n_sets), to_units)
    return found.ravel() @ to_units, influence @ to_units


def fitted(D: Array, y: Array, weights: Array, link: Link) -> tuple[Array, Array]:
    """(n_sets, width) coefficients, and the (n_rows, n_sets) means that they give."""
    if link == "identity":
        found = np.linalg.solve(D.T @ (D * weights[:, None]), D.T @ (weights * y))
        return found[None], (D @ found)[:, None]
    exactly = {"solver": "newton-cholesky", "fit_intercept": False, "tol": 1e-8}
    if link == "log":
        model = PoissonRegressor(alpha=0, **exactly)
    else:
        model = LogisticRegression(C=np.inf, **exactly)
    with warnings_off():  # of classes that lie apart
        found = np.atleast_2d(model.fit(D, y, sample_weight=weights).coef_)
    if link == "log":
        return found, model.predict(D)[:, None]
    return found[1:] - found[0] if len(found) > 1 else found, model.predict_proba(D)[:, 1:]
