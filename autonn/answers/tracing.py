"""How one case's prediction moves as each input is varied alone (a ceteris paribus profile)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.answers.rows import Answers
from autonn.model.predicting import NewRows
from autonn.results.inputs import ResponseCurve
from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.encoding.category import Category


@dataclass(frozen=True)
class Trace:
    """ends : the low and the high ends of the interval along the curve, if it has one
    x, y : the case itself; `x` is None where it has a gap
    """

    curve: ResponseCurve
    ends: list[list[float]]
    x: Any
    y: float


def traces(
    case: Answers, grids: Mapping[int, Array], output: int, level: float | None
) -> list[Trace]:
    """grids : by the place of an input, its values or the places of its labels. The case's own is
    added."""
    inputs = case.model.encoder.inputs
    own = [
        in_known_levels(known, column) if isinstance(known, Category) else column
        for known, column in zip(inputs, case.rows.columns, strict=True)
    ]
    grids = {i: with_own(grid, own[i]) for i, grid in grids.items()}
    stops = np.cumsum([0, *map(len, grids.values())])
    parts = dict(zip(grids, map(slice, stops[:-1], stops[1:]), strict=True))
    columns = [each.take(np.zeros(stops[-1], int)) for each in own]
    for i, rows in parts.items():
        columns[i].values[rows] = grids[i]
    columns = case.model.filled(columns, {})
    varied = Answers(case.findings, NewRows(columns, case.rows.exposure.repeat(stops[-1], axis=0)))
    values = varied.predicted.values[:, output]
    ends = varied.intervals(level)[:, output] if level else np.zeros((len(values), 0))

    def trace(i: int, rows: slice) -> Trace:
        column = own[i]
        x, (at,) = grids[i].tolist(), column.values.tolist()
        if column.kind == "category":
            x, at = [column.levels[code] for code in x], column.levels[at]
        curve = ResponseCurve(inputs[i].name, column.kind, x, values[rows].tolist())
        y = float(case.predicted.values[0, output])
        return Trace(curve, ends[rows].T.tolist(), None if column.missing[0] else at, y)

    return [trace(i, rows) for i, rows in parts.items()]


def in_known_levels(known: Category, column: Column) -> Column:
    """With the model's levels first, so that the places of those can be set in it."""
    (place,), n_known = known.places(replace(column, fills=None)), len(known.levels)
    code = place if place < n_known else -1 if column.missing[0] else n_known
    return replace(column, values=np.array([code]), levels=(*known.levels, *column.levels, ""))


def with_own(grid: Array, column: Column) -> Array:
    if column.missing[0] or column.values[0] in grid:
        return grid
    whole = np.append(grid, column.values)
    return whole if column.kind == "category" else np.sort(whole)
