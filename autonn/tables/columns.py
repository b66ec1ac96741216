"""Gives a column of cells its type: numbers, dates or categories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.tables import dates, labels, numbers, percentages, times
from autonn.tables.reading.table import Codebook, Table
from autonn.tables.text import folded, tidy

MANY = 10
"""More distinct cells than this that look like quantities are hardly a set of labels."""
EXACT_WHOLE = 2.0**53
"""Past this, a double cannot tell neighbouring whole numbers apart."""
NESTED = "lists"
"""The style of a column whose cells hold lists or dicts. All of them count as missing."""
NO_CODEBOOK = Codebook()


@dataclass(frozen=True, slots=True)
class Column:
    """A number or date column holds float64, with NaN where a cell is missing or infinite.

    A category holds positions in `levels`, and -1 where a cell is missing. `style` is "%" for
    percentages, one of `times.STYLES` for seconds, and the order of day and month for dates.
    `spellings` has the level of each cell that is not written just like it. `fills` has what
    a model puts into each row's gap, where that is not the same for all: a value, or the place of
    one of the model's own levels.
    """

    name: str
    kind: str
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    style: str | None = None
    n_infinite: int = 0
    spellings: dict[str, str] = field(default_factory=dict)
    fills: NDArray[Any] | None = None

    @property
    def missing(self) -> NDArray[np.bool_]:
        return self.values < 0 if self.kind == "category" else np.isnan(self.values)

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        fills = None if self.fills is None else self.fills[rows]
        return replace(self, values=self.values[rows], fills=fills)


class Taken:
    """Some rows of many columns. Each is copied only when it is reached, which spares memory."""

    def __init__(self, columns: Sequence[Column], rows: NDArray[Any] | slice) -> None:
        self.columns, self.rows = columns, rows

    def __getitem__(self, i: int) -> Column:
        return self.columns[i].take(self.rows)

    def __iter__(self) -> Iterator[Column]:
        return (column.take(self.rows) for column in self.columns)


def typed(
    table: Table, name: str, kind: str | None = None, style: str | None = None, merge: bool = True
) -> Column:
    """One column, as `kind` if that is given and else as what its cells look like.

    merge : whether the spellings of a label become one. A model knows for itself which are.
    """
    cells, book = table.frame[name], table.codebooks.get(name, NO_CODEBOOK)
    letter = cells.dtype.kind
    if letter == "c":
        raise AutoNNError(f"Complex data not supported: column {name!r} holds complex numbers.")
    if kind is None and (letter == "b" or isinstance(cells.dtype, pd.CategoricalDtype)):
        kind = "category"
    if kind == "number" or (kind is None and not book.labels):
        values = numbers.plain(cells, table.notation.decimal)
        if values is not None and (kind or not loses_digits(cells, values)):
            return quantities(table, name, values, style if style in times.STYLES else None)
    if letter == "M" and kind in (None, "date"):
        return Column(name, "date", dates.days(cells))
    if letter == "m" and kind in (None, "number"):
        seconds = cells.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        return quantities(table, name, seconds, times.DURATION)
    try:
        text = Cells(table, name)
    except (TypeError, NotImplementedError):
        if table.named and kind is None:
            return Column(name, "category", np.full(len(cells), -1), style=NESTED)
        raise (AutoNNError if table.named else TypeError)(
            f"Column {name!r} holds lists or dicts. Each argument must be a string or a number."
        ) from None
    return text.as_kind(kind, style, merge) if kind else text.guessed()


def loses_digits(cells: pd.Series, values: NDArray[np.float64]) -> bool:
    """Whether they are ids so long that some would become one number."""
    if cells.dtype.kind == "f" or not (long := np.abs(values) >= EXACT_WHOLE).any():
        return False
    return cells[long].nunique() > len(np.unique(values[long]))


def missing_ranges(notation: Notation, book: Codebook) -> list[tuple[float, float]]:
    """The numbers that stand for a missing cell, as the user or the file declares them."""
    codes = numbers.among(notation.missing, notation.decimal)
    return [*((code, code) for code in codes), *book.missing]


def quantities(
    table: Table, name: str, values: NDArray[np.float64], style: str | None = None
) -> Column:
    for low, high in missing_ranges(table.notation, table.codebooks.get(name, NO_CODEBOOK)):
        values = np.where((low <= values) & (values <= high), np.nan, values)
    infinite = np.isinf(values)
    count = int(np.count_nonzero(infinite))
    return Column(
        name, "number", np.where(infinite, np.nan, values) if count else values, (), style, count
    )


class Cells:
    """A column of text or mixed cells. Each distinct cell is looked at once."""

    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name, self.notation = table, name, table.notation
        self.book = table.codebooks.get(name, NO_CODEBOOK)
        self.codes, distinct = pd.factorize(table.frame[name])
        self.distinct: list[Any] = distinct.tolist()
        self.counts = np.bincount(self.codes + 1, minlength=len(distinct) + 1)[1:]
        self.keys = [folded(cell) for cell in self.distinct]
        blanks = {"", *map(folded, self.notation.missing)}
        self.blank = np.array([key in blanks for key in self.keys], bool)
        for low, high in self.book.missing:
            codes = pd.to_numeric(np.array(self.keys, object), errors="coerce")
            self.blank |= (low <= codes) & (codes <= high)
        markers = np.array([key in numbers.MISSING_FOLDED for key in self.keys], bool)
        self.filled = ~self.blank & ~markers

    def as_kind(self, kind: str, style: str | None, merge: bool) -> Column:
        if kind == "category":
            return self.categories(merge)
        if kind == "date":
            return self.dates(style)
        if all(self.keys[i] in labels.TRUTHS for i in np.flatnonzero(self.filled)):
            return self.numbers(np.array([labels.TRUTHS.get(key, np.nan) for key in self.keys]))
        return self.times(style) if style in times.STYLES else self.numbers(self.values())

    def guessed(self) -> Column:
        if not self.filled.any():
            return self.numbers(np.full(len(self.keys), np.nan))
        if all(isinstance(cell, bool | np.bool_) for cell in self.distinct) or self.are_labelled():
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
        if loses_digits(pd.Series(self.keys), np.where(np.isinf(values), 0, values)):
            return self.categories()
        if self.meant(~np.isnan(values)):
            return self.numbers(values)
        with_unit = np.array([bool(numbers.WITH_UNIT.fullmatch(key)) for key in self.keys])
        units = {key.lstrip("+-0123456789., ") for key in np.array(self.keys)[with_unit]}
        if with_unit.sum() > MANY and len(units) <= 2 and self.meant(with_unit | ~np.isnan(values)):
            return self.numbers(values)
        return self.categories()

    def are_labelled(self) -> bool:
        """Where only some values have a label, as the ends of a scale do, they are numbers."""
        cells = (self.distinct[i] for i in np.flatnonzero(self.filled))
        return all(tidy(cell) in self.book.labels for cell in cells)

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
        rows = self.spread(values, "number")
        codes = numbers.among(self.notation.missing, self.notation.decimal)
        counted = np.flatnonzero(self.filled & (values != 0) & ~np.isin(values, codes))
        style = percentages.style_of(self.name, [self.keys[i] for i in counted])
        return quantities(self.table, self.name, rows, style)

    def times(self, style: str) -> Column:
        """A plain number among them is seconds."""
        values = times.parse(self.distinct, style)
        if np.isnan(values[self.filled]).any():
            values = np.where(np.isnan(values), self.values(), values)
        return quantities(self.table, self.name, self.spread(values, "time"), style)

    def dates(self, style: str | None) -> Column:
        cells = [
            cell if each else None for cell, each in zip(self.distinct, self.filled, strict=True)
        ]
        order, first_year = self.notation.date_order or style, self.notation.first_year
        values, order = dates.parse(self.name, cells, order, first_year)
        return Column(self.name, "date", self.spread(values, "date"), style=order)

    def spread(self, values: NDArray[np.float64], kind: str) -> NDArray[np.float64]:
        """A value per row, once every filled cell is seen to have one."""
        strays = np.flatnonzero(self.filled & np.isnan(values))
        if len(strays):
            row = self.table.frame.index[np.argmax(self.codes == strays[0])]
            raise AutoNNError(
                f"Column {self.name!r} holds {kind}s, but data row {row + 1} has "
                f"{self.distinct[strays[0]]!r} (cells that are no {kind}: "
                f"{self.counts[strays].sum()}). Correct it, declare it with --missing, or search "
                "with the column under --categorical or --drop."
            )
        return np.append(np.where(self.filled, values, np.nan), np.nan)[self.codes]

    def categories(self, merge: bool = True) -> Column:
        """Levels are sorted, whatever the order of the rows."""
        written = [tidy(cell) for cell in self.distinct]
        meant = [tidy(self.book.labels.get(each, each)) for each in written]
        meant = ["" if blank else each for each, blank in zip(meant, self.blank, strict=True)]
        meant = labels.merged(meant, self.counts.tolist()) if merge else meant
        levels = sorted(set(meant) - {""}, key=lambda level: (folded(level), level))
        position = {level: i for i, level in enumerate(levels)}
        values = np.array([*(position.get(each, -1) for each in meant), -1])[self.codes]
        spellings = {
            spelling: level
            for cell, text, level in zip(self.distinct, written, meant, strict=True)
            for spelling in (text, cell)
            if isinstance(spelling, str) and spelling != level
        }
        return Column(self.name, "category", values, tuple(levels), spellings=spellings)
