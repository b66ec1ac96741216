"""The linear scout: forward regression on each feature and its square, all folds at once.

It finds what a network's penalty misses: many correlated columns that each say little, and a few
good ones among far more columns than rows.
"""

import numpy as np

from autonn.networks.pairs import interacting
from autonn.sampling import Array

MOST_PICKS = 80
"""Each pick costs a pass over all features, and later ones hardly change the ranking."""
PAIRS_FROM, PAIRS_AFTER = 100, 4
"""Among fewer inputs the networks find a product by themselves. Products are looked for in what
this many picks leave unexplained."""
SQUARE_DISCOUNT = 0.7
"""Most columns act linearly, so a square has to explain more to enter."""


def stepwise_relevance(
    X: Array, Y: Array, rows: Array, owners: Array, n_inputs: int, curved: bool = True
) -> Array:
    """Inputs rank by when they entered, and after those by what they explain alone.

    X       : (n_rows, n_features), centred
    Y       : (n_rows, n_outputs)
    rows    : (n_folds, n_rows), training weights
    curved  : whether squares may enter, and inputs whose product matters go first
    returns : (n_folds, n_inputs), from 0 to 3
    """
    features = np.concatenate([X.T, np.square(X.T)] if curved else [X.T])
    owners = np.resize(owners, len(features))
    discount = np.repeat([1, SQUARE_DISCOUNT], X.shape[1])[: len(features)]
    n_folds, roots = len(rows), np.sqrt(rows).astype(X.dtype)
    n_picks = min(MOST_PICKS, len(features), int(np.count_nonzero(rows, axis=1).min()) // 3)
    # Orthonormal directions in each fold's weighted space; the first is the constant.
    directions = np.zeros((n_folds, n_picks + 1, len(X)), X.dtype)
    direction = roots / np.linalg.norm(roots, axis=1, keepdims=True)
    residuals = (Y.T * roots[:, None]).astype(X.dtype)
    whole = np.square(roots) @ np.square(features).T
    left = whole.astype(np.float64)
    relevance, folds = np.zeros((n_folds, n_inputs)), np.arange(n_folds)
    for step in range(n_picks + 1):
        directions[:, step] = direction
        residuals -= (residuals @ direction[:, :, None]) * direction[:, None]
        if curved and n_inputs >= PAIRS_FROM and step == min(n_picks, PAIRS_AFTER):
            for fold in folds:
                paired = owners[interacting(X, residuals[fold] * roots[fold])]
                relevance[fold, paired[::-1]] = np.linspace(2.5, 3, len(paired))
        both = np.concatenate([direction[:, None], residuals], axis=1) * roots[:, None]
        products = (both.reshape(-1, len(X)) @ features.T).reshape(n_folds, -1, len(features))
        left -= np.square(products[:, 0])
        gains = (
            discount * np.square(products[:, 1:]).sum(axis=1) / (np.abs(left) + 1e-5 * whole + 1e-9)
        )
        gains[left <= 1e-6 * whole] = 0
        if not step:
            for fold in folds:
                np.maximum.at(
                    relevance[fold], owners, gains[fold] / (2 * gains[fold].max() + 1e-30)
                )
        picks = gains.argmax(axis=1)
        entered = (2 - step / (n_picks + 1)) * (gains[folds, picks] > 0)
        relevance[folds, owners[picks]] = np.maximum(relevance[folds, owners[picks]], entered)
        left[folds, picks] = 0
        direction = features[picks] * roots
        so_far = directions[:, : step + 1]
        direction -= ((so_far @ direction[:, :, None]).transpose(0, 2, 1) @ so_far)[:, 0]
        direction /= np.linalg.norm(direction, axis=1, keepdims=True) + 1e-12
    return relevance
