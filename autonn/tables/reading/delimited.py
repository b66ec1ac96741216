"""Reads CSV and its kin, gzipped or not."""

import csv
import gzip
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd
from bs4.dammit import UnicodeDammit

from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.tables import numbers
from autonn.tables.reading import layout
from autonn.tables.reading.limits import check_size

HEAD_BYTES = 2**24
"""The start of a file from which its encoding and its size are judged."""
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 2**20
"""The most that is split into cells to find the layout."""
WIDE = 1000
"""From this many columns, what is done for each column outweighs what is done for each row."""
MARKERS = frozenset(numbers.MISSING)
NOT_ASCII = bytes(range(128, 256))
PADDED_CODE = re.compile(r"0\d+")


def read(
    path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None
) -> layout.Chunks:
    """The file's rows, whole or in chunks, with the notation that its first rows show."""
    with path.open("rb") as raw:
        stream: IO[bytes] = gzip.open(raw) if path.suffix.lower() == ".gz" else raw  # type: ignore[assignment]  # noqa: SIM115
        head = stream.read(HEAD_BYTES)
        partial = len(head) == HEAD_BYTES
        n_lines = max(head.count(b"\n"), 1) * path.stat().st_size / raw.tell() if partial else 0
        head = head.rstrip(NOT_ASCII) if partial else head
        encoding = (
            notation.encoding
            or UnicodeDammit(head, user_encodings=["utf-8", "cp1252"]).original_encoding
        )
        stream.seek(0)
        file = io.TextIOWrapper(stream, encoding)
        lines = [file.readline().removeprefix("\ufeff")]
        lines += file.readlines(SAMPLE_CHARACTERS)[:SAMPLE_LINES]
        separator = layout.separator_of(lines)
        rows = layout.rows_of(lines, separator)
        check_size(0 if chunk_cells else n_lines, max(map(len, rows)))
        header = layout.header_index(rows, notation)
        names = layout.column_names(rows[header], notation)
        sample = layout.sample_columns(rows[header + 1 :])
        if any(sample[len(names) :]):
            raise AutoNNError(
                f"Its header has {len(names)} fields, but a row below it has {len(sample)}. "
                f"Name every column, and put quotes around text that holds a {separator!r}."
            )
        names += [""] * (len(sample) - len(names))
        decimal = notation.decimal or layout.decimal_of(names, sample, separator)

        file.seek(0)
        for _ in islice(csv.reader(iter(file.readline, ""), delimiter=separator), header + 1):
            pass
        options: dict[str, Any] = {
            "sep": separator,
            "names": range(len(names)),
            "index_col": False,
            "skipinitialspace": True,
            "keep_default_na": False,
            "decimal": "," if decimal == "," != separator else ".",
            **cell_types(names, sample, text(names), decimal == separator),
        }
        size = max(1, chunk_cells // len(names)) if chunk_cells else None
        with pd.read_csv(file, iterator=True, chunksize=size, **options) as chunks:
            while (frame := next_chunk(chunks)) is not None:
                yield layout.trimmed(frame, names), replace(notation, decimal=decimal)


def next_chunk(chunks: Iterator[pd.DataFrame]) -> pd.DataFrame | None:
    # A column of mixed types is sorted out when it is typed.
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        warnings.simplefilter("error", pd.errors.ParserWarning)
        return next(chunks, None)


def cell_types(
    names: list[str], sample: layout.Rows, text: set[str], all_text: bool
) -> dict[str, Any]:
    """Leave plain numbers to pandas, which is fast, and keep all else as it was typed."""
    as_text, markers = {}, {i: [""] for i in range(len(names))}
    for i, name in enumerate(names):
        cells = sample[i] if i < len(sample) else []
        values = [cell.replace(",", ".") for cell in cells if cell not in MARKERS]
        plain = all(map(numbers.PLAIN.fullmatch, values))
        if all_text or name in text or not plain or any(map(PADDED_CODE.fullmatch, values)):
            as_text[i] = object
        elif values and any(names[:i]):
            # One column keeps its markers as text, or a row of them would pass for an empty one.
            markers[i] += numbers.MISSING
    # pandas pays for each marker of each column, which in a wide table costs more than it saves.
    simple = len(names) > WIDE and not any(map(MARKERS.intersection, sample))
    return {"dtype": as_text or None, "na_values": [""] if simple else markers}
