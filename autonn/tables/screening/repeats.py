"""Tells rows that are copies of each other from rows that are merely equal.

Copies have to stay on one side of a split, or a model is scored on what it has memorised. Rows that
are equal by chance, or because many cases really are alike, must not: new rows will be like them
too, and a model that never sees them in training cannot learn them.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from autonn.sampling import Array, some_rows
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
ALL_DISTINCT, MOST_STAMPS = 0.95, 2
"""A column with this share of distinct values may be a stamp, if at most so many are like it."""
FIRST_COLUMNS = 8
BLUR, SPREAD_ROWS = 1e-4, 200
"""Among three or more columns, values count as equal within this share of their spread, which so
many rows give."""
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
    patterns = patterns_of(columns, n_rows)
    outputs = target.values.reshape(n_rows, -1).T
    if patterns.max() == n_rows - 1:
        return restamped(columns, outputs)
    wholes = equal_rows([patterns, *outputs], n_rows)
    counts = np.bincount(wholes)
    n_copies = int(np.gcd.reduce(counts)) if len(counts) >= LEAST_DISTINCT else 1
    # Among rows that are alike, a copy still shows by a target that could not recur by chance.
    recurs = is_round(outputs).all(axis=0)
    turn = pd.Series(wholes).groupby(wholes).cumcount().to_numpy() // n_copies * recurs
    alike = really_alike(columns, patterns, patterns[first_rows(wholes)], n_copies)[patterns]
    return equal_rows([patterns, np.where(alike, wholes, -1), turn * alike], n_rows)


def patterns_of(columns: Sequence[Column], n_rows: int) -> Array:
    """`equal_rows` of the inputs. In most tables a few columns show that no two are equal."""
    for some in (columns[:FIRST_COLUMNS], columns)[: 1 + (len(columns) > FIRST_COLUMNS)]:
        values = (blurred(c.values) if len(columns) > 2 else c.values for c in some)
        if (patterns := equal_rows(values, n_rows)).max() == n_rows - 1:
            break
    return patterns


def blurred(values: Array) -> Array:
    """A copy may have lost its last digits on the way. Whole numbers keep all of theirs."""
    sample = np.unique(values[some_rows(len(values), SPREAD_ROWS)])
    sample = sample[~np.isnan(sample)]
    if len(sample) < 4 or (sample == sample.round()).all():
        return values
    spread = sample[3 * len(sample) // 4] - sample[len(sample) // 4]
    if np.abs(sample).max() * np.finfo(np.float32).eps < BLUR * spread < np.finfo(np.float32).max:
        with np.errstate(over="ignore"):
            values = values.astype(np.float32).astype(float)
    return np.rint(values / (BLUR * spread))


def restamped(columns: Sequence[Column], outputs: Array) -> Array:
    """`originals` where no two rows are equal, but copies may have got a new date or number.

    Such copies agree in the target and in all columns that repeat, two of which are measurements
    that could not recur by chance.
    """
    n_rows, repeating = outputs.shape[1], list[Array]()
    for i, column in enumerate(columns, 1):
        if len(pd.unique(column.values)) < ALL_DISTINCT * n_rows:
            repeating.append(column.values)
        elif i - len(repeating) > MOST_STAMPS:
            return np.arange(n_rows)
    numbers = equal_rows([*repeating, *outputs], n_rows)
    sizes = np.bincount(numbers)[numbers]
    rows = np.flatnonzero((sizes > 1) & (sizes < BLOCK_ROWS))
    n_measured = sum((~is_round(values[rows])).astype(int) for values in (*repeating, *outputs))
    own = np.arange(n_rows)
    own[rows[np.asarray(n_measured) >= 2]] = -1
    return equal_rows([numbers, own], n_rows)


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
