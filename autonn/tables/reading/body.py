"""The rows of a text, once its dialect and its columns are known."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from autonn.errors import AutoNNError
from autonn.tables import numbers
from autonn.tables.reading import layout
from autonn.tables.reading.decoding import count
from autonn.tables.reading.dialect import Dialect, lines_of
from autonn.tables.reading.evidence import is_marker, is_quantity
from autonn.tables.reading.limits import MAX_TEXT_BYTES, check_bytes, check_size
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Reading

PLAIN_NUMBERS = re.compile(
    r"( *[-+]?(?!0\d|\d{16})(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)? *\n)+", re.IGNORECASE
)
"""Cells, a line for each, that lose nothing as doubles: no leading zeros, and no long ids. A line
must match in one way only, or a word below many lines would take exponential time to refuse."""
MARKERS = frozenset(("", *numbers.MISSING))
THREAD_BYTES, THREAD_BYTES_A_COLUMN = 2**20, 2000
"""What one of pyarrow's threads takes at a time. It pays for each column of each such piece."""


def types_of(
    names: Sequence[str], sample: Sequence[Sequence[str]], text: set[str], mark: str
) -> list[pa.DataType | None]:
    """Plain numbers are left to pyarrow, which is fast, and all else stays as it was typed.

    sample : the first cells of each column. None is for whole numbers, as far as those show.
    """
    types, other_mark = [], ",."[mark == ","]
    for name, cells in zip(names, sample, strict=True):
        joined = "".join(f"{cell}\n" for cell in cells if cell not in MARKERS)
        if name in text or other_mark in joined or not PLAIN_NUMBERS.fullmatch(joined):
            types.append(pa.string())
        else:
            types.append(pa.float64() if mark in joined else None)
    return types


def has_line_breaks(table: pa.Table) -> bool:
    texts = (column for column in table.columns if column.type == pa.string())
    return any(pc.any(pc.match_substring(column, "\n")).as_py() for column in texts)


def joined(parts: Sequence[pa.Table]) -> pd.DataFrame:
    try:
        return pa.concat_tables(parts, promote_options="permissive").to_pandas()
    except (pa.ArrowTypeError, pa.ArrowInvalid):  # a column has words in some parts only
        return pd.concat([part.to_pandas() for part in parts], ignore_index=True)


@dataclass(frozen=True)
class Body:
    """names : with "" for a column that has none; mark : the decimal mark of plain numbers"""

    dialect: Dialect
    names: Sequence[str]
    types: Sequence[pa.DataType | None]
    mark: str = "."

    @property
    def width(self) -> int:
        return len(self.names)

    @cached_property
    def n_named(self) -> int:
        """The fields up to the last that has a name, which every row needs."""
        return max((i + 1 for i, name in enumerate(self.names) if name), default=0)

    def frames(
        self, blocks: Iterable[bytes], line: int, source: Source, how: Reading
    ) -> Iterator[pd.DataFrame]:
        """A frame for each block, or one for all. `line` is the number of the first line."""
        parts, n_rows = [], 0
        for block in filter(None, blocks):
            n_lines = count(block, b"\n")
            if not how.chunk_cells:
                check_size((n_rows + n_lines) * source.size() / source.stream.tell(), self.width)
                check_bytes(source.size(), MAX_TEXT_BYTES)
            parts.append(self.parsed(self.dialect.squeezed(block), line, n_lines))
            start, n_rows, line = n_rows, n_rows + len(parts[-1]), line + n_lines
            if how.chunk_cells:
                frame = parts.pop().to_pandas().set_axis(range(start, n_rows))
                yield layout.trimmed(frame, self.names)
        if parts:
            yield layout.trimmed(joined(parts), self.names)

    def parsed(self, block: bytes, line: int, n_lines: int) -> pa.Table:
        """Whatever pyarrow refuses, or may misread, is first gone through line by line."""
        quote = (self.dialect.quote or "").encode()
        quoted = bool(quote) and quote in block
        if not (quoted and self.has_spaced_quotes(block, quote)):
            try:
                table = self.by_pyarrow(block, quoted)
                if not quoted or table.num_rows == n_lines or not has_line_breaks(table):
                    return table
            except pa.ArrowInvalid:
                pass
        clean = io.StringIO()
        csv.writer(clean, lineterminator="\n").writerows(self.rows(block, line))
        types = [kind if kind == pa.string() else None for kind in self.types]
        plain = replace(self, dialect=Dialect(","), types=types)
        return plain.by_pyarrow(clean.getvalue().encode() or b"\n", True, clean.tell())

    def has_spaced_quotes(self, block: bytes, quote: bytes) -> bool:
        """As in `1, "a"`, where pyarrow would take the quotes for part of the cell."""
        codes = np.frombuffer(block, np.uint8)
        opening = np.flatnonzero(codes == ord(quote))[::2]
        return bool((codes[opening - 1] == ord(" ")).any())

    def by_pyarrow(self, block: bytes, quoted: bool, piece: int = 0) -> pa.Table:
        keys, dialect = [str(i) for i in range(self.width)], self.dialect
        piece = max(piece, THREAD_BYTES, THREAD_BYTES_A_COLUMN * self.width)
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=piece),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                escape_char=dialect.escape or False,
                newlines_in_values=quoted,
                ignore_empty_lines=self.width > 1,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types={k: kind for k, kind in zip(keys, self.types, strict=True) if kind},
                null_values=list(MARKERS),
                true_values=[],
                false_values=[],
                decimal_point=self.mark,
            ),
        )

    def rows(self, block: bytes, first_line: int) -> Iterator[list[str]]:
        """Each with the right number of fields. One that has not is refused, by its line."""
        lines, start, width = lines_of(block.decode()), 0, self.width
        for row in (reader := self.dialect.rows(lines)):
            line, own, start = first_line + start, lines[start : reader.line_num], reader.line_num
            if len(own) > 1 and self.is_row(own[0]) and self.is_row(own[1]):
                raise AutoNNError(
                    f"Line {line} has a stray quote, which would swallow the rows below it. "
                    "Delete it, or write it twice inside a quoted cell."
                )
            if self.dialect.separator == "\t" and len(row) > width == len(row) - row.count(""):
                row = list(filter(None, row))  # a run of tabs, to keep the columns in line
            if len(row) == width:
                yield row
            elif len(row) < self.n_named or any(map(str.strip, row[width:])):
                if any(map(str.strip, row)):
                    raise self.ragged(row, line, len(own))
                if len(row) > 1 or width == 1:
                    yield [""] * width
            else:
                yield (row + [""] * width)[:width]

    def is_row(self, line: str) -> bool:
        """Whether a line would be a row if its quotes meant nothing."""
        (quoted,) = self.dialect.rows([line.rstrip("\n")])
        numeric = [i for i, kind in enumerate(self.types) if kind != pa.string()]
        return (bool(numeric) or self.width > 2) and any(
            len(cells) == self.width
            and all(is_marker(cells[i]) or is_quantity(cells[i]) for i in numeric)
            for cells in (line.split(self.dialect.separator), quoted or [""])
        )

    def ragged(self, row: Sequence[str], line: int, n_lines: int) -> AutoNNError:
        remedy = "Give it a field for each column, even if empty, or delete it if it is a note."
        if n_lines > 1:
            remedy = "A quote on it may lack its partner."
        elif self.dialect.gap:
            remedy = "In aligned text, write NA in an empty cell and quote text that has spaces."
        elif len(row) > self.width:
            remedy = f"Put quotes around text that holds a {self.dialect.separator!r}."
        fields = f"{len(row)} field{'s' * (len(row) > 1)}"
        return AutoNNError(f"Line {line} has {fields}, and the table {self.n_named}. {remedy}")
