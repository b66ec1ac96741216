"""The one door for tables: files of any format, frames and arrays."""

import csv
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError, listed, suggestion
from autonn.tables import layout
from autonn.tables.limits import check_size
from autonn.tables.notation import Notation
from autonn.tables.text import Names, loose, tidy

Chunks = Iterator[tuple[pd.DataFrame, Notation]]


@dataclass(frozen=True)
class Table:
    """Cells as they came, under their names. The index counts data rows from 0."""

    frame: pd.DataFrame
    notation: Notation = field(default_factory=Notation)
    named: bool = True

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def names(self) -> Names:
        return Names(self.frame.columns)


def no_text(names: object) -> set[str]:
    return set()


def text_among(names: Iterable[str]) -> layout.AsText:
    """Leaves these columns as they were typed, however the header spells them."""
    wanted = set(map(loose, names))
    return lambda header: {name for name in header if loose(name) in wanted}


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def read(source: Any, notation: Notation | None = None, text: layout.AsText = no_text) -> Table:
    """A whole table, from a path, a pandas or Polars frame, or a 2-D array."""
    notation = notation or Notation()
    if not is_path(source):
        return in_memory(source, notation)
    (table,) = read_chunks(Path(source), notation, text, None)
    check_size(*table.frame.shape)
    return table


def in_memory(source: Any, notation: Notation) -> Table:
    if type(source).__module__.startswith("polars"):
        source = source.to_pandas()
    if not isinstance(source, pd.DataFrame):
        array = source if isinstance(source, np.ndarray) else np.array(source, object)
        if array.ndim != 2:
            raise AutoNNError(f"Expected a 2D table, and got {array.ndim}D. Reshape your data.")
        names = pd.Index([f"x{i}" for i in range(array.shape[1])], dtype=object)
        return Table(pd.DataFrame(array, columns=names, copy=False), notation, named=False)
    frame = source.copy(deep=False)
    frame.columns = pd.Index(
        layout.column_names(source.columns.tolist(), notation, True), dtype=object
    )
    frame.index = pd.RangeIndex(len(frame))
    return Table(frame, notation)


def read_chunks(
    path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None
) -> Iterator[Table]:
    """A file in pieces of about `chunk_cells` cells, or in one piece for None."""
    from autonn.tables import delimited

    path = path.expanduser()
    readers = dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), workbook)
    readers |= dict.fromkeys((".parquet", ".pq"), parquet)
    reader = readers.get(path.suffix.lower(), delimited.read)
    with explained(path):
        held = None
        for frame, found in reader(path, notation, text, chunk_cells):
            if len(frame):
                if held is not None:
                    yield held
                held = Table(frame, found)
        if held is None:
            raise AutoNNError("It has column names but no rows of data.")
        layout.check_footer(held.frame)
    yield held


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one message that names it."""
    try:
        yield
    except FileNotFoundError:
        raise AutoNNError(f"There is no file {str(path)!r}. Check the path.") from None
    except (UnicodeError, LookupError) as error:
        hint = "Name its encoding with --encoding, such as cp1252 or shift_jis."
        raise AutoNNError(f"Cannot read {str(path)!r} as text: {error}. {hint}") from None
    except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
        cause = str(error).strip().rpartition("C error: ")[2]
        hint = "Check the separators and quotes there; lines count from below the header."
        raise AutoNNError(f"Cannot read {str(path)!r}: {cause}. {hint}") from None
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise AutoNNError(f"Cannot read {str(path)!r}. {error}") from None


def workbook(
    path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None
) -> Chunks:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        rows = sheet_of(book, notation.sheet).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise AutoNNError(f"It is no workbook, or it is damaged: {error}") from None
    header = layout.header_index([[tidy(cell) for cell in row] for row in rows[:50]], notation)
    cells = np.array(rows[header + 1 :], object).reshape(-1, len(rows[header]))
    cells[cells == ""] = None
    # A workbook has only floats, and an id or a count should not gain a ".0".
    frame = pd.DataFrame(cells).infer_objects().convert_dtypes()
    yield layout.trimmed(frame, layout.column_names(rows[header], notation)), notation


def sheet_of(book: Any, wanted: str | int | None) -> Any:
    names, load = book.sheet_names, partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is None:
        sheets = [sheet for sheet in map(load, names) if sheet.height > 1]
        if len(sheets) > 1:
            filled = listed(sheet.name for sheet in sheets)
            raise AutoNNError(f"It has the sheets {filled}. Pick one with --sheet.")
        return sheets[0] if sheets else load(names[0])
    by_number = {str(i + 1): name for i, name in enumerate(names)}
    name = wanted if wanted in names else by_number.get(str(wanted))
    if name is None:
        raise AutoNNError(f"It has no sheet {wanted!r}. {suggestion(wanted, names)}")
    return load(name)


def parquet(path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None) -> Chunks:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        width, start = max(1, file.metadata.num_columns), 0
        check_size(0 if chunk_cells else file.metadata.num_rows, width)
        parts = file.iter_batches(max(1, chunk_cells // width)) if chunk_cells else [file.read()]
        for part in parts:
            frame = part.to_pandas(ignore_metadata=True)
            frame = frame.loc[:, ~frame.columns.str.startswith("__index_level_")]
            frame = in_memory(frame.rename(columns=tidy), notation).frame
            frame.index += start
            start += len(frame)
            yield frame, notation
