"""Columns that a search sets aside, rows that repeat, and columns that are too good."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.tables.columns import Column
from autonn.tables.target import Target

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|pid|uid|uuid|key|index|row|no|nr)\.?)$|^(?i:id)[\W_]|[a-z]I[dD]$"
)
LEAK = 0.97
"""The share of the disagreement between rows that a column has to remove to be too good."""
SAMPLE_ROWS = 2000
"""Rows that are sorted by each column to find that."""


def unusable(column: Column, named: bool) -> str | None:
    """Why a column cannot be an input: "empty", "constant", "id" or "free text"; or None."""
    missing = column.missing
    known = column.values[~missing] if missing.any() else column.values
    if not len(known):
        return "empty"
    low, high = known.min(), known.max()
    if low == high and len(known) == len(missing):
        return "constant"
    if len(known) < 20:
        return None
    if column.kind == "category":
        counts = np.bincount(known)
        if np.count_nonzero(counts == 1) > len(known) / 2:
            return "free text" if np.mean([" " in level for level in column.levels]) > 0.5 else "id"
    elif column.kind == "number" and named:
        # A year or an age may well run through all its values once; a row count starts at 0 or 1.
        counting = low in (0, 1) and high - low + 1 == len(known)
        if (counting or ID_NAME.search(column.name)) and (known == known.round()).all():
            return "id" if len(pd.unique(known)) > 0.9 * len(known) else None
    return None


def repeats(columns: Sequence[Column], n_rows: int) -> NDArray[np.int_]:
    """A number for each row, the same for rows whose inputs are equal."""
    hashes = np.zeros(n_rows, np.uint64)
    for column in columns:
        hashes ^= (column.values + 0.0).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return pd.factorize(hashes)[0]


def leaks(columns: Sequence[Column], target: Target) -> list[str]:
    """Columns that alone predict almost perfectly: sorted by one, neighbours share their target."""
    rows = np.random.default_rng(0).permutation(len(target.values))[:SAMPLE_ROWS]
    truth: NDArray[Any] = target.values[rows]
    if len(rows) < 20:
        return []
    if not target.classes:
        truth = pd.DataFrame(truth).rank().to_numpy()

    def disagreement(ordered: NDArray[Any]) -> NDArray[Any]:
        steps = np.diff(ordered, axis=0)
        return np.mean(steps != 0 if target.classes else np.square(steps), axis=0)

    # Even a perfect column has to pass from one class to the next.
    limit = (1 - LEAK) * disagreement(truth) + max(0, len(target.classes) - 1) / (len(rows) - 1)
    return [
        column.name
        for column in columns
        if np.any(disagreement(truth[np.argsort(column.values[rows], kind="stable")]) <= limit)
    ]
