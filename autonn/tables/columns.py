"""Gives a column of cells its type: numbers, dates or categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.tables import dates, numbers, times
from autonn.tables.reading.reader import Table
from autonn.tables.text import folded, tidy

MANY = 10
"""More distinct cells than this that look like quantities are hardly a set of labels."""


@dataclass(frozen=True, slots=True)
class Column:
    """A number or date column holds float64, with NaN where a cell is missing or infinite.

    A category holds positions in `levels`, and -1 where a cell is missing. `style` is "%" for
    percentages, one of `times.STYLES` for seconds, and the order of day and month for dates.
    """

    name: str
    kind: str
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    style: str | None = None
    n_infinite: int = 0

    @property
    def missing(self) -> NDArray[np.bool_]:
        return self.values < 0 if self.kind == "category" else np.isnan(self.values)

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        return replace(self, values=self.values[rows])


class Taken:
    """Some rows of many columns. Each is copied only when it is reached, which spares memory."""

    def __init__(self, columns: Sequence[Column], rows: NDArray[Any] | slice) -> None:
        self.columns, self.rows = columns, rows

    def __getitem__(self, i: int) -> Column:
        return self.columns[i].take(self.rows)

    def __iter__(self) -> Iterator[Column]:
        return (column.take(self.rows) for column in self.columns)


def typed(table: Table, name: str, kind: str | None = None, style: str | None = None) -> Column:
    """One column, as `kind` if that is given and else as what its cells look like."""
    cells, notation = table.frame[name], table.notation
    letter = cells.dtype.kind
    if letter == "c":
        raise AutoNNError(f"Complex data not supported: column {name!r} holds complex numbers.")
    if kind is None and (letter == "b" or isinstance(cells.dtype, pd.CategoricalDtype)):
        kind = "category"
    if letter in "iufb" and kind in (None, "number"):
        values = (
            cells.to_numpy(np.float64, na_value=np.nan)
            if letter != "f"
            else np.asarray(cells, float)
        )
        for word in filter(numbers.PLAIN.fullmatch, notation.missing):
            values = np.where(values == float(word), np.nan, values)
        return finite(name, values)
    if letter == "M" and kind in (None, "date"):
        return Column(name, "date", dates.days(cells))
    if letter == "m" and kind in (None, "number"):
        seconds = cells.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        return finite(name, seconds, times.DURATION)
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:
        raise TypeError(
            f"Column {name!r} holds lists or dicts. Each argument must be a string or a number."
        ) from None
    text = Cells(name, codes, distinct.tolist(), cells.index, notation)
    return text.as_kind(kind, style) if kind else text.guessed()


def finite(name: str, values: NDArray[np.float64], style: str | None = None) -> Column:
    infinite = np.isinf(values)
    count = int(np.count_nonzero(infinite))
    return Column(
        name, "number", np.where(infinite, np.nan, values) if count else values, (), style, count
    )


class Cells:
    """A column of text or mixed cells. Each distinct cell is looked at once."""

    def __init__(
        self, name: str, codes: NDArray[Any], distinct: list[Any], index: Any, notation: Notation
    ) -> None:
        self.name, self.codes, self.distinct = name, codes, distinct
        self.index, self.notation = index, notation
        self.counts = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:]
        self.keys = [folded(cell) for cell in distinct]
        blanks = {"", *map(folded, notation.missing)}
        self.blank = np.array([key in blanks for key in self.keys], bool)
        markers = np.array([key in numbers.MISSING_FOLDED for key in self.keys], bool)
        self.filled = ~self.blank & ~markers

    def as_kind(self, kind: str, style: str | None) -> Column:
        if kind == "category":
            return self.categories()
        if kind == "date":
            return self.dates(style)
        return self.times(style) if style in times.STYLES else self.numbers(self.values())

    def guessed(self) -> Column:
        if not self.filled.any():
            return self.numbers(np.full(len(self.keys), np.nan))
        if all(isinstance(cell, bool | np.bool_) for cell in self.distinct):
            return self.categories()
        as_dates = np.array([dates.is_date(cell) for cell in self.distinct])
        as_times = np.array([times.is_time(cell) for cell in self.distinct])
        if (as_times & ~as_dates).any() and as_times.sum() > as_dates.sum():
            style = times.style_of(self.distinct)
            readable = ~np.isnan(times.parse(self.distinct, style))
            if readable[self.filled].all() or (readable.sum() > MANY and self.meant(readable)):
                return self.times(style)
        if self.meant(as_dates):
            return self.dates(None)
        values = self.values()
        if self.meant(~np.isnan(values)):
            return self.numbers(values)
        with_unit = np.array([bool(numbers.WITH_UNIT.fullmatch(key)) for key in self.keys])
        units = {key.lstrip("+-0123456789., ") for key in np.array(self.keys)[with_unit]}
        if with_unit.sum() > MANY and len(units) <= 2 and self.meant(with_unit | ~np.isnan(values)):
            return self.numbers(values)
        return self.categories()

    def meant(self, fitting: Sequence[bool] | NDArray[np.bool_]) -> bool:
        """Whether the cells that fit a type show that the whole column was meant to."""
        fits, strays = self.filled & fitting, self.filled & ~np.asarray(fitting)
        n_fits, n_strays = self.counts[fits].sum(), self.counts[strays].sum()
        few_words = strays.sum() <= 2 and (fits.sum() > MANY or n_strays == 1 < n_fits)
        return bool(n_fits >= 4 * n_strays or few_words)

    def values(self) -> NDArray[np.float64]:
        cells = [cell for cell, filled in zip(self.distinct, self.filled, strict=True) if filled]
        values = np.full(len(self.keys), np.nan)
        values[self.filled] = numbers.parse(self.name, cells, self.notation.decimal)
        return values

    def numbers(self, values: NDArray[np.float64]) -> Column:
        style = "%" if any("%" in key for key in self.keys) else None
        return finite(self.name, self.spread(values, "number"), style)

    def times(self, style: str) -> Column:
        """A plain number among them is seconds."""
        values = times.parse(self.distinct, style)
        if np.isnan(values[self.filled]).any():
            values = np.where(np.isnan(values), self.values(), values)
        return finite(self.name, self.spread(values, "time"), style)

    def dates(self, style: str | None) -> Column:
        values, order = dates.parse(self.name, self.distinct, self.notation.date_order or style)
        return Column(self.name, "date", self.spread(values, "date"), style=order)

    def spread(self, values: NDArray[np.float64], kind: str) -> NDArray[np.float64]:
        """A value per row, once every filled cell is seen to have one."""
        strays = np.flatnonzero(self.filled & np.isnan(values))
        if len(strays):
            cell, row = self.distinct[strays[0]], self.index[np.argmax(self.codes == strays[0])]
            raise AutoNNError(
                f"Column {self.name!r} holds {kind}s, but data row {row + 1} has {cell!r} "
                f"(cells that are no {kind}: {self.counts[strays].sum()}). Correct it, declare it "
                "with --missing, or search with the column under --categorical or --drop."
            )
        return np.append(np.where(self.filled, values, np.nan), np.nan)[self.codes]

    def categories(self) -> Column:
        """Spellings of a label become its commonest. Levels are sorted, whatever the row order."""
        spellings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for i in np.flatnonzero(~self.blank):
            spellings[self.keys[i]][tidy(self.distinct[i])] += self.counts[i]
        level_of: dict[str, str] = {}
        for key, counts in spellings.items():
            commonest = max(counts, key=counts.__getitem__)
            apart = case_matters(key, counts)
            level_of |= {spelling: spelling if apart else commonest for spelling in counts}
        levels = sorted(set(level_of.values()), key=lambda level: (folded(level), level))
        position = {level: i for i, level in enumerate(levels)}
        lookup = [
            -1 if blank else position[level_of[tidy(cell)]]
            for cell, blank in zip(self.distinct, self.blank, strict=True)
        ]
        return Column(self.name, "category", np.array([*lookup, -1])[self.codes], tuple(levels))


def case_matters(key: str, counts: dict[str, int]) -> bool:
    """Short codes in several common spellings, like the genotypes AA, Aa and aa, are distinct."""
    common = [count for count in counts.values() if count >= max(3, sum(counts.values()) / 10)]
    return len(key) == 2 and key.isalpha() and key[0] == key[1] and len(common) > 1
