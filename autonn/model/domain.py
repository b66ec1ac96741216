"""Where a model's training rows lay, in summaries that hold none of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from autonn.errors import warnings_off
from autonn.model.combinations import Crossing, Lines, Pair, empty_cells
from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number

Input = Number | Category
LEAST_MARGIN, WIDE_MARGIN = 0.05, 0.5
"""Shares of its range by which a number may pass it. The second is for time, which always does."""
OUTSIDE, TAIL_ROWS = 0.007, 10
"""The share of ordinary rows that may pass any margin, by the tails that so many rows show."""
TAIL_SHAPE = 0.25
"""Of a generalised Pareto tail: about that of a lognormal column, and safe for a normal one."""
MOST_WITNESSES, WITNESS_CORRELATION, WITNESS_ROWS, WITNESS_SLACK = 4, 0.995, 1000, 3
"""Of the columns that nearly repeat an input, how they are found, and the factor on their limit."""
MOST_COMBINED = 30
"""The inputs, likeliest first, among which combinations are looked for."""
MOST_BINS, CELL_ROWS = 10, 15
"""Of a number in a pair's table, and the rows that a cell should have on average."""


@dataclass(frozen=True)
class Witnesses:
    """Other columns that nearly repeat an input, as a spectrum's channels do their neighbours.

    lines : in which the input has the place 0, and the columns follow
    """

    input: int
    columns: list[str]
    lines: Lines


@dataclass(frozen=True)
class Domain:
    """low, high : (n_inputs,), the range with its margins; NaN for a category
    whole     : for each input, whether it has only whole numbers
    edges     : by the place of each number of a pair, the inner edges of its bins
    """

    low: Array
    high: Array
    whole: list[bool]
    lines: Lines | None = None
    pairs: list[Pair] = field(default_factory=list)
    edges: dict[int, Array] = field(default_factory=dict)
    witnesses: list[Witnesses] = field(default_factory=list)

    @classmethod
    def by_range(cls, inputs: Sequence[Input]) -> "Domain":
        """For a model that was stored without one."""
        ends = np.array([ends_of(each, np.zeros(2), WIDE_MARGIN) for each in inputs]).reshape(-1, 2)
        return cls(ends[:, 0], ends[:, 1], [False] * len(inputs))


def ends_of(known: Input, margins: Array, least: float) -> tuple[float, float]:
    """What was never negative may not become so."""
    if isinstance(known, Category):
        return np.nan, np.nan
    below, above = np.maximum(
        margins, (WIDE_MARGIN if known.trend else least) * np.ptp([known.low, known.high])
    )
    return max(known.low - below, 0 if known.low >= 0 else -np.inf), known.high + above


def bins_of(known: Input, column: Column, edges: Array | None) -> tuple[Array, int]:
    """Each row's bin, and how many there are. The last is for gaps and unseen labels."""
    if isinstance(known, Category):
        slots, last = known.slot_at[known.places(column)], len(known.shares)
        return np.where(slots < 0, last, slots), last + 1
    assert edges is not None
    bins = np.zeros(len(column.values), np.uint8)
    for edge in edges:  # faster than a binary search, among so few
        bins += column.values > edge
    return np.where(column.missing, len(edges) + 1, bins.astype(np.intp)), len(edges) + 2


class Survey:
    """A sample of the training rows, from which each model of a search gets its domain.

    columns : by name, the likeliest first
    units   : (n_rows,), rows of one group, or copies, share a number
    numbers : every column of numbers in the table, on a few of its rows
    """

    def __init__(self, columns: dict[str, Column], units: Array, numbers: Sequence[Column]) -> None:
        self.numbers, self.witnesses = numbers, cache(self.witnesses_of)
        self.columns, self.firsts = columns, np.unique(units, return_index=True)[1]
        self.rank = {name: i for i, name in enumerate(columns)}
        self.known: dict[str, Input] = {}
        self.is_whole = cache(lambda name: not (columns[name].values % 1 > 0).any())
        self.tails, self.edges = cache(self.tails_of), cache(self.edges_of)
        self.bins, self.crossing = cache(self.bins_of), cache(self.crossing_of)

    def domain(self, inputs: Sequence[Input]) -> Domain:
        self.known |= {each.name: each for each in inputs}
        names = [each.name for each in inputs]
        odds = max(1, 2 * len(inputs) / (OUTSIDE * len(self.firsts)))
        reach = (odds**TAIL_SHAPE - 1) / TAIL_SHAPE
        ends = np.array([ends_of(e, reach * self.tails(e.name), LEAST_MARGIN) for e in inputs])
        lasting = [i for i, each in enumerate(inputs) if not getattr(each, "trend", False)]
        combined = sorted(lasting, key=lambda i: self.rank[names[i]])[:MOST_COMBINED]
        numbers = [i for i in combined if isinstance(inputs[i], Number)]
        X = np.array([self.columns[names[i]].values for i in numbers]).T
        crossings = {
            (i, j): self.crossing(names[i], names[j]) for i, j in combinations(combined, 2)
        }
        pairs = empty_cells(crossings, len(self.firsts))
        paired = {i for pair in pairs for i in (pair.first, pair.second)}
        return Domain(
            low=ends.reshape(-1, 2)[:, 0].copy(),
            high=ends.reshape(-1, 2)[:, 1].copy(),
            whole=[self.is_whole(name) for name in names],
            lines=Lines.fit(X, numbers) if numbers else None,
            pairs=pairs,
            edges={i: self.edges(names[i]) for i in numbers if i in paired},
            witnesses=[replace(w, input=i) for i in numbers if (w := self.witnesses(names[i]))],
        )

    @cached_property
    def directions(self) -> Array:
        """(n_numbers, n_rows): unit vectors, whose products are correlations."""
        values = np.array([each.values for each in self.numbers])
        with warnings_off():  # of a column that is empty in these rows
            centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300)

    def witnesses_of(self, name: str) -> Witnesses | None:
        own = [i for i, each in enumerate(self.numbers) if each.name == name]
        if not own:
            return None
        alike = np.abs(self.directions @ self.directions[own[0]])
        near = [i for i in np.argsort(-alike)[: MOST_WITNESSES + 1] if i not in own]
        taken = [self.numbers[i] for i in own + [i for i in near if alike[i] > WITNESS_CORRELATION]]
        lines = Lines.fit(np.array([each.values for each in taken]).T, range(len(taken)))
        if lines is None or lines.held[0] != 0:
            return None
        limits = WITNESS_SLACK * lines.limits[:1]
        lines = replace(lines, held=[0], residuals=lines.residuals[:, :1], limits=limits)
        return Witnesses(0, [each.name for each in taken[1:]], lines)

    def ordered(self, name: str) -> Array:
        column = self.columns[name]
        return np.sort(column.values[~column.missing])

    def tails_of(self, name: str) -> Array:
        """The mean excess of the lowest values, and of the highest: the scales of its tails."""
        values = self.ordered(name)
        if (n := min(TAIL_ROWS, len(values) // 3)) < 1:
            return np.zeros(2)
        return np.array([values[n] - values[:n].mean(), values[-n:].mean() - values[-n - 1]])

    def edges_of(self, name: str) -> Array:
        """Halfway between two values. Each of a few distinct ones has a bin to itself."""
        values = self.ordered(name).astype(float)
        n_bins = int(np.clip(np.sqrt(len(self.firsts) / CELL_ROWS), 2, MOST_BINS))
        lasts = distinct = np.unique(values)
        if len(distinct) > n_bins:
            lasts = np.unique(values[np.arange(1, n_bins) * len(values) // n_bins])
        places = np.searchsorted(distinct, lasts[lasts < distinct.max(initial=-np.inf)])
        return (distinct[places] + distinct[places + 1]) / 2

    def bins_of(self, name: str) -> tuple[Array, int]:
        known = self.known[name]
        edges = self.edges(name) if isinstance(known, Number) else None
        return bins_of(known, self.columns[name], edges)

    def crossing_of(self, first: str, second: str) -> Crossing:
        (a, n_a), (b, n_b) = self.bins(first), self.bins(second)
        return Crossing.of((a, b), (n_a, n_b), self.firsts)
