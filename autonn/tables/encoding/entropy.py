"""Cuts a number into intervals by the entropy of the classes (Fayyad and Irani 1993)."""

import math

import numpy as np

from autonn.sampling import Array


def entropy_cuts(values: Array, classes: Array) -> list[float]:
    """Ascending, each halfway between two values. There may be none.

    >>> entropy_cuts(np.arange(90.0), np.repeat([0, 1, 0], 30))
    [29.5, 59.5]
    """
    distinct, places = np.unique(values, return_inverse=True)
    counts = np.zeros((len(distinct), classes.max(initial=0) + 1))
    np.add.at(counts, (places, classes), 1)
    cuts, open_parts = [], [(0, len(distinct))]
    while open_parts:
        start, stop = open_parts.pop()
        if n_below := best_cut(counts[start:stop]):
            cuts.append(float(distinct[start + n_below - 1 : start + n_below + 1].mean()))
            open_parts += [(start, start + n_below), (start + n_below, stop)]
    return sorted(cuts)


def best_cut(counts: Array) -> int:
    """The values below it; 0 if it gains less than it takes to describe.

    counts : (n_values, n_classes)
    """
    if len(counts) < 2:
        return 0
    whole, below = counts.sum(axis=0), np.cumsum(counts, axis=0)[:-1]
    left = bits(below) + bits(whole - below)
    parts = np.array([whole, below[best := int(left.argmin())], whole - below[best]])
    n_present, entropies = np.count_nonzero(parts, axis=1), bits(parts) / parts.sum(axis=1)
    description = math.log2(whole.sum() - 1) + math.log2(3 ** int(n_present[0]) - 2)
    description -= (n_present * entropies) @ [1, -1, -1]
    return best + 1 if bits(whole) - left[best] > description else 0


def bits(counts: Array) -> Array:
    """The entropy of the last axis, times its number of rows."""
    n_rows = counts.sum(axis=-1, keepdims=True)
    return (counts * np.log2(n_rows / np.maximum(counts, 1))).sum(axis=-1)
