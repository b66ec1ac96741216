"""The one door for tables: files of any format, frames and arrays."""

import csv
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.tables.reading import layout
from autonn.tables.reading.limits import check_size
from autonn.tables.text import Names, loose

FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
"""The module for each ending, imported only when it is needed. Any other file is text."""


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
    return Table(layout.relabelled(source, notation), notation)


def read_chunks(
    path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None
) -> Iterator[Table]:
    """A file in pieces of about `chunk_cells` cells, or in one piece for None."""
    path = path.expanduser()
    module = FORMATS.get(path.suffix.lower(), "delimited")
    reader = import_module(f"autonn.tables.reading.{module}").read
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
