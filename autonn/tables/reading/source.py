"""The bytes of a table: a file, or what an archive holds."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from autonn.tables.reading.limits import check_bytes

BLOCK_BYTES = 2**25
"""Read at once. It takes a fraction of a second, and shows how large the whole will be."""


@dataclass(frozen=True)
class Source:
    """size : of the stream in bytes; for an archive a projection, which improves as it is read
    path : None for what an archive holds
    """

    stream: IO[bytes]
    size: Callable[[], float]
    path: Path | None = None

    def start(self, n_bytes: int) -> bytes:
        head = self.stream.read(n_bytes)
        self.stream.seek(0)
        return head

    def whole(self) -> str | io.BytesIO:
        """For a library that jumps about in a file."""
        if self.path:
            return str(self.path)
        unpacked = io.BytesIO()
        while unpacked.write(self.stream.read(BLOCK_BYTES)):
            check_bytes(self.size())
        unpacked.seek(0)
        return unpacked
