"""A page of a table's columns, as the form shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from autonn.app.draft import ROLE, Draft
from autonn.app.terms import by_its_name, worded
from autonn.options import Notation, Roles, Settings
from autonn.problem import dataset
from autonn.report.inspection import Inspection, described, use_of
from autonn.tables.columns import Column
from autonn.tables.text import Names

BARS = 16
"""Of a column's histogram."""

OTHER_USES = {
    "drop": "left out",
    "group": "rows that share it stay together",
    "weight": "the weight of each row",
    "exposure": "the prediction is proportional to it",
}


@dataclass(frozen=True)
class ColumnRow:
    """bars       : the heights of its histogram, from 0 to 1
    is_ordered : whether it may have a direction
    """

    place: int
    name: str
    kind: str
    missing: str
    distinct: str
    span: str
    bars: list[float]
    is_ordered: bool
    is_refused: bool


@dataclass(frozen=True)
class Use:
    """What a search would make of a column, and what is unlikely in it."""

    words: str
    is_flagged: bool
    remarks: list[str]


@lru_cache(2)
def inspected(
    path: Path,
    notation: Notation,
    targets: tuple[str, ...] | None,
    codes: tuple[str, ...] | None,
    task: str | None,
) -> Inspection:
    settings, roles = Settings(categorical=codes), Roles(target=targets, task=task)
    with by_its_name(path):
        return Inspection(dataset.read(path, notation, settings, roles), settings, roles)


@lru_cache
def names_in(path: Path, notation: Notation) -> Names:
    return inspected(path, notation, None, None, None).table.names


def inspection_for(draft: Draft, path: Path, notation: Notation) -> Inspection:
    """Without any choice it is the one that gave the names, so the file is read only once."""
    targets = None if draft.targets == draft.names.names[-1:] else tuple(draft.targets)
    task = draft.form.get("task") or None
    return inspected(path, notation, targets, tuple(draft.codes) or None, task)


def rows_of(inspection: Inspection, names: Sequence[str]) -> list[ColumnRow]:
    return [
        ColumnRow(
            inspection.table.names.position[column.name],
            *described(column),
            bars=histogram(column),
            is_ordered=column.kind == "number" or len(column.levels) == 2,
            is_refused=column.name in inspection.refusals,
        )
        for column in (inspection.columns[name] for name in names)
    ]


def histogram(column: Column) -> list[float]:
    """A category's bars are its commonest labels."""
    if not len(values := column.values[~column.missing]):
        return []
    if column.kind == "category":
        counts = np.sort(np.bincount(values))[::-1][:BARS]
    else:
        shares = (values / 2 - values.min() / 2) / (np.ptp(values / 2) or 1)
        counts = np.histogram(shares, BARS, (0, 1))[0]
    return (counts / counts.max()).tolist()


def use(inspection: Inspection, draft: Draft, name: str) -> Use:
    role = "" if name == draft.target else draft.form.get(ROLE + name, "")
    if role in OTHER_USES:
        return Use(OTHER_USES[role], False, [])
    if refusal := inspection.refusals.get(name):
        return Use(refusal.question.cause if refusal.question else worded(str(refusal)), True, [])
    column = inspection.columns[name]
    words = use_of(column) if role == "keep" else worded(inspection.use(name))
    return Use(words, role != "keep" and name in inspection.set_aside, inspection.unlikely(column))
