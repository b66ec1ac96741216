"""The bytes of a table: a file, or what an archive holds."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autonn.tables.reading.limits import check_bytes

START_BYTES = 2**17
"""What tells a format. It is enough for the comments with which an ARFF file opens."""
BLOCK_BYTES = 2**24
"""Read at once. It takes a fraction of a second, and shows how large the whole will be."""


@dataclass(frozen=True)
class Source:
    """size : of the stream in bytes; for an archive a projection, which improves as it is read
    path : None for what an archive holds
    """

    stream: io.BufferedReader
    size: Callable[[], float]
    path: Path | None = None

    @classmethod
    def of(cls, stream: Any, size: Callable[[], float], path: Path | None = None) -> "Source":
        return cls(io.BufferedReader(stream, START_BYTES), size, path)

    def start(self, n_bytes: int = START_BYTES) -> bytes:
        return self.stream.peek(n_bytes)[:n_bytes]

    def whole(self) -> str | io.BytesIO:
        """For a library that jumps about in a file."""
        if self.path:
            return str(self.path)
        unpacked = io.BytesIO()
        while unpacked.write(self.stream.read(BLOCK_BYTES)):
            check_bytes(self.size())
        unpacked.seek(0)
        return unpacked
