"""Finds features that matter only jointly, among more than a network could sort out."""

import numpy as np

from autonn.sampling import Array

MOST_PRODUCTS = 4e9
"""Rows times pairs, which is about a tenth of a second. Past that, the likeliest features only."""
LEAST_FEATURES, MOST_FEATURES = 600, 3000
"""The first are paired however long the table. The second bound the memory of all their pairs."""
SHORTLIST, MOST_PAIRS = 100, 8
"""Pairs whose own standard error is worked out, and of those the most that are named."""


def interacting(X: Array, residuals: Array) -> Array:
    """The features of the pairs whose product follows the residuals beyond chance, best first.

    X         : (n_rows, n_features), centred
    residuals : (n_outputs, n_rows), weighted; 0 for a row that must not count
    """
    residual = residuals[np.square(residuals).sum(axis=1).argmax()]
    rows = np.flatnonzero(residual)
    X, residual = X[rows], residual[rows]
    X /= np.sqrt(np.einsum("rf,rf->f", X, X)) + 1e-9
    # Both factors of a product widen the residuals where they are large.
    spread = np.square(residual) - np.square(residual).sum() / max(1, len(rows))
    n_features = int(
        np.clip(np.sqrt(2 * MOST_PRODUCTS / max(1, len(rows))), LEAST_FEATURES, MOST_FEATURES)
    )
    likeliest = np.argsort(-(spread @ np.square(X)), kind="stable")[:n_features]
    X = X[:, likeliest]

    sums = np.abs((X.T * residual) @ X)
    np.fill_diagonal(sums, 0)
    first = np.argsort(-sums.max(axis=1), kind="stable")[: 2 * SHORTLIST]
    second = sums[first].argmax(axis=1)
    terms = X[:, first] * X[:, second] * residual[:, None]
    z = np.abs(terms.sum(axis=0)) / (np.linalg.norm(terms, axis=0) + 1e-30)
    by_chance = np.sqrt(2 * np.log(1 + X.shape[1] ** 2))
    best = np.argsort(-z, kind="stable")[: min(2 * MOST_PAIRS, np.count_nonzero(z > by_chance))]
    return likeliest[np.column_stack([first[best], second[best]]).ravel()]
