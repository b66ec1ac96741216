"""The numbers behind a report's charts."""

import numpy as np
from sklearn.metrics import roc_curve

from autonn.model.predictor import Predictor
from autonn.networks.stack import Array
from autonn.problem.metrics import Predictions
from autonn.results.inputs import ResponseCurve
from autonn.results.scores import ClassCurves, Scatter
from autonn.sampling import some_rows
from autonn.tables.columns import Column

DOTS, ROC_POINTS, GRID, LEVELS, CURVES = 500, 200, 21, 12, 64
"""The most that a page shows well: dots of a scatter, points of the ROC and of a response curve,
bars of a category, and curves."""
MOST_BINS, BIN_ROWS = 10, 20
"""Of the calibration curve. With fewer rows, a bin's share would be mostly noise."""
BACKGROUND = 100
"""Rows over which a response is averaged."""
GRID_ROWS = 10_000
"""Enough to place a grid at a column's quantiles."""


def scatter(predictions: Predictions) -> Scatter:
    some = predictions.take(some_rows(len(predictions.truth), DOTS))
    return Scatter(some.truth.T.tolist(), some.values.T.tolist())


def class_curves(predictions: Predictions, positive: int) -> ClassCurves:
    chances, happened = predictions.values[:, positive], predictions.truth == positive
    false = true = np.full(2, np.nan)
    if 0 < happened.sum() < len(happened):
        false, true, _ = roc_curve(happened, chances, sample_weight=predictions.weights)
    kept = np.unique(np.linspace(0, len(false) - 1, ROC_POINTS).astype(int))
    n_bins = min(MOST_BINS, max(2, len(chances) // BIN_ROWS))
    bins = [
        rows for rows in np.array_split(np.argsort(chances, kind="stable"), n_bins) if len(rows)
    ]

    def by_bin(values: Array) -> list[float]:
        return [float(np.average(values[rows], weights=predictions.weights[rows])) for rows in bins]

    return ClassCurves(false[kept].tolist(), true[kept].tolist(), by_bin(chances), by_bin(happened))


def response_curves(
    model: Predictor, columns: list[Column], positive: int | None
) -> list[ResponseCurve]:
    """The mean prediction over a sample of rows as each input is varied (partial dependence)."""
    if not columns:
        return []
    n_rows = len(columns[0].values)
    sample = [column.take(some_rows(n_rows, BACKGROUND)) for column in columns]
    n_sample = len(sample[0].values)
    Z, curves = model.encoder.encode(sample, n_sample), []
    for i, column in enumerate(columns[:CURVES]):
        grid = grid_of(column)
        varied = Column(column.name, column.kind, grid, column.levels, column.style)
        rows = np.tile(Z, (len(grid), 1))
        rows[:, model.encoder.owners == i] = (
            model.encoder.only([i]).encode([varied], len(grid)).repeat(n_sample, axis=0)
        )
        means = (
            model.committee.predict(rows)[:, positive or 0]
            .reshape(len(grid), n_sample)
            .mean(axis=1)
        )
        x = [column.levels[code] for code in grid] if column.kind == "category" else grid.tolist()
        curves.append(ResponseCurve(column.name, column.kind, x, means.tolist()))
    return curves


def grid_of(column: Column) -> Array:
    known = column.values[~column.missing]
    known = known[some_rows(len(known), GRID_ROWS)]
    if column.kind == "category":
        counts = np.bincount(known)
        return np.sort(np.argsort(-counts, kind="stable")[: min(LEVELS, np.count_nonzero(counts))])
    shares = np.linspace(0.01, 0.99, GRID)
    distinct = np.unique(known)
    if len(distinct) <= GRID:
        return distinct
    return np.unique([*np.quantile(known, shares), *np.quantile(distinct, [0.25, 0.5, 0.75])])
