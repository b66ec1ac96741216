"""Gives each level of a category with many levels its effect on the target, as one number.

An effect is the level's mean of what the other inputs leave unexplained, shrunk towards zero by its
count (empirical Bayes). A training row gets the effect that the rows of the other folds give, so
that no network can read a row's own target from it.
"""

from dataclasses import dataclass, replace

import numpy as np

from autonn.sampling import Array, some_rows
from autonn.tables.columns import Taken
from autonn.tables.encoding.basis import Basis, LazyFeatures
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.compact import CompactMatrix
from autonn.tables.encoding.encoder import Encoder

MOST_EFFECTS = 8
"""With more outputs or classes, a level has an effect on those of the largest variance only."""
SWEEPS = 6
"""Of backfitting. It settles in two or three, unless the columns are nested."""
ADJUSTING_ROWS, MOST_ADJUSTERS, ROWS_PER_ADJUSTER = 20_000, 24, 100
"""The other inputs are fitted on a sample, and only the strongest: each has up to nine features,
and their fit is not repeated for each fold, so it must have no room to learn single rows."""
BLOCK_ROWS = 50_000
"""Rows whose features are made at once."""


@dataclass(frozen=True)
class Encoded:
    encoder: Encoder
    Z: CompactMatrix


def with_effects(
    encoder: Encoder, columns: Taken, Y: Array, weights: Array, folds: Array
) -> Encoded:
    """The encoder with the effects that it needs, and the matrix of its training rows.

    Y     : (n_rows, n_outputs)
    folds : (n_rows,), numbered from 0; rows that belong together share one
    """
    many = {
        i: each
        for i, each in enumerate(encoder.inputs)
        if isinstance(each, Category) and each.needs_effects
    }
    places = {i: each.places(columns[i]) for i, each in many.items()}
    sizes = {i: len(each.levels) + 2 for i, each in many.items()}
    Y = Y[:, np.sort(np.argsort(-Y.var(axis=0), kind="stable")[:MOST_EFFECTS])].astype(float)
    others = [i for i in range(len(encoder.inputs)) if i not in many]
    if others:
        rest = encoder.only(others)
        Z = rest.compact((columns[i] for i in others), len(Y))
        Y -= explained_by(Z, rest.numeric, Y, weights, places, sizes)

    inputs, scales = list(encoder.inputs), {}
    for i, effects in backfit(Y, weights, places, sizes).items():
        scales[i] = effects[places[i]].std(axis=0) + 1e-9
        inputs[i] = replace(many[i], effects=(effects / scales[i]).astype(np.float32))
    encoder = Encoder(inputs)
    Z = encoder.compact(columns, len(Y))
    for fold in range(folds.max() + 1):
        rows = np.flatnonzero(folds == fold)
        for i, effects in backfit(Y, weights * (folds != fold), places, sizes).items():
            stored = Z.places[(encoder.owners == i) & encoder.numeric]
            Z.stored[np.ix_(rows, stored)] = effects[places[i][rows]] / scales[i]
    return Encoded(encoder, Z)


def explained_by(
    Z: CompactMatrix,
    numeric: Array,
    Y: Array,
    weights: Array,
    places: dict[int, Array],
    sizes: dict[int, int],
) -> Array:
    """(n_rows, n_outputs): an additive fit on the other inputs, made together with the effects."""
    rows = some_rows(len(Y), ADJUSTING_ROWS)
    y, weights = Y[rows] - Y[rows].mean(axis=0), weights[rows]
    plain = Basis.fit(Z, numeric, "plain").features(Z[rows])
    squares = np.square(plain) - np.square(plain).mean(axis=0)
    strength = sum(
        np.square(y.T @ x).sum(axis=0) / (x.var(axis=0) + 1e-9) for x in (plain, squares)
    )
    count = min(MOST_ADJUSTERS, len(y) // ROWS_PER_ADJUSTER + 1)
    columns = np.sort(np.argsort(-np.asarray(strength), kind="stable")[:count])
    strongest = Z.part(slice(None), columns)
    features = LazyFeatures(Basis.fit(strongest, numeric[columns], "bins"), strongest)

    X, sampled = features[rows].astype(float), {i: each[rows] for i, each in places.items()}
    projection = np.linalg.solve(X.T * weights @ X + np.eye(X.shape[1]), X.T * weights)
    coefficients = projection @ y
    for _ in range(SWEEPS):
        effects = backfit(y - X @ coefficients, weights, sampled, sizes)
        coefficients = projection @ (y - sum(effects[i][sampled[i]] for i in effects))
    blocks = (features[i : i + BLOCK_ROWS] for i in range(0, len(Y), BLOCK_ROWS))
    return np.concatenate([block @ coefficients for block in blocks])


def backfit(
    Y: Array, weights: Array, places: dict[int, Array], sizes: dict[int, int]
) -> dict[int, Array]:
    """For each category, (n_places, n_outputs): the effects that together fit Y best."""
    residuals = Y - np.average(Y, axis=0, weights=weights)
    effects = {i: np.zeros((sizes[i], Y.shape[1])) for i in places}
    counts = {i: np.bincount(places[i], weights, sizes[i]) for i in places}
    for _ in range(SWEEPS if len(places) > 1 else 1):
        for i, own in places.items():
            residuals += effects[i][own]
            effects[i] = np.column_stack([shrunk(r, weights, own, counts[i]) for r in residuals.T])
            residuals -= effects[i][own]
    return effects


def shrunk(values: Array, weights: Array, places: Array, counts: Array) -> Array:
    """Each level's mean, times the share of that mean's variance which is not noise."""
    weighted = values * weights
    sums, total = np.bincount(places, weighted, len(counts)), weighted @ values
    between = float(np.square(sums) @ (1 / np.maximum(counts, 1e-12)))
    n_levels, n_rows = np.count_nonzero(counts), np.count_nonzero(weights)
    noise = (total - between) / (n_rows - n_levels) if n_rows > n_levels else total / n_rows
    spread = max(between - n_levels * noise, 0) / counts.sum()
    return sums * spread / (counts * spread + max(noise, 1e-12))
