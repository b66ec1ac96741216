"""How a number or a date enters the matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from autonn.sampling import Array, some_rows
from autonn.tables import percentages, times
from autonn.tables.columns import Column
from autonn.tables.encoding.calendar import Calendar
from autonn.tables.encoding.entropy import entropy_cuts
from autonn.tables.encoding.preparation import Preparation

SAMPLE_ROWS = 100_000
"""Values that are sorted to find a column's quantiles."""
LARGEST = 1e6
"""The bound on a scaled value, which keeps its square within single precision."""
NEVER_PASSED = 1e300
"""The cut of a number that is one interval. Not every export can write infinity."""

OUTER, WIDEST = 0.005, 1000
"""All but this share at each end of a column span at most so many of its scale. Otherwise a column
that is mostly idle would be scaled by its noise, and its real values would pass the bound."""


@dataclass(frozen=True)
class Number:
    """A number or a date: its scaled value, perhaps a 1 where it is missing, and its calendar.

    With `cuts`, the value is first replaced by the count of cuts that it lies above. A `trend` is
    time itself: new rows lie beyond the old, so it is neither squashed nor binned. With the
    `direction` 1 a prediction may only rise with it, and with -1 only fall.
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
    trend: bool = False
    calendar: Calendar = Calendar()
    direction: int = 0

    @classmethod
    def fit(
        cls,
        column: Column,
        preparation: Preparation,
        is_time: bool = False,
        classes: Array | None = None,
    ) -> "Number":
        """classes : of each row, for cuts by entropy"""
        known = column.values[~np.isnan(column.values)]
        indicator = preparation.indicator and len(known) < len(column.values)
        known = known if len(known) else np.zeros(1)
        low, high = float(known.min()), float(known.max())
        values = np.sort(known[some_rows(len(known), SAMPLE_ROWS)])
        fill = quantile(values, 0.5)
        if preparation.fill in ("mean", "by-class"):
            fill = float(known.mean())
        elif preparation.fill == "mode":
            distinct, counts = np.unique(known, return_counts=True)
            fill = float(distinct[counts.argmax()])
        calendar = Calendar.of_clock_times() if column.style == times.CLOCK else Calendar()
        if column.kind == "date":
            calendar = Calendar.of_dates(values)
        cuts, ends = [], (low, high)
        if preparation.discretise != "none":
            cuts = cuts_of(column, values, (low, high), preparation, classes)
            values = np.searchsorted(cuts, values).astype(float)
            ends = values[0], values[-1]
        if preparation.scaling == "min-max":
            centre, scale = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
        else:
            centre = quantile(values, 0.5)
            scale = quantile(values, 0.75) - quantile(values, 0.25) or values.std()
            scale = max(scale, (quantile(values, 1 - OUTER) - quantile(values, OUTER)) / WIDEST)
            scale = scale or ends[1] - ends[0]
        scale = float(scale) if ends[0] < ends[1] else 1.0
        return cls(
            name=column.name,
            kind=column.kind,
            fill=fill,
            centre=float(centre),
            scale=scale,
            indicator=indicator,
            low=low,
            high=high,
            cuts=cuts,
            style=column.style,
            trend=is_time or column.kind == "date",
            calendar=calendar,
        )

    @property
    def width(self) -> int:
        return 1 + self.indicator + self.calendar.width

    @property
    def numeric(self) -> list[bool]:
        return [not self.trend] + [False] * (self.width - 1)

    def encode(self, column: Column, out: NDArray[np.float32]) -> None:
        missing = np.isnan(column.values)
        values = np.where(
            missing, self.fill if column.fills is None else column.fills, column.values
        )
        if self.indicator:
            out[:, 1] = missing
        if self.calendar.width:
            self.calendar.encode(values, out[:, 1 + self.indicator :])
        if self.cuts:
            values = np.searchsorted(self.cuts, values).astype(float)
        values -= self.centre
        values /= self.scale
        np.maximum(
            np.minimum(values, LARGEST, out=values), -LARGEST, out=out[:, 0], casting="same_kind"
        )

    def in_own_units(self, column: Column) -> Column:
        """Of new rows. 12% is 12, unless this column was learnt from fractions."""
        signed = column.style == percentages.STYLE
        if signed == (self.style == percentages.STYLE):
            return column
        divisor = percentages.divisor(self.name, column.values, signed, self.low, self.high)
        return replace(column, values=column.values / divisor)

    def count_unfamiliar(self, column: Column, floored: Array | bool = False) -> int:
        """How many values lie outside the training range by more than half its width; or at all,
        in rows whose prediction was `floored` at zero."""
        values, margin = column.values, np.where(floored, 0, (self.high - self.low) / 2)
        far = (values < self.low - margin) | (values > self.high + margin)
        return int(np.count_nonzero(far)) + column.n_infinite


def cuts_of(
    column: Column,
    ordered: Array,
    ends: tuple[float, float],
    preparation: Preparation,
    classes: Array | None,
) -> list[float]:
    if preparation.discretise == "entropy":
        assert classes is not None
        rows = np.flatnonzero(~column.missing)
        rows = rows[some_rows(len(rows), SAMPLE_ROWS)]
        return entropy_cuts(column.values[rows], classes[rows]) or [NEVER_PASSED]
    shares = np.arange(1, preparation.intervals) / preparation.intervals
    if preparation.discretise == "equal-width":
        return np.unique(ends[0] + shares * (ends[1] - ends[0])).tolist()
    return np.unique(np.quantile(ordered, shares)).tolist()


def quantile(ordered: NDArray[np.float64], share: float) -> float:
    """Of sorted values. `np.quantile` costs fifty times more, which tells on 20,000 columns."""
    below, part = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return float(low + part * (high - low))
