"""Reads text whose cells are separated, as in CSV, or aligned with spaces or tabs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from autonn.errors import AutoNNError
from autonn.tables import numbers
from autonn.tables.reading import decoding, layout
from autonn.tables.reading.body import Body, types_of
from autonn.tables.reading.dialect import Dialect, dialect_of, lines_of
from autonn.tables.reading.evidence import Rows
from autonn.tables.reading.limits import check_size
from autonn.tables.reading.source import BLOCK_BYTES, Source
from autonn.tables.reading.table import Reading, Table

SAMPLE_LINES, LEAST_LINES, SAMPLE_BYTES = 100, 8, 2**16
"""The most and the fewest lines that show the layout, and about how much they may take."""
COMMENTS = re.compile(rb"(#.*\n){20,}(?=[^#])")
"""Fewer leave the sample enough of the table."""
CELL_BYTES = 10
"""About, to turn a number of cells into a size of block."""
ONE_COLUMN, TURNED = Dialect("\x1f"), Dialect("\x1f", quote=None)
"""With a separator that no text holds."""
CLEAR_CELLS, MARKED_CELLS = 20, 30
"""So many cells that have only one reading settle the decimal mark. Of each column, the second
number are looked at."""


def read(source: Source, how: Reading) -> Iterator[Table]:
    size = min(BLOCK_BYTES, how.chunk_cells * CELL_BYTES) if how.chunk_cells else BLOCK_BYTES
    blocks = decoding.blocks(source, how, size)
    given = how.notation
    first, n_skipped, how = without_preamble(next(blocks), how)
    dialect = dialect_of(first_lines(first), how) or ONE_COLUMN
    rows, ends = first_rows(first, dialect)
    separator = None if dialect is ONE_COLUMN else dialect.name
    check_size(0, max(map(len, rows)))
    if transposed := layout.is_transposed(rows, how):
        first = turned(chain([first], blocks), rows, ends, dialect, source)
        dialect = TURNED
        rows, ends = first_rows(first, dialect)

    header = layout.header_of(rows, how)
    below, n_lines = rows[header.n_rows :], ends[header.n_rows]
    rest = after(first, n_lines)
    names = fitted_names(header.names, below, dialect, quoted=rest[:99].lstrip().startswith(b'"'))
    columns = zip_longest(names, *(row[: len(names)] for row in below), fillvalue="")
    sample = [column[1:] for column in columns]
    decimal = how.notation.decimal or decimal_of(names, sample, separator, how)
    mark = "," if decimal == "," else "."
    body = Body(dialect, names, types_of(names, sample, how.text(names), mark), mark)
    notation = replace(given, decimal=decimal, transpose=transposed)
    for frame in body.frames(chain([rest], blocks), n_skipped + n_lines + 1, source, how):
        yield Table(frame, notation, separator=separator)


def without_preamble(block: bytes, how: Reading) -> tuple[bytes, int, Reading]:
    """An instrument may write more lines above its table than a sample has. Returns the rest, the
    number of lines that are gone, and how to read the rest."""
    number, learnt = how.notation.header_row, how.learnt.notation.header_row or 0
    if number is None and LEAST_LINES < learnt <= decoding.count(block, b"\n"):
        line = first_lines(after(block, learnt - 1))[0]
        number = learnt if how.learnt.has_names_in(line) else None
    if not number or how.notation.transpose:
        comments = COMMENTS.match(block)
        n_lines = comments[0].count(b"\n") - 1 if comments else 0  # the last may hold the names
        return after(block, n_lines), n_lines, how
    if not 0 < number <= (n_lines := decoding.count(block, b"\n")):
        raise AutoNNError(f"--header-row must lie between 0 and {n_lines}.")
    rest = replace(how, notation=replace(how.notation, header_row=1))
    return after(block, number - 1), number - 1, rest


def first_lines(block: bytes) -> list[str]:
    end = 0
    for n_lines in range(SAMPLE_LINES):
        if end == len(block) or (end > SAMPLE_BYTES and n_lines >= LEAST_LINES):
            break
        end = block.index(b"\n", end) + 1
    return lines_of(block[:end].decode())


def first_rows(block: bytes, dialect: Dialect) -> tuple[list[list[str]], list[int]]:
    """And how many lines lie above each, and above the row that follows the last."""
    lines = lines_of(dialect.squeezed("".join(first_lines(block)).encode()).decode())
    rows, ends = [], [0]
    for row in (reader := dialect.rows(lines)):
        rows.append(row)
        ends.append(reader.line_num)
    if dialect.gap:  # NumPy writes the names after a "#"
        width = layout.usual_width(rows)
        rows = [row[1:] if len(row) == width + 1 and row[0] == "#" else row for row in rows]
    return rows, ends


def turned(
    blocks: Iterator[bytes], rows: Rows, ends: Sequence[int], dialect: Dialect, source: Source
) -> bytes:
    """The text with its columns as lines. R leaves the corner out of the first row."""
    start, width = layout.first_data(rows), layout.usual_width(rows)
    body, line, parts = Body(dialect, ["any"] * width, [pa.string()] * width), ends[start] + 1, []
    for block in chain([after(next(blocks), ends[start])], blocks):
        n_lines = decoding.count(block, b"\n")
        check_size(width, int((line + n_lines) * source.size() / source.stream.tell()))
        parts.append(body.parsed(dialect.squeezed(block), line, n_lines))
        line += n_lines
    lines = [joined(column.combine_chunks()) for column in pa.concat_tables(parts).columns]
    for names in (row for row in rows[:start][-1:] if len(row) == width - 1 > 1):
        lines = [TURNED.separator.join(pair) for pair in zip(["", *names], lines, strict=True)]
    return "".join(line.replace("\n", " ") + "\n" for line in lines).encode()


def joined(cells: pa.Array) -> str:
    row = pa.ListArray.from_arrays([0, len(cells)], cells)
    return pc.binary_join(row, TURNED.separator)[0].as_py()


def after(block: bytes, n_lines: int) -> bytes:
    start = 0
    for _ in range(n_lines):
        start = block.index(b"\n", start) + 1
    return block[start:]


def fitted_names(names: list[str], below: Rows, dialect: Dialect, quoted: bool) -> list[str]:
    """A name for each field of the rows below; "" for R's row names, and for empty last fields."""
    width = layout.usual_width(below)
    rows = [row for row in below if len(row) == width]
    if not any(cell.strip() for row in rows for cell in row[len(names) :]):
        n_named = max((i + 1 for i, name in enumerate(names) if name), default=0)
        return (names + [""] * width)[: max(width, n_named)]
    labels = [row[0] for row in rows]
    is_measured = any("." in each and numbers.readings(each) for each in labels)
    are_row_names = len(set(labels)) == len(labels) and not is_measured
    # Between commas, an unquoted decimal comma gives a row one more field too.
    if width == len(names) + 1 and are_row_names and (quoted or dialect.separator != ","):
        return ["", *names]
    return names


def decimal_of(
    names: Sequence[str], columns: Rows, separator: str | None, how: Reading
) -> str | None:
    """The mark that the first rows call for; else a model's, if this file is like its own."""
    found: dict[tuple[str, str], dict[str, float]] = {}
    for name, cells in islice(zip(names, columns, strict=True), 300):
        marked = islice((cell for cell in cells if "," in cell or "." in cell), MARKED_CELLS)
        read = {cell: numbers.readings(cell) for cell in marked}
        if all(reading or cell.strip() in numbers.MISSING for cell, reading in read.items()):
            found |= {(name, cell): reading for cell, reading in read.items() if reading}
        if sum(len(reading) == 1 for reading in found.values()) >= CLEAR_CELLS:
            break
    if mark := numbers.decimal_mark(found.values()):
        return mark
    learnt = how.learnt.notation.decimal
    if learnt and how.learnt.separator in (separator or how.learnt.separator, None):
        return learnt
    # Semicolons mostly go with decimal commas, so there 1.234 is as doubtful as 1,234.
    if found and (separator == ";" or learnt == ","):
        raise numbers.ambiguous(*next(iter(found)))
    return None
