"""Columns that are too good: alone, they predict the target almost perfectly."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from autonn.sampling import Array, keeping_rare
from autonn.tables.columns import Column
from autonn.tables.target import Target

SAMPLE_ROWS, LEAST_ROWS = 2000, 20
"""The most rows that are sorted by each column, and the fewest that can show a leak."""
AGREEMENT = 0.97
"""The share of the disagreement between neighbours that sorting by a column has to remove."""
AUC, SURE = 0.98, 5
"""Or, for two classes, its AUC; and the standard errors by which that has to beat chance."""


def leaks(columns: Sequence[Column], target: Target) -> list[str]:
    sampled = np.arange(len(target.values))[keeping_rare(target.values, SAMPLE_ROWS).rows]
    rows = np.random.default_rng(0).permutation(sampled)  # so that ties are in no order
    if len(rows) < LEAST_ROWS:
        return []
    truth = target.values[rows]
    if not target.classes:
        truth = pd.DataFrame(truth).rank().to_numpy()

    def disagreement(ordered: Array) -> Array:
        steps = np.diff(ordered, axis=0)
        return np.mean(steps != 0 if target.classes else np.square(steps), axis=0)

    # Even a perfect column has to pass from one class to the next.
    passes = max(0, len(target.classes) - 1) / (len(rows) - 1)
    limit, found = (1 - AGREEMENT) * disagreement(truth) + passes, []
    for column in columns:
        values = column.values[rows]
        if len(target.classes) == 2 and column.kind == "category":
            values = share_among_others(values + 1, truth)
        ordered = truth[np.argsort(values, kind="stable")]
        separates = len(target.classes) == 2 and ranks_apart(ordered, np.isnan(values).sum())
        if separates or np.any(disagreement(ordered) <= limit):
            found.append(column.name)
    return found


def share_among_others(codes: Array, truth: Array) -> Array:
    """For each row, the second class's share of its level's rows in the table's other half."""
    half = np.arange(len(codes)) % 2
    size, other = 2 * codes.max() + 2, 2 * codes + 1 - half
    hits, counts = (np.bincount(2 * codes + half, each, size) for each in (truth, None))
    return (hits[other] + 0.5) / (counts[other] + 1)


def ranks_apart(ordered: Array, n_missing: int) -> bool:
    """Whether 0/1 classes in a column's order have that AUC, with its gaps last or first."""
    n_ones = int(ordered.sum())
    n_pairs = n_ones * (len(ordered) - n_ones)
    if (AUC - 0.5) * np.sqrt(12 * n_pairs / (len(ordered) + 1)) < SURE:
        return False
    for order in (ordered, np.roll(ordered, n_missing))[: 1 + bool(n_missing)]:
        auc = (np.flatnonzero(order).sum() - n_ones * (n_ones - 1) / 2) / n_pairs
        if max(auc, 1 - auc) >= AUC:
            return True
    return False
