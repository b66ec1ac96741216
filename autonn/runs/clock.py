"""The only two things that cut a run short: its time limit, and a signal."""

import signal
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class Clock:
    def __init__(self, limit: float | None, started: float | None = None) -> None:
        self.limit, self.started = limit, started or time.time()
        self.interrupted = False
        self.stop_file = Path(tempfile.gettempdir()) / f"autonn-stop-{uuid.uuid4().hex}"
        """Appears on an interrupt, which is how trainings in other processes hear of it."""

    @property
    def left(self) -> float | None:
        return None if self.limit is None else max(0, self.started + self.limit - time.time())

    def deadline(self, share: float, needed: float = float("inf")) -> float | None:
        """The moment that leaves `needed` seconds for the rest, but at most `share` of all."""
        if self.limit is None:
            return None
        return (
            self.started
            + self.limit
            - min(share * self.limit, max(needed, share * self.limit / 10))
        )

    def interrupt(self, *_: object) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True
        with suppress(OSError):
            self.stop_file.touch()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """The first Ctrl-C or SIGTERM ends the search and finishes the model. A second leaves."""
        main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
        before = {number: signal.signal(number, self.interrupt) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)
            self.stop_file.unlink(missing_ok=True)
