"""Finds the few values that lie far outside an otherwise tight column, as a slipped decimal does.

One of them outweighs all other rows in a squared error, and bends a line to itself. A real long
tail is left alone: its largest values thin out gradually, and it sets the gap that is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column
from autonn.tables.target import Target

LEAST_ROWS = 20
"""Fewer show no tail to compare with."""
TAIL = 20
"""The next most distant values, from which the weight of the tail is judged (Hill's estimator)."""
LEAST_RATIO = 3
"""An outlier is at least this many times as far from the median as any value that is none."""
GAP, FEW_COLUMNS = 8, 10
"""The logarithm of that ratio is also this many times what the tail suggests, which chance gives
about one time in a thousand. With more columns than the second, it grows with their logarithm."""
CENTRE_ROWS = 2001
"""Enough to place the median, and to see that most columns need no closer look."""
TOGETHER, NARROW = 0.02, 0.1
"""Outliers are real if on another column they lie among at most the second share of the rows, and
chance would do that this rarely."""
MOST_SHARE = 0.01
"""Of the rows, for outliers in all inputs together. More are how this table is."""


@dataclass(frozen=True)
class Outliers:
    """The rows in which one column is far out, and its values there."""

    column: str
    rows: Array
    values: Array


def few(n_rows: int) -> int:
    return max(1, round(np.sqrt(n_rows) / 2))


def find_outliers(columns: Sequence[Column], target: Target) -> list[Outliers]:
    """Those of the target first. Any that another column explains are no outliers."""
    n_rows, in_target, in_inputs = len(target.values), [], []
    outputs = target.values.reshape(n_rows, -1).T
    for name, values in zip(target.names, outputs, strict=True) if not target.classes else ():
        rows = far_out(values)
        if len(rows) and not lie_together(rows, [column.values for column in columns]):
            in_target.append(Outliers(name, rows, values[rows]))
    for column in columns:
        rows = (
            far_out(column.values, len(columns)) if column.kind != "category" else np.zeros(0, int)
        )
        if len(rows) and not lie_together(rows, list(outputs)):
            in_inputs.append(Outliers(column.name, rows, column.values[rows]))
    n_in_inputs = len({row for each in in_inputs for row in each.rows.tolist()})
    return in_target + (in_inputs if n_in_inputs <= max(few(n_rows), MOST_SHARE * n_rows) else [])


def far_out(values: Array, n_columns: int = 1) -> Array:
    """The rows of at most a few outliers, ascending."""
    none = np.zeros(0, int)
    sample = np.sort(values[some_rows(len(values), CENTRE_ROWS)])
    sample = sample[: np.searchsorted(sample, np.inf)]
    if len(sample) < LEAST_ROWS:
        return none
    centre, most = sample[len(sample) // 2], few(len(values))
    skipped = few(len(sample))
    bulk = max(centre - sample[skipped], sample[-1 - skipped] - centre)
    if max(np.fmax.reduce(values) - centre, centre - np.fmin.reduce(values)) <= LEAST_RATIO * bulk:
        return none
    distances = np.nan_to_num(np.abs(values - centre))
    n_tail = min(TAIL, len(sample) // 3)
    order = np.argpartition(-distances, most + n_tail)[: most + n_tail + 1]
    order = order[np.argsort(-distances[order], kind="stable")]
    top, gap = distances[order], GAP + np.log(max(1, n_columns / FEW_COLUMNS))
    for count in range(most, 0, -1):
        tail = top[count : count + n_tail + 1]
        if tail[-1] > 0:  # else the column is mostly one value, and the rest is what it says
            weight = np.log(tail[:-1] / tail[-1]).mean()
            if np.log(top[count - 1] / top[count]) > max(np.log(LEAST_RATIO), gap * weight):
                return np.sort(order[:count])
    return none


def lie_together(rows: Array, others: Sequence[Array]) -> bool:
    """Whether some other column singles these rows out, as a rare treatment would."""
    if len(rows) < 2:
        return False
    for values in others:
        own = values[rows]
        within = (values >= own.min()) & (values <= own.max())
        share = np.isnan(values).mean() if np.isnan(own).all() else within.mean()
        chance = len(others) * len(rows) * share ** (len(rows) - 1)
        if 0 < share < NARROW and chance < TOGETHER:
            return True
    return False
