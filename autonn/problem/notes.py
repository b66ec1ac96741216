"""Sentences on what was done to the data."""

from collections.abc import Sequence

import numpy as np

from autonn.errors import listed
from autonn.problem.dataset import Dataset
from autonn.problem.screened import Screened, left_out_notes
from autonn.problem.splits import SplitRules
from autonn.tables.columns import Column
from autonn.tables.screening.codes import acts_as_code
from autonn.tables.screening.outliers import Outliers
from autonn.tables.target import Target
from autonn.tables.text import folded, tidy

LEARNABLE = 3
"""The rows that a class needs to be in a training, a validation and a held-out part."""
MOST_NAMED = 10
"""Outliers of one column, or spellings, that a sentence lists."""


def notes_on(
    dataset: Dataset, screened: Screened, rules: SplitRules, leaks: Sequence[str]
) -> list[str]:
    return [
        *left_out_notes(screened.left_out, len(dataset.table)),
        *(
            f"Left out, as far outside all other values of {outlying(each, dataset)}."
            for each in screened.outliers
        ),
        *split_notes(dataset, screened, rules),
        *column_notes(screened, leaks),
        *spelling_notes([*screened.columns, screened.target]),
        *class_notes(screened.target),
    ]


def outlying(outliers: Outliers, dataset: Dataset) -> str:
    """Such as "'y': data row 8 (512.3)"."""
    numbers = dataset.table.frame.index[outliers.rows] + 1
    named = [
        f"{row} ({value:.6g})" for row, value in sorted(zip(numbers, outliers.values, strict=True))
    ]
    more = f" and {len(named) - MOST_NAMED} more" * (len(named) > MOST_NAMED)
    rows = "data rows" if len(named) > 1 else "data row"
    return f"{outliers.column!r}: {rows} {', '.join(named[:MOST_NAMED])}{more}"


def split_notes(dataset: Dataset, screened: Screened, rules: SplitRules) -> list[str]:
    notes = []
    if rules.copies is not None:
        n_copies = len(rules.copies) - len(np.unique(rules.copies))
        notes.append(
            f"Rows that repeat another's inputs stay on its side of every split: {n_copies:,}."
        )
    if screened.subjects and dataset.groups is None:
        name = screened.subjects.column
        effect = ", so each stayed on one side of every split" * rules.grouped
        notes.append(
            f"Rows with the same {name!r} seem to be of one subject{effect}. If so, give "
            f"--group {name}; if the same ones will come again, give --keep {name}."
        )
    return notes


def column_notes(screened: Screened, leaks: Sequence[str]) -> list[str]:
    columns, set_aside = screened.columns, screened.set_aside
    lists = {
        f"Set aside as {reason}": [name for name in set_aside if set_aside[name] == reason]
        for reason in dict.fromkeys(set_aside.values())
    }
    lists["Read as a quantity, but acts like a code; if it is one, give --categorical"] = [
        column.name for column in columns if acts_as_code(column, screened.target)
    ]
    lists["Missing cells are filled in"] = [c.name for c in columns if c.missing.any()]
    lists["Infinite values count as missing in"] = [c.name for c in columns if c.n_infinite]
    lists["Possible leak, as it alone predicts the target almost perfectly"] = list(leaks)
    return [f"{lead}: {listed(names)}." for lead, names in lists.items() if names]


def spelling_notes(columns: Sequence[Column | Target]) -> list[str]:
    """Of labels that differ in case, which may have been meant to."""
    merged = [
        f"{spelling!r} as {label!r} in {column.name!r}"
        for column in columns
        for spelling, label in column.spellings.items()
        if label != spelling == tidy(spelling) and folded(spelling) == folded(label) != ""
    ]
    more = f"; and {len(merged) - MOST_NAMED} more" * (len(merged) > MOST_NAMED)
    return [f"Read as one label: {'; '.join(merged[:MOST_NAMED])}{more}."] if merged else []


def class_notes(target: Target) -> list[str]:
    if not target.classes:
        return []
    counts = np.bincount(target.values, minlength=len(target.classes))
    rare = [label for label, count in zip(target.classes, counts, strict=True) if count < LEARNABLE]
    note = (
        f"Classes with under {LEARNABLE} rows are kept, and can hardly be learnt: {listed(rare)}."
    )
    return [note] if rare else []
