"""What a search would make of a table. It flags, and changes nothing."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from autonn.errors import AutoNNError
from autonn.options import Roles, Settings
from autonn.problem import dataset
from autonn.problem.screened import REPEATED_ID
from autonn.report.wording import names, number
from autonn.tables import profile
from autonn.tables.columns import Column, typed
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number
from autonn.tables.encoding.preparation import Preparation
from autonn.tables.reading.table import Table
from autonn.tables.screening.copies import NearCopies
from autonn.tables.screening.leaks import leaks
from autonn.tables.screening.outliers import find_outliers
from autonn.tables.screening.subjects import repeated_ids
from autonn.tables.screening.unusable import unusable
from autonn.tables.showing import shown
from autonn.tables.target import Target, from_column

UNLIKELY = "Unlikely values"
RANGE_DIGITS = 4
"""Enough for a year."""


class Inspection:
    """refusals : by its name, why a column cannot be read as what it seems to be, or be a target"""

    def __init__(self, table: Table, settings: Settings, roles: Roles) -> None:
        self.table, codes = table, dataset.code_columns(table.names, settings)
        self.columns, self.refusals = dict[str, Column](), dict[str, AutoNNError]()
        self.all_targets, names = dict[str, Target](), dataset.target_names(table.names, roles)
        for name in table.names.names:
            try:
                self.columns[name] = dataset.typed_input(table, name, codes)
                if name in names:
                    self.all_targets[name] = from_column(table, name, roles.task)
            except AutoNNError as error:
                self.refusals[name] = error
                self.columns[name] = self.columns.get(name) or typed(table, name, "category")
        self.targets = [t for n in names if (t := self.all_targets.get(n)) and t.known.any()]
        self.offered = set(dataset.offered_inputs(table, roles, {*names, *self.refusals}, []))

    @cached_property
    def set_aside(self) -> dict[str, str]:
        offered = [column for name, column in self.columns.items() if name in self.offered]
        found = {column.name: reason for column in offered if (reason := unusable(column, True))}
        usable = [column for column in offered if column.name not in found]
        for target in self.targets[:1]:
            for each in repeated_ids(known(usable, target), target.take(target.known), set()):
                if not each.is_quantity:
                    found[each.column] = f"{REPEATED_ID}, for --group"
        return found

    def use(self, name: str) -> str:
        if name in self.refusals:
            return "refused"
        if target := self.all_targets.get(name):
            return f"target: {target.task if target.known.any() else 'empty'}"
        if name in self.set_aside:
            return f"set aside: {self.set_aside[name]}"
        return use_of(self.columns[name]) if name in self.offered else "dropped"

    @cached_property
    def row_numbers(self) -> np.ndarray:
        return self.table.frame.index.to_numpy() + 1

    def at(self, places: np.ndarray, text: str) -> list[str]:
        """A line about some rows, or none if there are none."""
        first = ", ".join(map(str, self.row_numbers[places[:5]])) + ", ..." * (len(places) > 5)
        return [f"{text} (data row{'s' * (len(places) > 1)} {first})"] if len(places) else []

    def unlikely(self, column: Column) -> list[str]:
        found = []
        if column.kind == "number" and len(far := profile.far_out(column)):
            farthest = number(column.values[far[0]])
            found += self.at(
                far, f"{len(far):,} over 3 standard deviations out, as far as {farthest}"
            )
        pairs = profile.misspellings(column)
        return found + [f"{rare!r} may be a misspelling of {common!r}" for rare, common in pairs]

    @cached_property
    def inputs(self) -> list[Column]:
        usable = self.offered - self.set_aside.keys()
        return [column for name, column in self.columns.items() if name in usable]

    @cached_property
    def flags(self) -> dict[str, list[str]]:
        """The lines under each title."""
        inputs, n_rows = self.inputs, len(self.table)
        copies, conflicts = profile.duplicates(inputs, self.targets, n_rows)
        repeats = self.at(copies, f"Exact repeats: {len(copies):,}")
        repeats += self.at(conflicts, f"Repeated inputs with another target: {len(conflicts):,}")
        outliers, n_looked = profile.outliers(inputs, n_rows)
        outlying = f"{len(outliers):,} of the {n_looked:,} rows looked at, worst first"
        wild, too_good = [], []
        for target in self.targets:
            columns, values = known(inputs, target), target.take(target.known)
            for each in find_outliers(columns, values):
                cells = names([number(value) for value in each.values], 3)
                wild += self.at(np.flatnonzero(target.known)[each.rows], f"{each.column}: {cells}")
            too_good += [
                f"{n} alone predicts {target.name} almost perfectly" for n in leaks(columns, values)
            ]
        return {
            "Duplicates": repeats,
            "Columns that say the same": sets_of_copies(inputs, n_rows),
            "Wild values, whose rows a search leaves out": list(dict.fromkeys(wild)),
            UNLIKELY: [f"{c.name}: {line}" for c in inputs for line in self.unlikely(c)],
            "Outliers (local outlier factor)": self.at(outliers, outlying),
            "Possible leaks": too_good,
        }


def known(columns: Sequence[Column], target: Target) -> list[Column]:
    """On the rows that have the target."""
    return [column.take(target.known) for column in columns]


def described(column: Column) -> tuple[str, str, str, str, str]:
    values = column.values[~column.missing]
    if column.kind == "category":
        span = names([level[:20] for level in column.levels], 2 if len(column.levels) > 3 else 3)
    else:
        ends = (values.min(), values.max()) if len(values) else ()
        span = " to ".join(shown(column, end, RANGE_DIGITS) for end in ends)
    return (
        column.name,
        column.kind,
        f"{len(column.values) - len(values):,}",
        f"{len(np.unique(values)):,}",
        span,
    )


def use_of(column: Column) -> str:
    gaps = bool(column.missing.any())
    if column.kind != "category":
        calendar = Number.fit(column, Preparation()).calendar
        parts = ["trend" if column.kind == "date" else "scaled"]
        parts += calendar.described(column.kind) + ["gaps filled and marked"] * gaps
    else:
        category = Category.fit(column, Preparation())
        rare = "each with its own effect" if category.needs_effects else "pooled"
        parts = ["one-hot"] + [f"{category.n_pooled} rare levels {rare}"] * bool(category.n_pooled)
        parts += ["gaps as a level"] * gaps
    return f"input: {', '.join(parts)}"


def sets_of_copies(inputs: Sequence[Column], n_rows: int) -> list[str]:
    lines, seen = [], set[int]()
    for i, others in NearCopies(inputs, np.arange(n_rows)).of(range(len(inputs))).items():
        if i not in seen and (new := [j for j in others if j not in seen]):
            seen.update([i, *new])
            lines.append(f"{inputs[i].name}: copied by {names([inputs[j].name for j in new])}")
    return lines
