"""What is to be predicted: numbers, or classes under the labels that the user gave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.errors import AutoNNError, listed, suggestion
from autonn.tables.columns import typed
from autonn.tables.reading.reader import Table
from autonn.tables.text import folded, tidy

MAX_CLASSES = 200
"""A target with more is nearly always an id, or numbers that were read as text."""
LARGEST = 1e100
"""Squared errors have to stay finite."""


@dataclass(frozen=True)
class Target:
    """values : (n_rows, n_outputs) numbers, NaN if missing; or (n_rows,) classes, -1 if missing"""

    names: tuple[str, ...]
    values: NDArray[Any]
    classes: tuple[Any, ...] = ()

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
    return next((i for i, known in enumerate(classes) if known == label), -1)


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


def from_column(table: Table, name: str, task: str | None) -> Target:
    """Text, or two distinct numbers, are classes unless `task` says otherwise."""
    if task == "regression":
        return Target((name,), typed(table, name, "number").values[:, None])
    cells = table.frame[name]
    column = typed(table, name, "category" if task and cells.dtype.kind not in "iuf" else None)
    if column.kind == "date":
        raise AutoNNError(f"The target {name!r} holds dates. Name a column of numbers or classes.")
    if column.kind == "number":
        codes, distinct = pd.factorize(column.values, sort=True)
        if task is None and len(distinct) > 2:
            return Target((name,), column.values[:, None])
        labels = [int(v) if v.is_integer() else v for v in distinct.tolist()]
        return Target((name,), codes, tuple(labels))
    given = {tidy(cell): cell for cell in cells.dropna().drop_duplicates().tolist()}
    labels = [level if isinstance(given[level], str) else given[level] for level in column.levels]
    if labels == ["False", "True"]:
        labels = [False, True]
    return from_labels(name, np.array([*labels, None], object)[column.values])


def like(table: Table, names: Sequence[str], classes: Sequence[Any]) -> Target:
    """A known target in new rows."""
    found = [table.names.one(name, "The target") for name in names]
    if not classes:
        values = [typed(table, name, "number").values for name in found]
        return Target(tuple(names), np.column_stack(values))
    numeric = not any(isinstance(label, str | bool) for label in classes)
    new = from_column(table, found[0], None if numeric else "classification")
    new = new if new.classes else from_labels(found[0], new.values[:, 0])
    lookup = [named_class(classes, label, f"Column {found[0]!r}") for label in new.classes]
    return Target(tuple(names), np.array([*lookup, -1])[new.values], tuple(classes))
