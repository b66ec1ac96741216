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

    def __init__(self) -> None:
        self.cancelled = False
        self.stop_file = Path(tempfile.gettempdir()) / f"autonn-stop-{uuid.uuid4().hex}"
        """Appears on `cancel`, which is how trainings in other processes hear of it."""

    def cancel(self) -> None:
        self.cancelled = True
        with suppress(OSError):
            self.stop_file.touch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_file.unlink(missing_ok=True)
