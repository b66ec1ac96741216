"""Learns how to fill gaps: from other columns, or for training rows alone from their class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column, Taken
from autonn.tables.encoding.basis import Basis
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.compact import CompactMatrix
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.filling import Filler, HotDeck, Regression
from autonn.tables.encoding.number import Number
from autonn.tables.encoding.preparation import Preparation

FITTED_ROWS, MOST_DONORS, LEAST_ROWS = 5000, 2000, 10
"""That a filler learns from, that a hot deck holds, and below which nothing can be learnt."""

MOST_HELPERS, MOST_TRIED = 8, 80
"""Columns that a gap is filled from, since new rows need them; and features to choose them by."""

CURVED_ROWS, RIDGE = 300, 3.0
"""From so many rows on, each helper gets a curve. The penalty is that of about three rows."""

MOST_LEVELS = 64
"""A category with more keeps its plain filling."""


def is_filled(known: Number | Category, column: Column, preparation: Preparation) -> bool:
    """With a marker, a gap in a category is a level of its own."""
    if isinstance(known, Category) and (preparation.indicator or len(known.levels) > MOST_LEVELS):
        return False
    return 0 < int(column.missing.sum()) <= len(column.values) - LEAST_ROWS


def values_of(known: Number | Category, column: Column) -> Array:
    """As `Column.fills` has them."""
    return known.places(column) if isinstance(known, Category) else column.values


def fit_fillers(encoder: Encoder, columns: Taken, preparation: Preparation) -> dict[int, Filler]:
    """By the place of each input that has gaps, and of which other columns tell anything."""
    pairs = enumerate(zip(encoder.inputs, columns, strict=True))
    gappy = [i for i, (known, column) in pairs if is_filled(known, column, preparation)]
    if not gappy:
        return {}
    sample = [column.take(some_rows(len(column.values), FITTED_ROWS)) for column in columns]
    plain = Encoder.fit(sample, Preparation())
    Z = plain.encode(sample, len(sample[0].values))
    X, fillers = Basis.fit(Z, plain.numeric, "plain").features(Z), {}
    for i in gappy:
        known, rows = encoder.inputs[i], np.flatnonzero(~sample[i].missing)
        if len(rows) < LEAST_ROWS:
            continue
        values, own = values_of(known, sample[i])[rows], np.flatnonzero(plain.owners == i)
        is_number = isinstance(known, Number)
        Y = values[:, None] if is_number else np.eye(values.max() + 1)[values]
        helpers = helpers_for(X[rows], X[rows, own[0], None] if is_number else Y, plain.owners, i)
        if not helpers:
            continue
        used = np.isin(plain.owners, helpers)
        is_curved = preparation.fill == "model" and len(rows) >= CURVED_ROWS
        part, kind = Z[np.ix_(rows, used)], "bins" if is_curved else "plain"
        basis = Basis.fit(part, plain.numeric[used], kind, plain.bounds[:, used])
        rule: Regression | HotDeck
        if preparation.fill == "model":
            ends = [known.low, known.high] if isinstance(known, Number) else []
            rule = Regression(ridge(basis.features(part), Y), ends)
        else:
            donors = some_rows(len(rows), MOST_DONORS)
            rule = HotDeck(basis.features(part[donors]), values[donors])
        fillers[i] = Filler(known.name, plain.only(helpers), basis, rule)
    return fillers


def helpers_for(X: Array, Y: Array, owners: Array, own: int) -> list[int]:
    """Forward regression, while a feature explains more than the best of so many by chance."""
    residuals, least = Y - Y.mean(axis=0), np.log(len(X) * X.shape[1] ** 2) / len(X)
    alone = np.square(residuals.T @ X).sum(axis=0) / (X.var(axis=0) + 1e-6) * (owners != own)
    tried = [j for j in np.argsort(-alone, kind="stable")[:MOST_TRIED] if owners[j] != own]
    rest, found = X[:, tried] - X[:, tried].mean(axis=0, dtype=float), set[int]()
    for _ in tried:
        lengths = np.square(rest).sum(axis=0) + 1e-6
        gains = np.square(residuals.T @ rest).sum(axis=0) / lengths
        best = int(gains.argmax())
        if len(found) == MOST_HELPERS or gains[best] <= least * np.square(residuals).sum():
            break
        found.add(int(owners[tried[best]]))
        direction = rest[:, [best]] / np.sqrt(lengths[best])
        rest, residuals = (each - direction * (direction.T @ each) for each in (rest, residuals))
    return sorted(found)


def ridge(X: Array, Y: Array) -> Array:
    """(n_features + 1, n_outputs), with the bias last."""
    means = X.mean(axis=0, dtype=float)
    centred = X - means
    squares = centred.T @ centred + RIDGE * np.eye(len(means))
    slopes = np.linalg.solve(squares, centred.T @ (Y - Y.mean(axis=0)))
    return np.vstack([slopes, Y.mean(axis=0) - means @ slopes])


def with_fills(columns: Sequence[Column], fillers: dict[int, Filler]) -> Sequence[Column]:
    if not fillers:
        return columns
    by_name = {each.name: each for each in columns}
    return [fillers[i].filled(c, by_name) if i in fillers else c for i, c in enumerate(columns)]


def by_class(known: Number | Category, column: Column, classes: Array) -> Column:
    """With the mean of each row's class, or its commonest level. Else with those of all rows."""
    values, fills = values_of(known, column), np.zeros_like(column.values)
    for each in np.unique(classes):
        own = values[(classes == each) & ~column.missing]
        own = own if len(own) else values[~column.missing]
        fills[classes == each] = (
            own.mean() if isinstance(known, Number) else np.bincount(own).argmax()
        )
    return replace(column, fills=fills)


@dataclass(frozen=True)
class ClassFilled:
    """The rows that have gaps, once more, as they are to be trained on and never to be judged.

    rows : ascending; Z : their matrix
    """

    rows: Array
    Z: Array

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        columns: Taken,
        plain: CompactMatrix,
        classes: Array,
        preparation: Preparation,
    ) -> "ClassFilled | None":
        filled = {
            i: by_class(known, column, classes)
            for i, (known, column) in enumerate(zip(encoder.inputs, columns, strict=True))
            if is_filled(known, column, preparation)
        }
        if not filled:
            return None
        rows = np.flatnonzero(np.any([each.missing for each in filled.values()], axis=0))
        Z = plain[rows]
        for i, column in filled.items():
            gaps = np.flatnonzero(column.missing[rows])
            cells = encoder.only([i]).encode([column.take(rows[gaps])], len(gaps))
            Z[np.ix_(gaps, encoder.owners == i)] = cells
        return cls(rows, Z)
