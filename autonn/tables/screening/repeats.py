"""Tells rows that are copies of each other from rows that are merely equal.

Copies have to stay on one side of a split, or a model is scored on what it has memorised. Rows that
are equal by chance, or because many cases really are alike, must not: new rows will be like them
too, and a model that never sees them in training cannot learn them.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.target import Target

LEAST_DISTINCT = 30
"""With this many distinct rows, it is no chance if all their counts have a common factor."""
CHANCE = 4
"""Equal rows are chance if they are at most this many times as many as independent columns give."""
BLOCK_ROWS = 10
"""This many rows with equal inputs, and several targets, are a kind of case and not one case."""
BLOCK_SHARE, FEW_BLOCKS, NEARLY_ALL = 0.02, 3, 0.9
"""With one target, they are so if their values are round and they hold this share of the table;
and either few such blocks exist, or they make up nearly all of it. Else they were oversampled."""
ROUND_DIGITS = 3
"""A number with no more significant digits, or a whole one, may well come up again."""


def equal_rows(columns: Iterable[Array], n_rows: int) -> Array:
    """A number for each row, from 0 in the order of appearance, the same where all are equal."""
    hashes = np.zeros(n_rows, np.uint64)
    for values in columns:
        hashes ^= (values + 0.0).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return pd.factorize(hashes)[0]


def first_rows(numbers: Array) -> Array:
    """For each of the numbers that `equal_rows` gives, the first row that has it."""
    return np.unique(numbers, return_index=True)[1]


def originals(columns: Sequence[Column], target: Target) -> Array:
    """A number for each row, which it shares with its copies."""
    n_rows = len(target.values)
    patterns = equal_rows((column.values for column in columns), n_rows)
    if patterns.max() == n_rows - 1:
        return patterns
    outputs = target.values.reshape(n_rows, -1).T
    wholes = equal_rows([patterns, *outputs], n_rows)
    counts = np.bincount(wholes)
    n_copies = int(np.gcd.reduce(counts)) if len(counts) >= LEAST_DISTINCT else 1
    # Among rows that are alike, a copy still shows by a target that could not recur by chance.
    recurs = is_round(outputs).all(axis=0)
    turn = pd.Series(wholes).groupby(wholes).cumcount().to_numpy() // n_copies * recurs
    alike = really_alike(columns, patterns, patterns[first_rows(wholes)], n_copies)[patterns]
    return equal_rows([patterns, np.where(alike, wholes, -1), turn * alike], n_rows)


def really_alike(columns: Sequence[Column], patterns: Array, owners: Array, n_copies: int) -> Array:
    """For each pattern of inputs, whether its rows are different cases.

    owners   : for each distinct row, inputs and target together, its pattern
    n_copies : how many times over the whole table is there
    """
    n_rows, counts, firsts = len(patterns), np.bincount(patterns), first_rows(patterns)
    sizes, varied = counts // n_copies, np.bincount(owners) > 1
    large = sizes >= BLOCK_ROWS
    blocks = np.flatnonzero(large & ~varied & (counts >= BLOCK_SHARE * n_rows))
    for column in columns if len(blocks) else ():
        blocks = blocks[is_round(column.values[firsts[blocks]])]
    alike = large & varied
    nearly_all = counts[blocks].sum() + counts[alike].sum() >= NEARLY_ALL * n_rows
    alike[blocks] = len(blocks) <= FEW_BLOCKS or nearly_all

    open_ = np.flatnonzero((sizes > 1) & ~alike)
    expected = np.full(len(open_), float(n_rows))
    for column in columns:
        if not len(open_):
            break
        codes = pd.factorize(column.values, use_na_sentinel=False)[0]
        rows = firsts[open_]
        own = np.where(is_round(column.values[rows]), 0, counts[open_])
        expected *= (np.bincount(codes)[codes[rows]] - own) / n_rows
        plausible = CHANCE * expected >= counts[open_]
        open_, expected = open_[plausible], expected[plausible]
    alike[open_] = True
    return alike


def is_round(values: Array) -> Array:
    """Codes of levels and missing cells are round too."""
    sizes = np.abs(np.nan_to_num(values + 0.0))
    digits = sizes / 10.0 ** (np.floor(np.log10(np.maximum(sizes, 1e-300))) + 1 - ROUND_DIGITS)
    return (sizes == sizes.round()) | (np.abs(digits - digits.round()) < 1e-4)
