"""How a caller stops a run."""

import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Self


class CancelToken:
    """`cancel` ends the search, from any thread. The best model so far is then finished.

    Use it in a `with` block, which removes its file.
    """

    def __init__(self, stop_file: Path | None = None) -> None:
        self.was_called = False
        temporary = Path(tempfile.gettempdir()) / f"autonn-stop-{uuid.uuid4().hex}"
        self.stop_file = stop_file.absolute() if stop_file else temporary
        """Appears on `cancel`, so other processes hear of it. One of them may make it, too."""

    @property
    def cancelled(self) -> bool:
        return self.was_called or self.stop_file.exists()

    def cancel(self) -> None:
        self.was_called = True
        with suppress(OSError):
            self.stop_file.touch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.stop_file.unlink()
