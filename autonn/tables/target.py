"""What is to be predicted: numbers, or classes under the labels that the user gave."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.errors import AutoNNError, listed, suggestion
from autonn.tables.columns import Column, typed
from autonn.tables.numbers import readings
from autonn.tables.reading.table import Table
from autonn.tables.text import folded, tidy

MAX_CLASSES = 200
"""A target with more is nearly always an id, or numbers that were read as text."""
LARGEST = 1e100
"""Squared errors have to stay finite."""
PADDED, WHOLE = re.compile(r"0\d+"), re.compile(r"-?[0-9]+")
LOSES_DIGITS = re.compile(r"0\d+|-?\d+\.\d*[1-9]0+|\d{16,}")
"""Labels that would not come back as they were given if they became numbers: 01, 1.10, long ids."""
CODE_ROWS = 3
"""The rows that zero-padded numbers have on average, at the least, if they are codes."""


@dataclass(frozen=True)
class Target:
    """values    : (n_rows, n_outputs) numbers, NaN if missing; or (n_rows,) classes, -1 if missing
    spellings : the class of each cell that is not written just like it
    """

    names: tuple[str, ...]
    values: NDArray[Any]
    classes: tuple[Any, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return ", ".join(self.names)

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    @property
    def n_outputs(self) -> int:
        """Of a network. Two classes need only one."""
        return 1 if len(self.classes) == 2 else len(self.classes or self.names)

    @property
    def labels(self) -> NDArray[Any]:
        """As scikit-learn takes a `y`: the classes themselves, and one output as a vector."""
        if self.classes:
            return pd.Series(self.classes).to_numpy()[self.values]
        return self.values[:, 0] if self.n_outputs == 1 else self.values

    @property
    def known(self) -> NDArray[np.bool_]:
        return self.values >= 0 if self.values.ndim == 1 else ~np.isnan(self.values).any(axis=1)

    def take(self, rows: NDArray[Any] | slice) -> "Target":
        return replace(self, values=self.values[rows])

    def check(self) -> None:
        """Refuse a target with nothing to predict, or with more classes than can be learnt."""
        if self.values.ndim == 2:
            for name, values in zip(self.names, self.values.T, strict=True):
                if np.abs(values).max() > LARGEST:
                    raise AutoNNError(
                        f"The target {name!r} goes past {LARGEST:g}. Use its logarithm."
                    )
                if values.min() == values.max():
                    raise AutoNNError(f"The target {name!r} is always {values[0]:g}. Name another.")
            return
        present = [self.classes[i] for i in np.unique(self.values)]
        if len(present) < 2:
            raise AutoNNError(
                f"The target {self.name!r} has one class only, {listed(present)}. "
                "Name another target, or add rows of other classes."
            )
        if len(present) > MAX_CLASSES or len(present) == len(self.values) > 20:
            raise AutoNNError(
                f"The target {self.name!r} has {len(present):,} classes, such as "
                f"{listed(present[:3])}. The limit is {MAX_CLASSES}, and classes must repeat. "
                "Name another target, or use the task regression if these are numbers."
            )


def class_index(classes: Sequence[Any], label: object) -> int:
    """The position of a label, however it is spelt; -1 if it is none of the classes."""
    for spell in (tidy, folded):
        found = [i for i, known in enumerate(classes) if spell(known) == spell(label)]
        if found:
            return found[0]
    # A spreadsheet makes 1 of 01, and 1.1 of 1.10.
    found = [i for i, known in enumerate(classes) if known == label or is_spelling(known, label)]
    return found[0] if len(found) == 1 else -1


def is_spelling(text: object, number: object) -> bool:
    return isinstance(text, str) and readings(text).get(".") == number is not None


def named_class(classes: Sequence[Any], label: object, role: str) -> int:
    if (index := class_index(classes, label)) < 0:
        raise AutoNNError(
            f"{role} names {label!r}, which is no class. {suggestion(label, classes)}"
        )
    return index


def from_labels(name: str, labels: Any) -> Target:
    """Classes exactly as they are given."""
    try:
        codes, classes = pd.factorize(pd.Series(np.asarray(labels)), sort=True)
    except TypeError:
        raise AutoNNError(f"The labels of {name!r} cannot be sorted. Give them one type.") from None
    return Target((name,), codes, tuple(classes.tolist()))


def from_column(table: Table, name: str, task: str | None, merge: bool = True) -> Target:
    """Text, codes like 01, and two distinct numbers are classes, unless `task` says otherwise."""
    if task == "regression":
        return Target((name,), typed(table, name, "number").values[:, None])
    try:
        column = typed(table, name)
    except AutoNNError:
        if task is None:
            raise
        column = typed(table, name, "category")
    if column.kind == "date" and task is None:
        raise AutoNNError(f"The target {name!r} holds dates. Name a column of numbers or classes.")
    if column.kind == "number" and task is None and not are_classes(column, table.frame[name]):
        return Target((name,), column.values[:, None])
    found = typed(table, name, "category", merge=merge)
    labels = np.array([*labels_of(found, column, table), None], object)
    target = from_labels(name, labels[np.where(column.missing, -1, found.values)])
    return replace(target, spellings=found.spellings)


def are_classes(numbers: Column, cells: pd.Series) -> bool:
    n_distinct = len(pd.unique(numbers.values[~numbers.missing]))
    if n_distinct <= 2 or cells.dtype.kind != "O":
        return n_distinct <= 2
    few = n_distinct <= min(MAX_CLASSES, len(cells) / CODE_ROWS)
    return few and any(PADDED.fullmatch(tidy(cell)) for cell in cells.unique())


def labels_of(found: Column, guessed: Column, table: Table) -> list[Any]:
    """What each level was given as. A file's text becomes numbers where that loses nothing."""
    cells, levels = table.frame[found.name], list(found.levels)
    if guessed.kind == "number" and (table.from_file or cells.dtype.kind in "iuf"):
        values = np.full(len(levels) + 1, np.nan)
        values[found.values] = guessed.values
        labels = [int(value) if value.is_integer() else value for value in values[:-1].tolist()]
    else:
        given = {tidy(cell): cell for cell in cells.dropna().drop_duplicates().tolist()}
        labels = [given.get(level, level) for level in levels]
        labels = [a if isinstance(b, str) else b for a, b in zip(levels, labels, strict=True)]
        if table.from_file and all(WHOLE.fullmatch(level) for level in levels):
            labels = [int(level) for level in levels]
    if cells.dtype.kind == "O" and table.from_file and any(map(LOSES_DIGITS.fullmatch, levels)):
        return levels
    return [False, True] if labels == ["False", "True"] else labels


def like(table: Table, names: Sequence[str], classes: Sequence[Any]) -> Target:
    """A known target in new rows."""
    found = [table.names.one(name, "The target") for name in names]
    if not classes:
        values = [typed(table, name, "number").values for name in found]
        return Target(tuple(names), np.column_stack(values))
    new = from_column(table, found[0], "classification", merge=False)
    lookup = [named_class(classes, label, f"Column {found[0]!r}") for label in new.classes]
    return Target(tuple(names), np.array([*lookup, -1])[new.values], tuple(classes))


def exposure_in(table: Table, name: str, needed: NDArray[np.bool_] | bool = True) -> NDArray[Any]:
    """It may be missing in rows where it is not `needed`."""
    values = typed(table, name, "number").values
    if (wrong := ~(values >= 0) & needed).any():
        row = table.frame.index[wrong.argmax()] + 1
        raise AutoNNError(f"The exposure {name!r} is missing or negative in data row {row}.")
    return values
