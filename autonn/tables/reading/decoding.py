"""A source's bytes as blocks of whole lines, in UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import count

from bs4.dammit import UnicodeDammit

from autonn.errors import AutoNNError
from autonn.tables.reading.formats import READABLE
from autonn.tables.reading.source import BLOCK_BYTES, Source
from autonn.tables.reading.table import Reading

HEAD_BYTES, TAIL_BYTES = 2**24, 2**16
"""The start of a file, from which its encoding is judged, and the end that may be blank."""
BINARY = re.compile(r"[\0-\x08\x0e-\x19]")
"""Characters that no text has more than a few of."""
FEW = 0.005
MOST_CELL_LINES = 1000
"""For which a quote's partner is awaited. A stray one has none."""


def blocks(source: Source, how: Reading, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Lines end in a line feed, and blank ones at the end are left out."""
    file = io.TextIOWrapper(source.stream, encoding_of(source, how))
    try:
        for i in count():
            if not (text := file.read(size)) and i:
                return
            end = rest_of_row(file, text)
            block = (text + end).encode().removeprefix(b"" if i else codecs.BOM_UTF8)
            yield block if end.endswith("\n") else without_blank_end(block)
    finally:
        if not file.closed:
            file.detach()


def rest_of_row(file: io.TextIOWrapper, text: str) -> str:
    """To the end of the line, and of any quoted cell of several lines that is open there."""
    end = file.readline(BLOCK_BYTES)
    if len(end) == BLOCK_BYTES:
        raise AutoNNError(f"It has a line of over {BLOCK_BYTES:,} characters, which is the limit.")
    if end and ('"' in text or '"' in end) and (text.count('"') + end.count('"')) % 2:
        for _ in range(MOST_CELL_LINES):
            end += (line := file.readline(BLOCK_BYTES))
            if not line or line.count('"') % 2:
                break
    return end


def without_blank_end(block: bytes) -> bytes:
    """Old Windows programs end a file with Ctrl-Z."""
    tail = block[-TAIL_BYTES:]
    n_blank = len(tail) - len(tail.rstrip(b" \n\x1a"))
    if n_blank == 1 and tail.endswith(b"\n"):
        return block
    return block[: len(block) - n_blank] + b"\n"


def encoding_of(source: Source, how: Reading) -> str:
    head = source.stream.read(HEAD_BYTES) + source.stream.readline(HEAD_BYTES)
    source.stream.seek(0)
    found = UnicodeDammit(head, user_encodings=["utf-8", how.encoding or "cp1252"])
    encoding = how.notation.encoding or found.detector.sniffed_encoding or found.original_encoding
    try:
        start = head[:4096].decode(encoding or "utf-8", "replace")
    except LookupError:
        raise AutoNNError(f"There is no encoding {encoding!r}.") from None
    if len(BINARY.findall(start)) > 1 + FEW * len(start):
        is_wide = not BINARY.search(start[::2])
        hint = " If it is UTF-16 text, give --encoding utf-16-le." * is_wide
        raise AutoNNError(f"It is a binary file of an unknown format. {READABLE}{hint}")
    return encoding or "utf-8"
