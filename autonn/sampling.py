"""The one way to take some rows of many. It is seeded, and blind to any pattern in their order."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rows: TypeAlias = Array | slice
"""Ascending positions, or `slice(None)` for all, which takes no copy."""

RARE_SHARE = 0.25
"""The share of a sample that rare kinds of rows may claim between them."""
FAR = 4
"""Standard deviations from which a target's value is a rare kind of its own."""


@lru_cache(maxsize=64)
def some_rows(n_rows: int, most: int) -> Rows:
    """All rows, or a simple random sample of `most`."""
    if n_rows <= most:
        return slice(None)
    rows = np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))
    rows.flags.writeable = False
    return rows


@dataclass(frozen=True)
class Sample:
    """factors : (n_sampled,), weights of mean 1 that give each kind of row its true share again"""

    rows: Rows
    factors: Array


def keeping_rare(Y: Array, most: int) -> Sample:
    """A sample of about `most` rows that holds every rare case, as far as there is room.

    Y : (n_rows,) classes, or (n_rows, n_outputs) numbers or indicators of classes
    """
    if len(Y) <= most:
        return Sample(slice(None), np.ones(len(Y), np.float32))
    kinds = kinds_of(Y)
    counts = np.bincount(kinds)
    rare_room = RARE_SHARE * most / max(1, int(np.count_nonzero(counts)) - 1)
    wanted = np.ceil(np.maximum(counts * most / len(Y), np.minimum(counts, rare_room))).astype(int)
    wanted[counts.argmax()] -= min(wanted.sum() - most, wanted.max() // 2)
    parts = [
        np.flatnonzero(kinds == k)[some_rows(counts[k], wanted[k])] for k in counts.nonzero()[0]
    ]
    rows = np.sort(np.concatenate(parts))
    factors = (counts / np.maximum(wanted, 1))[kinds[rows]]
    return Sample(rows, (factors / factors.mean()).astype(np.float32))


def kinds_of(Y: Array) -> Array:
    """(n_rows,): the class, or for numbers whether the row lies far out."""
    if Y.ndim == 1:
        return Y
    if ((Y == 0) | (Y == 1)).all():
        return np.where(Y.any(axis=1), Y.argmax(axis=1) + 1, 0)
    return (np.abs(Y - Y.mean(axis=0)) > FAR * Y.std(axis=0)).any(axis=1).astype(int)
