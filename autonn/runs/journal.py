"""The journal: an append-only record of a run, from which it can be replayed.

One JSON object a line. The first states the settings and the data; the rest are finished tasks,
progress and the end. A task's arrays lie beside it, in `arrays/KEY.npz`.
"""

import json
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from filelock import FileLock, Timeout

from autonn.errors import AutoNNError
from autonn.model.archive import check_format
from autonn.model.files import writing
from autonn.model.trees import pack, unpack

FORMAT = 1
FILE_NAME, LOCK_NAME = "journal.jsonl", ".lock"


def lines_of(folder: Path) -> Iterator[tuple[dict[str, Any], bytes]]:
    """Each whole record, with its line. A last line without an end is what a crash leaves."""
    path = folder / FILE_NAME
    if not path.is_file():
        raise AutoNNError(f"{str(folder)!r} holds no run. Start one with `autonn search`.")
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line)
                intact = record["kind"] != "task" or {"key", "answer"} <= record.keys()
                if number == 1:
                    check_format(record, path, FORMAT)
            except AutoNNError:
                raise
            except (ValueError, KeyError, TypeError):
                intact = False
            if intact and line.endswith(b"\n"):
                yield record, line
            elif file.read(1):
                raise AutoNNError(
                    f"Line {number} of {str(path)!r} is damaged. Restore the file from a copy, or "
                    f"keep only the lines above it, and the run will repeat the rest."
                )


def is_live(folder: Path) -> bool:
    """The lock is the operating system's, so it goes when its process does."""
    if not (folder / LOCK_NAME).exists():
        return False
    try:
        with FileLock(folder / LOCK_NAME, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that is only readable
        return False


class Journal:
    """Without a folder it records nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.start: dict[str, Any] | None = None
        self.tasks: dict[str, bytes] = {}
        self.file: IO[bytes] | None = None
        self.n_intact_bytes = 0

    @contextmanager
    def locked(self) -> Iterator["Journal"]:
        if self.folder is None:
            yield self
            return
        lock = FileLock(self.folder / LOCK_NAME, timeout=0.3)
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise AutoNNError(
                    f"A run is going on in {str(self.folder)!r}. Watch it with `autonn status`, "
                    "or use another folder."
                ) from None
        try:
            if (self.folder / FILE_NAME).exists():
                self.read(self.folder)
            yield self
        finally:
            if self.file:
                self.file.close()
            lock.release()

    def read(self, folder: Path) -> None:
        for record, line in lines_of(folder):
            self.n_intact_bytes += len(line)
            if record["kind"] == "start":
                self.start = record
            elif record["kind"] == "task":
                self.tasks[record["key"]] = line

    def write(self, kind: str, **fields: Any) -> None:
        if self.folder is None:
            return
        text, arrays = pack({"kind": kind, "time": round(time.time(), 3)} | fields)
        with writing(self.folder / FILE_NAME):
            if arrays:
                (self.folder / "arrays").mkdir(exist_ok=True)
                np.savez(self.folder / "arrays" / f"{fields['key']}.npz", **arrays)  # type: ignore[arg-type]
            if self.file is None:
                self.file = (self.folder / FILE_NAME).open("ab", buffering=0)
                self.file.truncate(self.n_intact_bytes)
            rest = f"{text}\n".encode()
            while rest:
                rest = rest[self.file.write(rest) :]

    def record(self, key: str, scope: str, round_: int, seconds: float, answer: Any) -> None:
        self.write(
            "task", key=key, scope=scope, round=round_, seconds=round(seconds, 4), answer=answer
        )

    def recall(self, key: str) -> Any:
        """A task's recorded answer, or None if it has to be done (again)."""
        line = self.tasks.pop(key, None)
        if line is None or self.folder is None:
            return None
        if b'"$array"' not in line:
            return unpack(line, {})["answer"]
        try:
            with (
                (self.folder / "arrays" / f"{key}.npz").open("rb") as file,
                np.load(file) as arrays,
            ):
                return unpack(line, arrays)["answer"]
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None
