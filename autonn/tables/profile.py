"""What looks wrong in a table, after Kotsiantis and others. Rare values may well be true."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column
from autonn.tables.encoding.basis import Basis
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.preparation import Preparation
from autonn.tables.screening.repeats import equal_rows, first_rows
from autonn.tables.target import Target

DEVIATIONS = 3
"""Standard deviations from the mean past which a value is unlikely, as in the source."""
NEIGHBOURS, OUTLYING, LOF_ROWS = 20, 2.0, 5000
"""The local outlier factor's usual neighbourhood; the factor from which a row is named; and the
most rows that are looked at, since the time grows with their square."""


def duplicates(
    inputs: Sequence[Column], targets: Sequence[Target], n_rows: int
) -> tuple[Array, Array]:
    """Rows that repeat an earlier one whole, and rows that repeat only its inputs."""
    frame = pd.DataFrame(
        np.column_stack(
            [equal_rows((c.values for c in inputs), n_rows), *(t.values for t in targets)]
        )
    )
    whole = frame.duplicated().to_numpy()
    return np.flatnonzero(whole), np.flatnonzero(frame[0].duplicated().to_numpy() & ~whole)


def far_out(column: Column) -> Array:
    """Rows far from the column's mean, the farthest first."""
    if column.missing.all():
        return np.zeros(0, int)
    distances = np.abs(column.values - np.nanmean(column.values))
    far = np.flatnonzero(distances > DEVIATIONS * np.nanstd(column.values))
    return far[np.argsort(-distances[far], kind="stable")]


def misspellings(column: Column) -> list[tuple[str, str]]:
    """Rare levels that are nearly a far commoner one. Codes with other digits are other codes."""
    if not 1 < len(column.levels) <= 500:
        return []
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]
    common = [level for level, count in zip(column.levels, counts, strict=True) if count >= 10]
    rare = [level for level, count in zip(column.levels, counts, strict=True) if count <= 2]
    pairs = [(level, near) for level in rare for near in get_close_matches(level, common, 1, 0.8)]
    return [pair for pair in pairs if len({re.sub(r"\D", "", each) for each in pair}) == 1]


def outliers(inputs: Sequence[Column], n_rows: int) -> tuple[Array, int]:
    """Rows whose local outlier factor is high, the highest first, and how many were looked at.

    A long table is sampled, and repeated rows count once, since they would have no distance.
    """
    from sklearn.neighbors import LocalOutlierFactor

    rows = np.arange(n_rows)[some_rows(n_rows, LOF_ROWS)]
    rows = rows[first_rows(equal_rows((c.values[rows] for c in inputs), len(rows)))]
    if len(rows) <= NEIGHBOURS:
        return rows[:0], len(rows)
    columns = [column.take(rows) for column in inputs]
    encoder = Encoder.fit(columns, Preparation())
    Z = encoder.encode(columns, len(rows))
    factors = (
        -LocalOutlierFactor(NEIGHBOURS)
        .fit(Basis.fit(Z, encoder.numeric, "plain").features(Z))
        .negative_outlier_factor_
    )
    return rows[np.argsort(-factors)[: np.count_nonzero(factors > OUTLYING)]], len(rows)
