"""Columns that say nothing, or that only name their row."""

import re

import numpy as np
import pandas as pd

from autonn.tables.columns import NESTED, Column

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|pid|uid|uuid|key|index|row|no|nr)\.?)$|^(?i:id)[\W_]|[a-z]I[dD]$"
)
LEAST_ROWS = 20
"""In fewer rows, any column may fail to repeat."""


def unusable(column: Column, named: bool) -> str | None:
    """Why it cannot be an input: "empty", "constant", "id", "free text" or "lists"; or None."""
    if column.style == NESTED:
        return NESTED
    missing = column.missing
    known = column.values[~missing] if missing.any() else column.values
    if not len(known):
        return "empty"
    low, high = known.min(), known.max()
    if low == high and len(known) == len(missing):
        return "constant"
    if len(known) < LEAST_ROWS:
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
