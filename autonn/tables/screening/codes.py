"""Whole numbers that are really codes, such as a shop's number or a postcode."""

import re

import numpy as np
import pandas as pd

from autonn.sampling import some_rows
from autonn.tables.columns import Column
from autonn.tables.target import Target

CODE_NAME = re.compile(
    r"(?i:(^|[\W_])(id|code|zip|zipcode|postcode))$|^(?i:id)[\W_]|[a-z](I[dD]|Code)$"
)
LEAST_CODES, LEAST_ROWS_EACH, SAMPLE_ROWS = 20, 3, 50_000
"""A network can give fewer values a curve. With fewer rows each, no code can be learnt."""
SURE, SMOOTH = 6, 0.3
"""Values act as codes if their means differ by this many standard errors, while those of
neighbouring values correlate less than the second."""


def is_whole(column: Column) -> bool:
    if column.kind != "number" or column.style or column.values[0] % 1 > 0:
        return False
    return not (column.values % 1 > 0).any()


def named_as_code(column: Column) -> bool:
    """One that hardly repeats is an id, and stays a number for whoever insists on it."""
    if not CODE_NAME.search(column.name) or not is_whole(column):
        return False
    return 1 < len(pd.unique(column.values)) <= len(column.values) / 2


def acts_as_code(column: Column, target: Target) -> bool:
    """It reads the target, so it is ground for a note and never steers a search."""
    if not is_whole(column):
        return False
    rows = some_rows(len(column.values), SAMPLE_ROWS)
    codes, distinct = pd.factorize(column.values[rows], sort=True, use_na_sentinel=False)
    if not LEAST_CODES <= len(distinct) <= len(codes) / LEAST_ROWS_EACH:
        return False
    ranks = pd.Series(target.values[rows].reshape(len(codes), -1)[:, 0]).rank().to_numpy()
    z = np.bincount(codes, ranks - ranks.mean()) / np.sqrt(np.bincount(codes)) / (ranks.std() or 1)
    excess = z @ z - len(z)
    return bool(excess > SURE * np.sqrt(2 * len(z)) and z[1:] @ z[:-1] < SMOOTH * excess)
