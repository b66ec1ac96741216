"""A few made-up rows that stand for the training rows, as the background of Shapley values.

Each column has the distribution of the real one, and the columns go together roughly as the real
ones do. But no row is a real one: each number is the mean of a slice of its sorted column.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autonn.sampling import Array
from autonn.tables.columns import Column

MOST_HALVINGS, LEAST_ROWS = 5, 5
"""The rows are halved into at most 32 clusters, each of at least so many."""
MOST_CLUSTERED = 30
"""The columns, likeliest first, by which rows are alike."""


def background_of(columns: Sequence[Column]) -> list[Column]:
    if not columns:
        return []
    n_rows, rng = len(columns[0].values), np.random.default_rng(0)
    ranks = [np.argsort(np.argsort(c.values, kind="stable")) for c in columns[:MOST_CLUSTERED]]
    points, clusters = np.array(ranks, float).T, [np.arange(n_rows)]
    for _ in range(min(MOST_HALVINGS, int(np.log2(max(2, n_rows / LEAST_ROWS))))):
        clusters = [half for rows in clusters for half in halves(rows, points[rows])]
    sizes = np.array([len(rows) for rows in clusters])
    rows, starts, made = np.concatenate(clusters), np.cumsum(sizes) - sizes, []
    for column in columns:
        # Each column asks another row of the cluster, and takes no more than its rank.
        drawn = column.values[rows[starts + rng.integers(sizes)]]
        places = np.argsort(np.argsort(drawn, kind="stable"))
        made.append(replace(column, values=slices(column, len(clusters))[places]))
    return made


def halves(rows: Array, points: Array) -> list[Array]:
    """Along their first principal axis."""
    centred = points - points.mean(axis=0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return np.array_split(rows[np.argsort(centred @ axis, kind="stable")], 2)


def slices(column: Column, count: int) -> Array:
    """The value that stands for each of `count` equal parts of the sorted column."""
    values = np.sort(column.values)
    middles = values[(2 * np.arange(count) + 1) * len(values) // (2 * count)]
    if column.kind == "category":
        return middles
    starts, known = np.arange(count) * len(values) // count, ~np.isnan(values)
    sums, counts = (np.add.reduceat(each, starts) for each in (np.nan_to_num(values), 1 * known))
    means = np.where(np.isnan(middles), np.nan, sums / np.maximum(counts, 1))
    return means.round() if column.kind == "date" else means
