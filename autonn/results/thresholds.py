"""How the held-out rows fall on either side of each threshold on the positive class."""

from dataclasses import dataclass

import numpy as np

from autonn.sampling import Array

THRESHOLDS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])
"""Finer at the low end, where a rare class has its own."""


@dataclass(frozen=True)
class Tally:
    """Of the rows that are positive, or of the others.

    total   : their weight, as a share of all rows'
    flagged : (n_thresholds,), the share of that weight which is at or above each threshold
    n_rows  : the independent rows that they are worth: fewer, if they are weighted or in groups
    """

    total: float
    flagged: Array
    n_rows: float

    @classmethod
    def of(cls, chances: Array, weights: Array, blocks: Array, own: Array) -> "Tally":
        """own : which of the rows it is of"""
        if not own.any():
            return cls(0.0, np.full(len(THRESHOLDS), np.nan), 0.0)
        total, blocks = weights[own].sum(), np.unique(blocks[own], return_inverse=True)[1]
        passed = np.zeros((blocks.max() + 1, len(THRESHOLDS) + 1))
        n_passed = np.searchsorted(THRESHOLDS, chances[own], side="right")
        np.add.at(passed, (blocks, n_passed), weights[own] / total)
        from_top = np.cumsum(passed[:, ::-1], axis=1)[:, ::-1]
        sizes, above = from_top[:, :1], from_top[:, 1:]
        flagged = above.sum(axis=0).clip(0, 1)
        # The variance between blocks, set beside a binomial one (Korn and Graubard 1998).
        variance = np.square(above - sizes * flagged).sum() * len(sizes) / max(1, len(sizes) - 1)
        worth = (flagged * (1 - flagged)).sum() / variance if variance > 1e-12 else len(sizes)
        return cls(float(total / weights.sum()), flagged, float(min(worth, own.sum())))


@dataclass(frozen=True)
class Tallies:
    positives: Tally
    negatives: Tally
