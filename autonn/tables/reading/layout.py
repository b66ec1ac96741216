"""Finds the table in a grid of cells: which way it lies, its header, and what is not data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError, listed, unclear
from autonn.tables import numbers
from autonn.tables.reading.evidence import MOST_CELLS, Rows, holds_data, holds_quantity
from autonn.tables.reading.table import Reading, Table
from autonn.tables.text import folded, tidy

SAMPLE_ROWS = 100
"""In which the header is looked for; titles and notes above a table are shorter."""
TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean):?")
RULE = re.compile(r"[\s+:]*[-=_]{3,}[-=_+:\s]*")
"""A cell of the line that is drawn under a header."""


@dataclass(frozen=True)
class Header:
    """names : with "" for a column that has none; n_rows : all that lie above the data"""

    names: list[str]
    n_rows: int


def table_in(rows: Sequence[Sequence[Any]], how: Reading) -> Table:
    """The table in a rectangle of typed cells, such as a sheet, in which "" is an empty one."""
    if transposed := is_transposed(as_text(rows), how):
        rows = list(zip(*rows[first_data(as_text(rows)) :], strict=True))
    first = rows[: SAMPLE_ROWS + (how.notation.header_row or 0)]
    header = header_of([[text_of(cell) for cell in row] for row in first], how)
    cells = np.array(rows[header.n_rows :], object).reshape(-1, len(rows[0]))
    cells[cells == ""] = None
    names = header.names + [""] * (cells.shape[1] - len(header.names))
    frame = trimmed(pd.DataFrame(cells).infer_objects(), names)
    return Table(frame, replace(how.notation, transpose=transposed))


def text_of(cell: object) -> str:
    return "" if cell is None or cell != cell else tidy(cell)


def as_text(rows: Sequence[Sequence[Any]]) -> Rows:
    """The top left corner of a grid."""
    return [[text_of(cell) for cell in row[:MOST_CELLS]] for row in rows[:SAMPLE_ROWS]]


def is_transposed(rows: Rows, how: Reading) -> bool:
    """A model that learnt from cases in columns expects that, unless the names lie in a row."""
    if how.notation.transpose or not how.learnt.notation.transpose:
        return how.notation.transpose
    down = max(
        map(how.learnt.n_known, zip_longest(*(r[:2] for r in rows), fillvalue="")), default=0
    )
    return down >= max((how.learnt.n_known(row[:MOST_CELLS]) for row in rows), default=0)


def n_filled(row: Sequence[str]) -> int:
    return len(list(filter(str.strip, row[:MOST_CELLS])))


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(reversed(widths), key=lambda width: (width > 1, widths[width]), default=1)


def first_full(rows: Rows) -> int:
    """Titles and notes are emptier, or split into another number of fields."""
    filled, width = [n_filled(row) for row in rows], usual_width(rows)
    if not any(filled):
        raise AutoNNError("It is empty. A table needs a row of column names, then rows of data.")
    alike = [i for i, row in enumerate(rows) if len(row) == width]
    most = max(filled[i] for i in alike)
    return next(i for i in alike if filled[i] > most / 2)


def first_data(rows: Rows) -> int:
    """Of a table with no header, whose first row may have gaps like any other."""
    full, width = first_full(rows), usual_width(rows)
    return next((i for i in range(full) if len(rows[i]) == width and holds_quantity(rows[i])), full)


def header_of(rows: Rows, how: Reading) -> Header:
    number = how.notation.header_row
    known = [how.learnt.n_known(row[:MOST_CELLS]) for row in rows] if number is None else []
    if any(known):
        number = known.index(max(known)) + 1
    elif number is None and how.learnt.notation.header_row == 0:
        number = 0
    if number == 0:
        start = first_data(rows)
        return Header(made_up_names(rows[start:], how), start)
    if number is None:
        number = likeliest_header(rows) + 1
    if not 1 <= number <= len(rows):
        raise AutoNNError(f"--header-row must lie between 0 and {len(rows)}.")
    below = [cell for row in rows[number : number + 1] for cell in row if cell.strip()]
    is_ruled = bool(below) and all(map(RULE.fullmatch, below))
    return Header(distinct([tidy(cell) for cell in rows[number - 1]], how), number + is_ruled)


def likeliest_header(rows: Rows) -> int:
    """The fullest row above the first that holds numbers."""
    start, width = first_full(rows), usual_width(rows)
    if not holds_data(rows[start], rows[start + 1 :]):
        later = (i for i in range(start + 1, len(rows)) if holds_quantity(rows[i]))
        above = range(min(next(later, start + 1), len(rows)))
        # A saved index has no name.
        return max(
            (i for i in above if len(rows[i]) == width),
            key=lambda i: n_filled(rows[i]) + (n_filled(rows[i]) > 1 and not rows[i][0].strip()),
        )
    # The header may lack names, or have another number of fields, as R's has.
    for i in reversed(range(start)):
        is_long = n_filled(rows[i]) > 1 or (n_filled(rows[i]) and width <= 2 and i == start - 1)
        if is_long and not holds_quantity(rows[i]) and not rows[i][0].startswith("#"):
            return i
    cells = [cell.strip() for cell in rows[start] if cell.strip()]
    raise unclear(
        f"It seems to have no header: row {start + 1} holds data ({listed(cells, 3)}) where "
        "column names should be.",
        "Give --header-row 0 if so (header_row=0 in Python), or "
        f"--header-row {start + 1} if these are the names.",
        "header_row",
        {"0": "None: the columns have no names", str(start + 1): f"Row {start + 1}"},
    )


def made_up_names(rows: Rows, how: Reading) -> list[str]:
    """For a model's new rows, the names of the one order of columns that has their number."""
    width = usual_width(rows)
    last = max(i for row in rows if len(row) == width for i, cell in enumerate(row) if cell.strip())
    if not (orders := how.learnt.orders):
        return [f"column {i + 1}" for i in range(last + 1)]
    for order in (each for n in (width, last + 1) for each in orders if len(each) == n):
        return list(order)
    counts = " or ".join(dict.fromkeys(str(len(order)) for order in orders))
    raise AutoNNError(
        f"It has no header and {last + 1} columns. Give a header, or the {counts} columns of the "
        "training table in their order."
    )


def distinct(names: list[str], how: Reading) -> list[str]:
    seen, taken = Counter[str](), set(names)
    for i, name in enumerate(names):
        seen[name] += 1
        if name and seen[name] > 1:
            if not how.number_repeats:
                raise unclear(
                    f"Columns {names.index(name) + 1} and {i + 1} are both named {name!r}.",
                    "Rename one, or give --number-repeats (number_repeats=True in Python).",
                    "number_repeats",
                    {"yes": f"Yes: {name}, {name}_2 and so on"},
                )
            free = (f"{name}_{n}" for n in range(2, len(names) + 2))
            names[i] = next(new for new in free if new not in taken)
            taken.add(names[i])
    return names


def trimmed(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Named, and without empty nameless columns and a saved index."""
    kept = {}
    for i, name in enumerate(names):
        if name and not re.fullmatch(r"Unnamed: \d+", name):
            kept[i] = name
        elif len(cells := filled_cells(frame.iloc[:, i])) and (kept or not cells.is_unique):
            kept[i] = name or f"column {i + 1}"
    frame = frame if len(kept) == len(names) else frame.iloc[:, list(kept)]
    frame.columns = pd.Index(list(kept.values()), dtype=object)
    return frame


def is_blank(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind != "O":
        return cells.isna()
    return cells.isna() | (cells.astype(str).str.strip() == "")


def filled_cells(cells: pd.Series) -> pd.Series:
    return cells[~is_blank(cells)]


def without_empty_rows(table: Table) -> Table:
    empty = table.frame
    for i in range(empty.shape[1]):
        if not (blank := is_blank(empty.iloc[:, i])).any():
            return table
        empty = empty if blank.all() else empty[blank]
    if len(empty) == len(table):
        raise AutoNNError("The table has column names but no rows of data.")
    return replace(table, frame=table.frame.drop(index=empty.index))


def check_footer(frame: pd.DataFrame) -> None:
    """Refuse a last row that sums the others up or is a note, which would pass for data."""
    if len(frame) < 3 or frame.shape[1] < 2 or frame.dtypes.iloc[0].kind != "O":
        return
    first = frame.iloc[:, 0]
    if len(ending := filled_cells(first.iloc[-SAMPLE_ROWS:])) < 2:
        return
    cell, (before, last) = ending.iloc[-1], (frame.loc[i].iloc[1:] for i in ending.index[-2:])
    if not isinstance(cell, str) or numbers.readings(cell):
        return
    alone = frame.shape[1] > 2 and is_blank(last).all() and not is_blank(before).any()
    if (TOTAL.fullmatch(folded(cell)) or alone) and (first == cell).sum() == 1:
        raise AutoNNError(f"Its last row, {cell!r}, is a total or a note and not data. Delete it.")
