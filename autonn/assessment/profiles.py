"""How a column is distributed, and how far new rows have drifted from that."""

import numpy as np
from scipy import stats

from autonn.results.review import Drift, Profile
from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column
from autonn.tables.showing import briefly, shown

BINS, NAMED_LABELS = 10, 4
"""Deciles, or as many of the commonest labels, are the custom for the stability index."""
PROFILED_ROWS = 20_000
FALSE_ALARMS = 0.01
"""Lower than is usual, since a report tests each of several inputs."""


def profile_of(column: Column, like: Profile | None = None) -> Profile:
    """like : whose bins to take"""
    column = column.take(some_rows(len(column.values), PROFILED_ROWS))
    known, n_rows = column.values[~column.missing], len(column.values)
    edges, labels = (like.edges, like.labels) if like else ([], [])
    if column.kind == "category":
        by_level = np.bincount(known, minlength=len(column.levels))
        common = [i for i in np.argsort(-by_level, kind="stable")[:BINS] if by_level[i]]
        labels = labels if like else [column.levels[i] for i in common]
        count_of = dict(zip(column.levels, by_level.tolist(), strict=True))
        counts = [count_of.get(label, 0) for label in labels]
        parts = [f"{column.levels[i]} ({by_level[i] / n_rows:.0%})" for i in common[:NAMED_LABELS]]
        n_others = np.count_nonzero(by_level) - len(parts)
        summary = ", ".join(parts) + f", and {n_others:,} more" * bool(n_others)
    else:
        ordered = np.sort(known)
        if not like and len(known):
            edges = edges_of(ordered)
        counts = np.diff([0, *np.searchsorted(ordered, edges), len(known)]).tolist()
        summary = in_words(column, ordered)
    counts += [len(known) - sum(counts), n_rows - len(known)]
    return Profile(column.name, summary, edges, labels, [count / n_rows for count in counts])


def edges_of(ordered: Array) -> list[float]:
    """Halfway between two values, so that rounding moves no row."""
    lasts = np.unique(ordered[np.arange(1, BINS) * len(ordered) // BINS])
    lower = ordered[ordered < ordered[-1]]
    lasts = np.unique(np.minimum(lasts, lower[-1])) if len(lower) else lower
    return ((lasts + ordered[np.searchsorted(ordered, lasts, side="right")]) / 2).tolist()


def in_words(column: Column, ordered: Array) -> str:
    if not len(ordered):
        return ""
    ends = ordered[[0, -1]]
    if ends[0] < ends[1] and np.isin(ordered, ends).all():
        return ", ".join(f"{shown(column, end)} ({np.mean(ordered == end):.0%})" for end in ends)
    low, first, median, third, high = briefly(column, np.quantile(ordered, np.arange(5) / 4))
    return f"{median} ({first} to {third}); from {low} to {high}"


def drift_of(trained: Profile, n_trained: int, column: Column) -> Drift:
    """An empty bin counts as half a row of the smaller table."""
    new = profile_of(column, trained)
    sizes = np.minimum([n_trained, len(column.values)], PROFILED_ROWS)
    shares = np.array([trained.shares, new.shares])
    before, after = np.maximum(shares[:, shares.any(axis=0)], 0.5 / sizes.min())
    index = (after - before) @ np.log(after / before)
    chance = stats.chi2.isf(FALSE_ALARMS, max(1, len(before) - 1)) * (1 / sizes).sum()
    return Drift(trained, new, float(index), float(chance))
