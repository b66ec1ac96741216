"""The rows and columns that a search of one target can use, and why the others cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.errors import AutoNNError
from autonn.problem.dataset import Dataset
from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.screening.outliers import Outliers, find_outliers
from autonn.tables.screening.subjects import Subjects, repeated_ids
from autonn.tables.screening.unusable import unusable
from autonn.tables.target import Target

MIN_ROWS = 10
"""Five outer folds of five inner folds each need about this many."""
REPEATED_ID = "a repeated id"


@dataclass(frozen=True)
class Screened:
    """rows      : their places in the table; in time order, if there is one
    set_aside : columns that were offered as inputs and cannot be, with the reason
    left_out  : the number of rows that cannot be used, by the reason
    outliers  : their rows are places in the table, and are not among `rows`
    subjects  : the column that shows which rows belong together, if one does
    """

    rows: Array
    target: Target
    columns: Sequence[Column]
    set_aside: dict[str, str]
    left_out: dict[str, int]
    outliers: Sequence[Outliers]
    subjects: Subjects | None

    @property
    def outlying_rows(self) -> Array:
        return np.unique(np.concatenate([self.rows[:0], *(each.rows for each in self.outliers)]))

    def without_outliers(self, exposure: Column | None) -> "Screened":
        """A count that is wild only for its large exposure is none."""
        outliers = find_outliers(self.columns, self.target)
        if outliers and exposure:
            rates = self.target.values / exposure.values[self.rows, None]
            again = find_outliers(self.columns, replace(self.target, values=rates))
            wild = {(each.column, row) for each in again for row in each.rows}
            outliers = [o for o in outliers if all((o.column, row) in wild for row in o.rows)]
        if not outliers:
            return self
        kept = np.delete(np.arange(len(self.rows)), np.concatenate([o.rows for o in outliers]))
        target = self.target.take(kept)
        if target.classes and len(np.unique(target.values)) < len(np.unique(self.target.values)):
            return self
        return replace(
            self,
            rows=self.rows[kept],
            target=target,
            columns=[column.take(kept) for column in self.columns],
            outliers=[replace(each, rows=self.rows[each.rows]) for each in outliers],
            subjects=self.subjects and replace(self.subjects, numbers=self.subjects.numbers[kept]),
        )


def screen(dataset: Dataset, whole: Target, drop_incomplete: bool) -> Screened:
    rows, left_out = usable_rows(dataset, whole, drop_incomplete)
    # A slice takes no copy of a table that is whole and in order.
    taken = slice(None) if np.array_equal(rows, np.arange(len(whole.values))) else rows
    target = whole.take(taken)
    target.check()
    columns, set_aside = [column.take(taken) for column in dataset.columns], {}
    wanted = {*dataset.keep, *dataset.insisted, *filter(None, [dataset.time_column])}
    for column in columns:
        reason = unusable(column, dataset.table.named)
        overruled = column.name in (wanted if reason in ("id", "free text") else dataset.keep)
        if reason and not overruled:
            set_aside[column.name] = reason
    columns = [column for column in columns if column.name not in set_aside]
    ids = repeated_ids(columns, target, wanted)
    set_aside |= {each.column: REPEATED_ID for each in ids if not each.is_quantity}
    columns = [column for column in columns if column.name not in set_aside]
    if not columns:
        reasons = "; ".join(f"{name!r} is {reason}" for name, reason in list(set_aside.items())[:8])
        remedy = " Name a column in --keep to use it anyway." * bool(set_aside)
        raise AutoNNError(
            f"No column can be an input. {reasons or 'Only the target is left'}.{remedy}"
        )
    return Screened(rows, target, columns, set_aside, left_out, (), ids[0] if ids else None)


def usable_rows(
    dataset: Dataset, target: Target, drop_incomplete: bool
) -> tuple[Array, dict[str, int]]:
    tests = {"have no target": target.known}
    if dataset.weights is not None:
        tests["have the weight zero"] = dataset.weights > 0
    if dataset.exposure is not None:
        tests["have no exposure"] = dataset.exposure.values > 0
    if drop_incomplete:
        filled = [~column.missing for column in dataset.columns if not column.missing.all()]
        tests["are incomplete"] = np.all([target.known, *filled], axis=0)
    usable, left_out = np.ones(len(target.values), bool), {}
    for reason, passed in tests.items():
        if count := int(np.count_nonzero(usable & ~passed)):
            left_out[reason] = count
        usable &= passed
    rows = np.flatnonzero(usable)
    if len(rows) < MIN_ROWS:
        if target.classes and len(rows) > 1:
            target.take(rows).check()
        raise AutoNNError(
            f"Too few rows: a search of {target.name!r} needs at least {MIN_ROWS}, and has "
            f"{len(rows)} sample{'s' * (len(rows) != 1)}. "
            + (" ".join(left_out_notes(left_out, len(usable))) or "Add rows.")
        )
    if dataset.times is not None:
        rows = rows[np.argsort(dataset.times[rows], kind="stable")]
    return rows, left_out


def left_out_notes(left_out: dict[str, int], n_rows: int) -> list[str]:
    return [f"Left out {n:,} of {n_rows:,} rows that {reason}." for reason, n in left_out.items()]
