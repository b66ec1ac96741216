"""Writes a table in the format that its name asks for. Text stays text in a spreadsheet."""

import codecs
import gzip
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import pandas as pd

from autonn.errors import AutoNNError, listed
from autonn.storage.files import replacing
from autonn.tables.numbers import PLAIN

Frames = Iterable[pd.DataFrame]
"""The pieces of one table, from top to bottom."""
FORMULA_STARTS = ("=", "+", "-", "@")
SHEET_ROWS, SHEET_COLUMNS, SHEET_DIGITS = 1_048_576, 16_384, 15
"""What Excel holds in a sheet, and of a number."""


def write(frames: Frames, path: str | os.PathLike[str]) -> None:
    name = Path(path).name.lower()
    ending = name[name.rindex(".") :] if "." in name else ".csv"
    ending = "".join(Path(name).suffixes[-2:]) if ending == ".gz" else ending
    if ending not in WRITERS:
        raise AutoNNError(f"Cannot write {str(path)!r}. End its name in one of {listed(WRITERS)}.")
    with replacing(path) as draft, draft.open("wb") as file:
        WRITERS[ending](frames, file)


def inert(cell: Any) -> Any:
    """An apostrophe in front stops a spreadsheet from running text as a formula."""
    if not isinstance(cell, str):
        return cell
    risky = cell.lstrip().startswith(FORMULA_STARTS) and not PLAIN.fullmatch(cell)
    # The writer would leave a lone carriage return unquoted, and it would start a row.
    return "'" * risky + cell.replace("\r\n", "\n").replace("\r", "\n")


def as_text(frames: Frames, separator: str = ",") -> Iterator[str]:
    for i, frame in enumerate(frames):
        columns = [
            column if column.dtype.kind in "fiubM" else column.astype(object).map(inert)
            for _, column in frame.items()
        ]
        header = False if i else [inert(name) for name in frame.columns]
        yield pd.concat(columns, axis=1).to_csv(
            sep=separator, index=False, header=header, lineterminator="\n"
        )


def write_text(frames: Frames, file: IO[bytes], separator: str) -> None:
    """Excel takes a file for UTF-8 only by its BOM. Plain ASCII goes without, for other readers."""
    with TemporaryFile() as body:
        is_ascii = True
        for text in as_text(frames, separator):
            is_ascii &= text.isascii()
            body.write(text.encode(errors="replace"))
        body.seek(0)
        file.write(b"" if is_ascii else codecs.BOM_UTF8)
        shutil.copyfileobj(body, file)


def write_gzip(frames: Frames, file: IO[bytes]) -> None:
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:
        packed.writelines(text.encode(errors="replace") for text in as_text(frames))


def write_parquet(frames: Frames, file: IO[bytes]) -> None:
    whole = pd.concat(frames, ignore_index=True)
    if not whole.columns.is_unique:
        repeated = listed(whole.columns[whole.columns.duplicated()])
        raise AutoNNError(f"Parquet cannot hold two columns named {repeated}. Rename yours.")
    mixed = [name for name, cells in whole.items() if "mixed" in pd.api.types.infer_dtype(cells)]
    whole.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=False)


def write_workbook(frames: Frames, file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    as_given = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    options = as_given | {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with Workbook(file, options) as book:
        sheet, top = book.add_worksheet("predictions"), 1
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for frame in frames:
            if top + len(frame) > SHEET_ROWS or frame.shape[1] > SHEET_COLUMNS:
                raise AutoNNError(
                    f"A sheet holds {SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns. Write a "
                    ".csv or a .parquet."
                )
            if top == 1:
                sheet.write_row(0, 0, list(frame.columns))
            for i, row in enumerate(frame.to_numpy(object, na_value=None).tolist()):
                sheet.write_row(top + i, 0, map(for_a_sheet, row))
            top += len(frame)


def for_a_sheet(cell: Any) -> Any:
    """A long id is text, or Excel would round it."""
    if isinstance(cell, int | float):
        return cell if abs(cell) < 10**SHEET_DIGITS else str(cell)
    return cell if cell is None or hasattr(cell, "isoformat") else str(cell)


WRITERS: dict[str, Callable[[Frames, IO[bytes]], None]] = {
    ".csv": partial(write_text, separator=","),
    ".txt": partial(write_text, separator=","),
    ".tsv": partial(write_text, separator="\t"),
    ".csv.gz": write_gzip,
    ".xlsx": write_workbook,
    ".parquet": write_parquet,
}
