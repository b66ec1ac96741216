"""The numbers behind a report's charts."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import logit
from sklearn.metrics import roc_curve

from autonn.assessment.agreement import SUREST
from autonn.model.predictor import Predictor
from autonn.problem.metrics import Predictions
from autonn.results.inputs import ResponseCurve
from autonn.results.review import JointEffect
from autonn.results.scores import ClassCurves, Scatter
from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column
from autonn.tables.label_order import in_order
from autonn.tables.showing import briefly

DOTS, ROC_POINTS, GRID, LEVELS, CURVES = 500, 200, 21, 12, 64
"""The most that a page shows well: dots of a scatter, points of the ROC and of a response curve,
bars of a category, and curves."""
MOST_BINS, BIN_ROWS = 10, 20
"""Of the calibration curve. With fewer rows, a bin's share would be mostly noise."""
BACKGROUND = 100
"""Rows over which a response is averaged."""
GRID_ROWS = 10_000
"""Enough to place a grid at a column's quantiles."""
PAIRED, PAIR_GRID, PAIR_STEP = 5, 6, 3
"""For a joint effect: the inputs that are tried, the values of each, and one in how many rows."""


def plot_of(made: Predictions, positive: int | None) -> Scatter | ClassCurves:
    return scatter(made) if positive is None else class_curves(made, positive)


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


class Dependence:
    """The mean prediction over a sample of rows as inputs are set to values (partial dependence).

    orders : by its name, the labels of each column whose table declares their order
    """

    def __init__(
        self,
        model: Predictor,
        columns: list[Column],
        positive: int | None,
        orders: dict[str, list[str]],
    ) -> None:
        self.model, self.columns, self.positive = model, columns[:CURVES], positive
        self.grids = [grid_of(column, orders.get(column.name, [])) for column in self.columns]
        sample = [column.take(some_rows(len(column.values), BACKGROUND)) for column in columns]
        self.Z = model.encoder.encode(sample, len(sample[0].values) if sample else 0)

    def at(self, settings: dict[int, Array], step: int = 1) -> Array:
        """(n_settings, n_sampled), with every `step`th row of the sample."""
        Z, encoder = self.Z[::step], self.model.encoder
        (count,) = set(map(len, settings.values()))
        rows = np.tile(Z, (count, 1))
        for i, values in settings.items():
            varied = encoder.only([i]).encode([replace(self.columns[i], values=values)], count)
            rows[:, encoder.owners == i] = varied.repeat(len(Z), axis=0)
        return self.model.committee.predict(rows)[:, self.positive or 0].reshape(count, len(Z))

    @cached_property
    def curves(self) -> list[ResponseCurve]:
        found = []
        for i, (column, grid) in enumerate(zip(self.columns, self.grids, strict=True)):
            is_label = column.kind == "category"
            x = [column.levels[code] for code in grid] if is_label else grid.tolist()
            y = self.at({i: grid}).mean(axis=1).tolist() if len(grid) else []
            found.append(ResponseCurve(column.name, column.kind, x, y))
        return found

    def strongest_pair(self) -> JointEffect | None:
        """Among the inputs whose curves move most, the two that least merely add up."""
        moves = {i: np.ptp(curve.y) for i, curve in enumerate(self.curves) if len(curve.y) > 1}
        likeliest = sorted(moves, key=lambda i: -moves[i])[:PAIRED]
        tables = [self.joint(i, j) for i, j in combinations(likeliest, 2)]
        return max(tables, key=lambda each: each[0])[1] if tables else None

    def joint(self, i: int, j: int) -> tuple[float, JointEffect]:
        """With the variance that the two have only together (after Friedman and Popescu 2008)."""
        first, second = axes = [coarser(self.grids[k]) for k in (i, j)]
        settings = {i: first.repeat(len(second)), j: np.tile(second, len(first))}
        values = self.at(settings, PAIR_STEP).astype(float).reshape(len(first), len(second), -1)
        scores = values
        if self.positive is not None:
            scores = logit(values.clip(SUREST, 1 - SUREST))
        elif self.model.committee.calibration.ceiling is not None:
            scores = np.log(values.clip(SUREST))
        table = scores.mean(axis=2)
        rest = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True)
        pairs = zip((self.columns[i], self.columns[j]), axes, strict=True)
        return rest.var(), JointEffect(
            inputs=[self.columns[i].name, self.columns[j].name],
            values=[briefly(column, axis) for column, axis in pairs],
            means=values.mean(axis=2).tolist(),
            share=float(rest.var() / (table.var() or 1)),
        )


def coarser(grid: Array) -> Array:
    return grid[np.unique(np.linspace(0, len(grid) - 1, PAIR_GRID).round().astype(int))]


def grid_of(column: Column, order: list[str]) -> Array:
    known = column.values[~column.missing]
    known = known[some_rows(len(known), GRID_ROWS)]
    if column.kind == "category":
        counts = np.bincount(known)
        common = np.argsort(-counts, kind="stable")[: min(LEVELS, np.count_nonzero(counts))]
        codes = {column.levels[code]: code for code in common}
        return np.array([codes[label] for label in in_order(list(codes), order)], int)
    shares = np.linspace(0.01, 0.99, GRID)
    distinct = np.unique(known)
    if len(distinct) <= GRID:
        return distinct
    return np.unique([*np.quantile(known, shares), *np.quantile(distinct, [0.25, 0.5, 0.75])])
