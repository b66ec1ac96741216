"""The numbers behind a report's charts."""

from typing import Any

import numpy as np

from autonn.assessment.metrics import Predictions
from autonn.assessment.score import roc
from autonn.model.predictor import Predictor
from autonn.networks.stack import Array
from autonn.tables.columns import Column

POINTS, BACKGROUND, GRID, LEVELS, CURVES = 500, 100, 21, 12, 64


def held_out(predictions: Predictions, positive: int | None) -> dict[str, Any]:
    """Predicted against actual; or the ROC and calibration of one class against the rest."""
    if positive is None:
        some = predictions.take(
            np.arange(0, len(predictions.truth), len(predictions.truth) // POINTS + 1)
        )
        return {"actual": some.truth.T.tolist(), "predicted": some.values.T.tolist()}
    chances, happened = predictions.values[:, positive], predictions.truth == positive
    false, true = roc(happened, chances, predictions.weights)
    kept = np.unique(np.linspace(0, len(false) - 1, 200).astype(int))
    bins = np.array_split(np.argsort(chances, kind="stable"), min(10, max(2, len(chances) // 20)))
    calibration = [
        [
            float(np.average(each[rows], weights=predictions.weights[rows]))
            for rows in bins
            if len(rows)
        ]
        for each in (chances, happened)
    ]
    return {"roc": [false[kept].tolist(), true[kept].tolist()], "calibration": calibration}


def response_curves(
    model: Predictor, columns: list[Column], positive: int | None
) -> list[dict[str, Any]]:
    """The mean prediction over a sample of rows as each input is varied (partial dependence)."""
    if not columns:
        return []
    n_rows = len(columns[0].values)
    sample = [column.take(slice(None, None, n_rows // BACKGROUND + 1)) for column in columns]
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
        curves.append({"input": column.name, "kind": column.kind, "x": x, "y": means.tolist()})
    return curves


def grid_of(column: Column) -> Array:
    known = column.values[~column.missing]
    known = known[:: len(known) // 10_000 + 1]
    if column.kind == "category":
        counts = np.bincount(known)
        return np.sort(np.argsort(-counts, kind="stable")[: min(LEVELS, np.count_nonzero(counts))])
    shares = np.linspace(0.01, 0.99, GRID)
    distinct = np.unique(known)
    if len(distinct) <= GRID:
        return distinct
    return np.unique([*np.quantile(known, shares), *np.quantile(distinct, [0.25, 0.5, 0.75])])
