"""The journal: an append-only record of a run, from which it can be replayed.

One JSON object a line. The first states the settings and the data; the rest are finished tasks,
progress and the end. A task's arrays lie beside it, in a file of their own.
"""

import json
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Literal, TypeVar

import numpy as np
from filelock import FileLock, Timeout

from autonn.errors import AutoNNError
from autonn.storage.files import writing
from autonn.storage.formats import check_format
from autonn.storage.records import Json, pack, structured, unpack
from autonn.storage.run_folder import RunFolder

T = TypeVar("T")
Kind = Literal["start", "task", "progress", "cut", "end"]
FORMAT = 5
LOCK_SECONDS = 0.3
"""Long enough to outwait `autonn status`, which takes the lock for a moment."""
PROBING = threading.Lock()
"""Two threads that looked at once would each take the other for a run."""


@dataclass(frozen=True)
class FinishedTask:
    key: str
    data: str
    round: int
    seconds: float
    answer: object


@dataclass(frozen=True)
class Line:
    """`key` is a task's."""

    kind: Kind
    key: str | None
    text: bytes

    def fields(self) -> Json:
        return unpack(self.text, {})


def lines_of(folder: RunFolder) -> Iterator[Line]:
    """Each whole record. A last line without an end is what a crash leaves."""
    path = folder.journal
    if not path.is_file():
        raise AutoNNError(f"{folder} holds no run. Start one with `autonn search`.")
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            try:
                record = json.loads(text)
                intact = record["kind"] != "task" or {"key", "answer"} <= record.keys()
                if number == 1 or record["kind"] == "start":
                    check_format(path, record["format"], record["autonn"], FORMAT)
            except AutoNNError:
                raise
            except (ValueError, KeyError, TypeError):
                intact = False
            if intact and text.endswith(b"\n"):
                yield Line(record["kind"], record.get("key"), text)
            elif file.read(1):
                raise AutoNNError(
                    f"Line {number} of {str(path)!r} is damaged. Restore the file from a copy, or "
                    f"keep only the lines above it, and the run will repeat the rest."
                )


def is_live(folder: RunFolder) -> bool:
    """The lock is the operating system's, so it goes when its process does."""
    if not folder.lock.exists():
        return False
    try:
        with PROBING, FileLock(folder.lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that is only readable
        return False


class Journal:
    """Without a folder it records nothing. `start` is the last start of an earlier run."""

    def __init__(self, folder: RunFolder | None = None) -> None:
        self.folder = folder
        self.start: Line | None = None
        self.tasks: dict[str, list[bytes]] = {}
        """The lines of each key. Two strategies side by side may have asked for the same task."""
        self.file: IO[bytes] | None = None
        self.n_intact_bytes = 0

    @contextmanager
    def locked(self) -> Iterator["Journal"]:
        if self.folder is None:
            yield self
            return
        lock = FileLock(self.folder.lock, timeout=LOCK_SECONDS)
        with writing(self.folder.path):
            self.folder.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise AutoNNError(
                    f"A run is going on in {self.folder}. Watch it with `autonn status`, "
                    "or use another folder."
                ) from None
            self.folder.stop.unlink(missing_ok=True)  # left by a run that was killed
        try:
            if self.folder.journal.exists():
                self.read(self.folder)
            yield self
        finally:
            if self.file:
                self.file.close()
            lock.release()

    def read(self, folder: RunFolder) -> None:
        for line in lines_of(folder):
            self.n_intact_bytes += len(line.text)
            if line.kind == "start":
                self.start = line
            elif line.key:
                self.tasks.setdefault(line.key, []).append(line.text)

    def write(self, kind: Kind, record: object, key: str = "") -> None:
        """A line with the record's fields. Any arrays go into the file of the task `key`."""
        if self.folder is None:
            return
        text, arrays = pack({"kind": kind, "time": round(time.time(), 3)} | vars(record))
        with writing(self.folder.journal):
            if arrays:
                self.folder.arrays(key).parent.mkdir(exist_ok=True)
                np.savez(self.folder.arrays(key), **arrays)  # type: ignore[arg-type]
            if self.file is None:
                self.file = self.folder.journal.open("ab", buffering=0)
                self.file.truncate(self.n_intact_bytes)
            rest = f"{text}\n".encode()
            while rest:
                rest = rest[self.file.write(rest) :]

    def record(self, task: FinishedTask) -> None:
        self.write("task", task, task.key)

    def recall(self, key: str, answer_type: type[T]) -> T | None:
        """A task's recorded answer, or None if it has to be done (again)."""
        if not self.tasks.get(key) or self.folder is None:
            return None
        text = self.tasks[key].pop()
        if b'"$array"' not in text:
            return structured(unpack(text, {})["answer"], answer_type)
        try:
            with self.folder.arrays(key).open("rb") as file, np.load(file) as arrays:
                return structured(unpack(text, arrays)["answer"], answer_type)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None
