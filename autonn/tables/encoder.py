"""Typed columns to one float32 matrix. An encoder is fitted on training rows, without targets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from autonn.errors import AutoNNError
from autonn.tables.columns import Column
from autonn.tables.text import folded

MAX_LEVELS = 64
"""Each level costs a matrix column."""
SAMPLE_ROWS = 100_000
"""Values that are sorted to find a column's quantiles."""
LARGEST = 1e6
"""The bound on a scaled value, which keeps its square within single precision."""


@dataclass(frozen=True)
class Preparation:
    """The `[preparation]` table of a search space."""

    fill: Literal["median", "mean", "mode"] = "median"
    indicator: bool = True
    drop_incomplete: bool = False
    scaling: Literal["robust", "min-max"] = "robust"
    discretise: Literal["none", "equal-width", "equal-frequency"] = "none"
    intervals: int = 10


@dataclass(frozen=True)
class Number:
    """A number or a date: its scaled value, and beside it perhaps a 1 where it is missing.

    With `cuts`, the value is first replaced by the count of cuts that it lies above.
    """

    name: str
    kind: str
    fill: float
    centre: float
    scale: float
    indicator: bool
    low: float
    high: float
    cuts: Sequence[float] = ()
    style: str | None = None

    @classmethod
    def fit(cls, column: Column, preparation: Preparation) -> "Number":
        known = column.values[~np.isnan(column.values)]
        indicator = preparation.indicator and len(known) < len(column.values)
        known = known if len(known) else np.zeros(1)
        low, high = float(known.min()), float(known.max())
        values = np.sort(known[:: len(known) // SAMPLE_ROWS + 1])
        fill = quantile(values, 0.5)
        if preparation.fill == "mean":
            fill = float(known.mean())
        elif preparation.fill == "mode":
            distinct, counts = np.unique(known, return_counts=True)
            fill = float(distinct[counts.argmax()])
        cuts, ends = [], (low, high)
        if preparation.discretise != "none":
            shares = np.arange(1, preparation.intervals) / preparation.intervals
            even = preparation.discretise == "equal-width"
            cuts = np.unique(
                low + shares * (high - low) if even else np.quantile(values, shares)
            ).tolist()
            values = np.searchsorted(cuts, values).astype(float)
            ends = values[0], values[-1]
        if preparation.scaling == "min-max":
            centre, scale = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
        else:
            centre = quantile(values, 0.5)
            scale = quantile(values, 0.75) - quantile(values, 0.25) or values.std()
        scale = float(scale) if ends[0] < ends[1] and scale else 1.0
        return cls(
            column.name,
            column.kind,
            fill,
            float(centre),
            scale,
            indicator,
            low,
            high,
            cuts,
            column.style,
        )

    @property
    def width(self) -> int:
        return 1 + self.indicator

    def encode(self, column: Column, out: NDArray[np.float32]) -> None:
        missing = np.isnan(column.values)
        values = np.where(missing, self.fill, self.in_own_units(column))
        if self.cuts:
            values = np.searchsorted(self.cuts, values).astype(float)
        values -= self.centre
        values /= self.scale
        np.maximum(
            np.minimum(values, LARGEST, out=values), -LARGEST, out=out[:, 0], casting="same_kind"
        )
        if self.indicator:
            out[:, 1] = missing

    def in_own_units(self, column: Column) -> NDArray[np.float64]:
        """12% is 12, unless this column was learnt from fractions."""
        fractions = self.style != "%" and self.low >= -1 and self.high <= 1
        return column.values / 100 if column.style == "%" and fractions else column.values

    def count_unfamiliar(self, column: Column) -> int:
        """How many values lie outside the training range by more than half its width."""
        unsigned = self.style == "%" != column.style and self.high > 2
        if unsigned and 0 < np.nanmax(np.abs(column.values), initial=0) < 1:
            raise AutoNNError(
                f"Column {self.name!r} was learnt as percentages, and now holds only numbers below "
                "1, which may be fractions. Write them with a % sign, such as 12%."
            )
        values, margin = self.in_own_units(column), (self.high - self.low) / 2
        far = (values < self.low - margin) | (values > self.high + margin)
        return int(np.count_nonzero(far)) + column.n_infinite


def quantile(ordered: NDArray[np.float64], share: float) -> float:
    """Of sorted values. `np.quantile` costs fifty times more, which tells on 20,000 columns."""
    below, part = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return float(low + part * (high - low))


@dataclass(frozen=True)
class Category:
    """One-hot. Rare levels share a slot, and an unknown level is spread over all, by their shares.

    slots : the slot of each level, and last that of a missing cell; -1 stands for unknown
    """

    name: str
    levels: Sequence[str]
    slots: Sequence[int]
    shares: Sequence[float]
    kind: str = "category"
    style: None = None

    @classmethod
    def fit(cls, column: Column, preparation: Preparation) -> "Category":
        counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)
        n_missing, seen, counts = counts[0], np.flatnonzero(counts[1:]), counts[1:][counts[1:] > 0]
        common = np.zeros(len(seen), bool)
        common[np.argsort(-counts, kind="stable")[:MAX_LEVELS]] = True
        common &= counts >= min(5, len(column.values) / 50)
        slots = np.where(common, np.cumsum(common) - 1, common.sum())
        if n_missing and (preparation.indicator or not len(seen)):
            missing_slot = slots.max(initial=-1) + 1
        else:
            missing_slot = -1 if preparation.indicator else slots[counts.argmax()]
        slots = np.append(slots, missing_slot)
        shares = np.bincount(np.maximum(slots, 0), np.append(counts, n_missing)) / len(
            column.values
        )
        return cls(column.name, [column.levels[i] for i in seen], slots.tolist(), shares.tolist())

    @property
    def width(self) -> int:
        """Two slots need one column only."""
        return 1 if len(self.shares) == 2 else len(self.shares)

    @cached_property
    def codes(self) -> NDArray[np.float32]:
        """(n_slots + 1, width): what each slot becomes, and last what an unknown level does."""
        return np.vstack([np.eye(len(self.shares)), self.shares])[:, -self.width :].astype("f4")

    @cached_property
    def slot_of(self) -> dict[str, int]:
        """Exact spellings win over other cases, and those over 7 for 007 and 1 for True."""
        exact = dict(zip(self.levels, self.slots, strict=False))
        unpadded = {level.lstrip("0") or "0": exact[level] for level in exact if level.isdigit()}
        lower = {folded(level): slot for level, slot in exact.items()}
        truths = (
            {"0": lower["false"], "1": lower["true"]} if {"false", "true"} <= set(lower) else {}
        )
        return truths | unpadded | lower | exact

    def slots_of(self, column: Column) -> NDArray[np.int_]:
        known = self.slot_of
        found = [known.get(level, known.get(folded(level), -1)) for level in column.levels]
        return np.array([*found, self.slots[-1]])[column.values]

    def encode(self, column: Column, out: NDArray[np.float32]) -> None:
        out[...] = self.codes[self.slots_of(column)]

    def count_unfamiliar(self, column: Column) -> int:
        """How many cells hold a level that training never saw."""
        return int(np.count_nonzero((self.slots_of(column) < 0) & (column.values >= 0)))


@dataclass(frozen=True)
class Encoder:
    inputs: Sequence[Number | Category]

    @classmethod
    def fit(cls, columns: Iterable[Column], preparation: Preparation) -> "Encoder":
        return cls(
            [(Category if c.kind == "category" else Number).fit(c, preparation) for c in columns]
        )

    @cached_property
    def owners(self) -> NDArray[np.int_]:
        """(n_matrix_columns,): the input that each column of the matrix belongs to."""
        return np.repeat(np.arange(len(self.inputs)), [each.width for each in self.inputs])

    @cached_property
    def numeric(self) -> NDArray[np.bool_]:
        """(n_matrix_columns,): True for scaled numbers, False for indicators."""
        flags = [
            isinstance(each, Number) and not i for each in self.inputs for i in range(each.width)
        ]
        return np.array(flags, bool)

    def encode(self, columns: Iterable[Column], n_rows: int) -> NDArray[np.float32]:
        """Column-major, since it is written and gathered by columns."""
        matrix, start = np.empty((n_rows, len(self.owners)), np.float32, order="F"), 0
        for each, column in zip(self.inputs, columns, strict=True):
            each.encode(column, matrix[:, start : start + each.width])
            start += each.width
        return matrix

    def only(self, inputs: Sequence[int]) -> "Encoder":
        return Encoder([self.inputs[i] for i in inputs])
