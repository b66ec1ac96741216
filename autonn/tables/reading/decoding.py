"""A source's bytes as blocks of whole rows, in UTF-8."""

import codecs
import io
import logging
import re
from collections.abc import Iterator

import numpy as np
from bs4.dammit import UnicodeDammit

from autonn.errors import AutoNNError
from autonn.tables.reading.formats import READABLE
from autonn.tables.reading.source import BLOCK_BYTES, Source
from autonn.tables.reading.table import Reading

BINARY, FEW = re.compile(r"[\0-\x08\x0e-\x19]"), 0.005
"""Characters of which no text has more than this share."""
MOST_CELL_LINES = 1000
"""Within which a quote's partner is looked for. A stray one has none."""
TAIL_BYTES = 2**16
"""Of a file's end, which may be blank."""
# It would log of a file that is no text, which gets a message of its own.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def blocks(source: Source, how: Reading, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Lines end in a line feed, and blank ones at the end are left out."""
    stream, rest = source.stream, b""
    data = stream.read(size) + stream.readline(BLOCK_BYTES)
    encoding = codecs.lookup(encoding_of(data, how))
    decoder = io.IncrementalNewlineDecoder(encoding.incrementaldecoder(), translate=True)

    def recoded(data: bytes) -> bytes:
        is_ready = encoding.name == "utf-8" and data.isascii() and b"\r" not in data
        if is_ready and decoder.getstate() == (b"", 0):
            return data
        return decoder.decode(data, final=not stream.peek()).encode()

    text = recoded(data).removeprefix(codecs.BOM_UTF8)
    while stream.peek():
        block, rest = whole_rows(rest + text)
        if len(rest) > BLOCK_BYTES:
            raise AutoNNError(f"It has a line of over {BLOCK_BYTES:,} bytes, which is the limit.")
        if block:
            yield block
        text = recoded(stream.read(size) + stream.readline(BLOCK_BYTES))
    yield without_blank_end(rest + text)


def count(block: bytes, character: bytes) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def whole_rows(text: bytes) -> tuple[bytes, bytes]:
    """Cut at the last line's end that is not inside a quoted cell."""
    end = last = text.rfind(b"\n") + 1
    is_open = b'"' in text and (count(text, b'"') - text.count(b'"', end)) % 2
    for _ in range(MOST_CELL_LINES if is_open else 0):
        start = text.rfind(b"\n", 0, max(0, end - 1)) + 1
        if text.count(b'"', start, end) % 2:
            return text[:start], text[start:]
        end = start
    return text[:last], text[last:]


def without_blank_end(block: bytes) -> bytes:
    """Nor the run of empty rows that a spreadsheet leaves below a table, nor an old Ctrl-Z."""
    tail = block[-TAIL_BYTES:]
    kept = tail.rstrip(b" \n\x1a")
    padding = kept.find(b"\n", len(kept.rstrip(b" \n,;\t")))
    if padding >= 0 and kept.count(b"\n", padding) > 1:
        kept = kept[:padding]
    return block if kept + b"\n" == tail else block[: len(block) - len(tail)] + kept + b"\n"


def encoding_of(head: bytes, how: Reading) -> str:
    found = UnicodeDammit(head, user_encodings=["utf-8", how.encoding or "cp1252"])
    # The head ends at a byte of a line feed, which in UTF-16 is half a character.
    encoding = how.notation.encoding or found.detector.sniffed_encoding or found.original_encoding
    try:
        start = head[:4096].decode(encoding or "utf-8", "replace")
    except LookupError:
        raise AutoNNError(f"There is no encoding {encoding!r}.") from None
    if len(BINARY.findall(start)) > 1 + FEW * len(start):
        hint = " If it is UTF-16, give --encoding utf-16-le." * (not BINARY.search(start[::2]))
        raise AutoNNError(f"It is a binary file of an unknown format. {READABLE}{hint}")
    return encoding or "utf-8"
