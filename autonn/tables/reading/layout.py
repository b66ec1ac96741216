"""Finds the table in a grid of cells: its separator, its header, and what is not data."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest

import pandas as pd

from autonn.errors import AutoNNError, listed
from autonn.options import Notation
from autonn.tables import numbers
from autonn.tables.text import folded, tidy

Rows = Sequence[Sequence[str]]
Chunks = Iterator[tuple[pd.DataFrame, Notation]]
AsText = Callable[[Sequence[str]], set[str]]
"""Picks, from the names in a header, the columns whose cells must stay as they were typed."""
TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean):?")


def rows_of(lines: Sequence[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def separator_of(lines: Sequence[str]) -> str:
    """The separator that gives the most rows the same number of fields."""

    def agreement(separator: str) -> int:
        starts = [line[:100_000] for line in lines]  # csv refuses a longer field
        widths = Counter(min(len(row), 1000) for row in rows_of(starts, separator) if len(row) > 1)
        blank = sum(not line.strip() for line in lines)
        most = max(widths.values(), default=0)
        return most if most >= min(2, len(lines) - blank) and widths.total() > len(lines) / 3 else 0

    best = max("\t;,|", key=agreement)
    return best if agreement(best) else ","


def header_index(rows: Rows, notation: Notation) -> int:
    """The fullest row above the first that holds numbers: titles and notes are emptier."""
    if notation.header_row is not None:
        if not 1 <= notation.header_row <= len(rows):
            raise AutoNNError(f"--header-row must lie between 1 and {len(rows)}.")
        return notation.header_row - 1
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise AutoNNError("It is empty. A table needs a row of column names, then rows of data.")
    wide = [i for i, count in enumerate(filled) if count > max(filled) / 2]
    first_data = next((i for i in wide[1:] if any(map(numbers.readings, rows[i]))), wide[0] + 2)
    above = [i for i in range(min(first_data, len(rows))) if filled[i]]
    # A header may be fuller than the data below it, and a saved index has no name.
    index = max(above, key=lambda i: filled[i] + (filled[i] > 1 and not rows[i][0].strip()))
    names = [cell for cell in rows[index] if cell.strip()]
    values = [next(iter(found.values())) for found in map(numbers.readings, names) if found]
    if len(values) == len(names) and (values != sorted(set(values)) or len(values) == 1):
        raise AutoNNError(
            f"Its first row holds numbers ({listed(names, 3)}) where column names should be. "
            f"Add a row of names, or give --header-row {index + 1} if these are the names."
        )
    return index


def column_names(header: Sequence[object], notation: Notation, exact: bool = False) -> list[str]:
    """Tidy names unless they are to stay `exact`, with "" for a column that has none."""
    names = [cell if exact and isinstance(cell, str) else tidy(cell) for cell in header]
    seen = Counter[str]()
    taken = set(names)
    for i, name in enumerate(names):
        seen[name] += 1
        if name and seen[name] > 1:
            if not notation.number_repeats:
                raise AutoNNError(
                    f"Columns {names.index(name) + 1} and {i + 1} are both named {name!r}. "
                    "Rename one, or give --number-repeats (number_repeats=True in Python)."
                )
            free = (f"{name}_{n}" for n in range(2, len(names) + 2))
            names[i] = next(new for new in free if new not in taken)
            taken.add(names[i])
    return names


def sample_columns(rows: Rows) -> list[list[str]]:
    """The filled cells of each column."""
    columns = zip_longest(*rows, fillvalue="")
    return [[cell for cell in column if cell.strip()] for column in columns]


def decimal_of(names: Sequence[str], columns: Rows, separator: str) -> str | None:
    """The decimal mark that a file's first rows call for, if they call for one."""
    found: dict[tuple[str, str], dict[str, float]] = {}
    for name, cells in islice(zip(names, columns, strict=False), 300):
        read = {cell: numbers.readings(cell) for cell in cells if "," in cell or "." in cell}
        if all(read.values()):
            found |= {(name, cell): reading for cell, reading in read.items()}
        if sum(len(reading) == 1 for reading in found.values()) >= 20:
            break
    mark = numbers.decimal_mark(found.values())
    if mark is None and separator == ";" and found:
        # Semicolons mostly go with decimal commas, so here 1.234 is as doubtful as 1,234.
        raise numbers.ambiguous(*next(iter(found)))
    return mark


def trimmed(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Named, and without empty rows, empty nameless columns and a saved index."""
    blank = frame.iloc[:, -1].isna().to_numpy() | frame.iloc[:, 0].isna().to_numpy()
    if blank.any() and len(names) > 1:
        suspects = frame[blank].replace(r"^\s*$", None, regex=True)
        empty = suspects.index[suspects.isna().all(axis=1)]
        frame = frame.drop(index=empty) if len(empty) else frame
    kept = {}
    for i, name in enumerate(names):
        if name and not re.fullmatch(r"Unnamed: \d+", name):
            kept[i] = name
        elif frame[i].notna().any() and (kept or not frame[i].is_unique):
            kept[i] = name or f"column {i + 1}"
    frame = frame if len(kept) == len(names) else frame[list(kept)]
    frame.columns = pd.Index(list(kept.values()), dtype=object)
    return frame


def check_footer(frame: pd.DataFrame) -> None:
    """Refuse a last row that sums the others up or is a note, which would pass for data."""
    if len(frame) < 3 or frame.shape[1] < 2:
        return
    first = frame.iloc[:, 0]
    cell = first.iloc[-1]
    if not isinstance(cell, str) or (first == cell).sum() > 1:
        return
    alone = frame.shape[1] > 2 and frame.iloc[-1, 1:].isna().all()
    if TOTAL.fullmatch(folded(cell)) or (alone and frame.iloc[-2, 1:].notna().any()):
        raise AutoNNError(f"Its last row, {cell!r}, is a total or a note and not data. Delete it.")


def relabelled(source: pd.DataFrame, notation: Notation) -> pd.DataFrame:
    """A frame that already has its columns, with checked names and its rows counted from 0."""
    frame = source.copy(deep=False)
    frame.columns = pd.Index(column_names(source.columns.tolist(), notation, True), dtype=object)
    frame.index = pd.RangeIndex(len(frame))
    return frame
