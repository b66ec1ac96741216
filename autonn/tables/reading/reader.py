"""The one door for tables: files of any format, frames and arrays."""

import csv
import lzma
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from autonn.errors import AutoNNError
from autonn.tables.reading import formats, frames, layout
from autonn.tables.reading.limits import check_size
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Reading, Table

DAMAGE = (
    EOFError, LookupError, NotImplementedError, ValueError, csv.Error, lzma.LZMAError,
    struct.error, zipfile.BadZipFile, zlib.error,
)  # fmt: skip
"""What the libraries raise for a file that is cut off, or is not what it seems."""


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def read(source: Any, how: Reading | None = None) -> Table:
    """A whole table, from a path, a frame, an array or a dict. An empty row stays a row."""
    how = how or Reading()
    if not is_path(source):
        return frames.table_of(source, how)
    (table,) = read_chunks(Path(source), how)
    return table


def read_chunks(path: Path, how: Reading) -> Iterator[Table]:
    """A file in the pieces that `how` asks for."""
    path, held = path.expanduser(), None
    with explained(path), ExitStack() as resources:
        size, file = path.stat().st_size, resources.enter_context(path.open("rb", buffering=0))
        source = Source.of(file, lambda: size, path)
        resources.enter_context(source.stream)
        name, source = formats.identified(source, resources)
        for table in import_module(f"autonn.tables.reading.{name}").read(source, how):
            if len(table):
                if held is not None:
                    yield held
                held = replace(table, from_file=True)
        if held is None:
            raise AutoNNError("It has column names but no rows of data.")
        check_size(*held.frame.shape)
        layout.check_footer(held.frame)
    yield held


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one message that names it."""
    lead = f"Cannot read {str(path)!r}."
    try:
        yield
    except FileNotFoundError:
        raise AutoNNError(f"There is no file {str(path)!r}. Check the path.") from None
    except UnicodeError as error:
        hint = "Name its encoding with --encoding, such as cp1252 or shift_jis."
        raise AutoNNError(f"{lead} {error}. {hint}") from None
    except (AutoNNError, OSError) as error:
        raise AutoNNError(f"{lead} {error}", getattr(error, "question", None)) from None
    except DAMAGE as error:
        raise AutoNNError(f"{lead} It is damaged or cut off: {error}.") from None
