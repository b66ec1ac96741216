"""Reads a SAS data set, or a transport file of version 5."""

import math
import os
import re
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd

from autonn.tables.reading import frames
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Reading, Table

RECORD_BYTES = 80
FALSE_ZERO = 2.0**-260
"""What pandas makes of a transport file's zero."""
DATES = {"s": rb"DATETIME|[BEI]+S?8601DT", "D": rb"DATE|YYMMDD|MMDDYY|DDMMYY|[BEI]+S?8601DA"}
"""The formats that show a number to count seconds or days since 1960."""


def read(source: Source, how: Reading) -> Iterator[Table]:
    is_transport = is_transport_file(source)
    kind, encoding = ("xport", None) if is_transport else ("sas7bdat", how.encoding or "infer")
    with pd.read_sas(source.whole(), format=kind, encoding=encoding, iterator=True) as file:
        if is_transport:
            file.nobs = rows_in(file.filepath_or_buffer, file.record_start, file.record_length)
        n_rows = file.nobs if is_transport else file.row_count
        size = how.chunk_rows(n_rows, len(file.columns))
        for start in range(0, n_rows, size):
            frame = file.read(size)
            if is_transport:
                columns = zip(frame.items(), file.fields, strict=True)
                frame = pd.DataFrame({n: mended(c, field, how) for (n, c), field in columns})
            yield frames.of_file(frame, how, start)


def is_transport_file(source: Source) -> bool:
    """It does not say how many rows it has, so only its length shows that it is cut off."""
    found = source.start(6) == b"HEADER"
    if found and source.path and source.size() % RECORD_BYTES:
        raise EOFError("its last record is not whole")
    return found


def rows_in(file: IO[bytes], start: int, row_bytes: int) -> int:
    """Less the blanks that fill its last record. pandas takes blank cells for those too."""
    end = file.seek(0, os.SEEK_END)
    file.seek(max(start, end - RECORD_BYTES + 1))
    ending = file.read()
    n_padding = len(ending) - len(ending.rstrip(b" "))
    file.seek(start)
    return math.ceil((end - start - n_padding) / row_bytes)


def mended(cells: pd.Series, field: dict[str, Any], how: Reading) -> pd.Series:
    """pandas leaves a transport file's text as bytes, and its dates as numbers."""
    if field["ntype"] == "char":
        return cells.str.decode(how.encoding or "utf-8")
    cells = cells.mask(cells == FALSE_ZERO, 0)
    for unit, formats in DATES.items():
        if re.match(formats, field["nform"]):
            return pd.to_datetime(cells, unit=unit, origin="1960-01-01")
    return cells
