"""Reads Weka's ARFF: declarations of the columns, and then CSV with comments."""

import re
from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from autonn.errors import AutoNNError
from autonn.tables.reading import decoding, layout
from autonn.tables.reading.body import Body
from autonn.tables.reading.dialect import Dialect, dialect_of, lines_of
from autonn.tables.reading.limits import check_size
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Reading, Table
from autonn.tables.text import tidy

QUOTED = r"'(?:\\.|[^'\\])*'" + r'|"(?:\\.|[^"\\])*"'
DATA = re.compile(rb"(?im)^[ \t]*@data\b.*\n")
ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)")
VALUE = re.compile(rf"{QUOTED}|[^,{{}}\s][^,{{}}]*")
COMMENT = re.compile(rb"\n[ \t]*%.*")
SPARSE_ROW, SPARSE_CELL = (
    re.compile(r"(?m)^[ \t]*\{(.*)\}"),
    re.compile(rf"(\d+)\s+({QUOTED}|[^,]+)"),
)
NUMERIC = ("numeric", "real", "integer")


def read(source: Source, how: Reading) -> Iterator[Table]:
    blocks = decoding.blocks(source, how)
    first = next(blocks)
    if not (data := DATA.search(first)):
        raise AutoNNError("This ARFF file has no line @data.")
    head, rest = first[: data.end()].decode(), first[data.end() :]
    declared = ATTRIBUTE.findall(head)
    names = layout.distinct([tidy(unquoted(name)) for name, _ in declared], how)
    kinds = [kind.lower() for _, kind in declared]
    if not declared or any(kind.startswith("relational") for kind in kinds):
        raise AutoNNError("This ARFF file is no flat table of attributes.")
    text = how.text(names)
    numeric = [k.startswith(NUMERIC) and n not in text for n, k in zip(names, kinds, strict=True)]
    types = [pa.float64() if each else pa.string() for each in numeric]
    zeros = [[*VALUE.findall(kind), "?"][0] if kind[:1] == "{" else "0" for _, kind in declared]
    lines = (dense(uncommented(block), zeros) for block in chain([rest], blocks))
    body = Body(dialect_in(uncommented(rest[: 2**16]).decode(errors="ignore"), head), names, types)
    for frame in body.frames(lines, head.count("\n") + 1, source, how):
        for name, kind, is_number in zip(names, kinds, numeric, strict=True):
            if not is_number:
                cells = frame[name].mask(frame[name].str.strip() == "?")
                frame[name] = cells.astype("category") if kind.startswith("{") else cells
        yield Table(frame, how.notation)


def unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(QUOTED, text) else text


def uncommented(block: bytes) -> bytes:
    return COMMENT.sub(b"\n", b"\n" + block)[1:] if b"%" in block else block


def dialect_in(start: str, head: str) -> Dialect:
    """Values are parted by commas or else by blanks, and quoted in either way."""
    quote = re.search(r"""(?:^|[,\s{])(['"])""", start + uncommented(head.encode()).decode())
    found = None if "," in start or "{" in start else dialect_of(lines_of(start), Reading())
    separator, gap = (found.separator, found.gap) if found else (",", 0)
    return Dialect(separator, gap, quote[1] if quote else "'", escape="\\")


def dense(block: bytes, zeros: list[str]) -> bytes:
    """A sparse row lists only the values that are not zero, or not a column's first label."""
    if not block.lstrip().startswith(b"{"):
        return block
    check_size(block.count(b"\n"), len(zeros))

    def filled(row: re.Match[str]) -> str:
        cells = zeros.copy()
        for place, value in SPARSE_CELL.findall(row[1]):
            cells[int(place)] = value
        return ",".join(cells)

    return SPARSE_ROW.sub(filled, block.decode()).encode()
