"""The app's files. A name from a request is only ever looked up among those that are there."""

import hashlib
import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import IO

from flask import abort, current_app

from autonn.storage.files import replacing, writing
from autonn.storage.run_folder import RunFolder

TABLES = "_tables"
KEY_LETTERS, NAME_LETTERS = 10, 60
"""Of the hash that tells two tables apart; and of a name, which then fits any file system."""


@dataclass(frozen=True)
class StoredTable:
    """A copy of a file that was opened. It stays, since resuming a run reads it again."""

    path: Path

    @property
    def key(self) -> str:
        return self.path.parent.name

    @property
    def form(self) -> Path:
        """What was last entered for it."""
        return self.path.parent / ".form.json"


@dataclass(frozen=True)
class Workspace:
    """scratch : for files that last only as long as the app"""

    root: Path
    scratch: Path

    def inside(self, pattern: str) -> list[Path]:
        """The newest first, and no link that leads out."""
        root = self.root.resolve()
        found = (path for path in self.root.glob(pattern) if path.resolve().is_relative_to(root))
        return sorted(filter(Path.is_file, found), key=lambda path: -path.stat().st_mtime)

    def tables(self) -> dict[str, StoredTable]:
        return {path.parent.name: StoredTable(path) for path in self.inside(f"{TABLES}/*/[!.]*")}

    def table(self, key: str) -> StoredTable:
        return self.tables().get(key) or abort(404, "There is no such table.")

    def runs(self) -> dict[str, RunFolder]:
        journals = self.inside(f"*/{RunFolder(Path()).journal}")
        return {path.parent.name: RunFolder(path.parent) for path in journals}

    def run(self, name: str) -> RunFolder:
        return self.runs().get(name) or abort(404, "There is no such run.")

    def store(self, name: str, content: IO[bytes]) -> StoredTable:
        name = safe_name(name)
        digest = hashlib.file_digest(content, lambda: hashlib.sha1(name.encode()))  # type: ignore[call-overload]
        path = self.root / TABLES / digest.hexdigest()[:KEY_LETTERS] / name
        content.seek(0)
        with replacing(path) as draft, draft.open("wb") as file:
            shutil.copyfileobj(content, file)
        return StoredTable(path)

    def next_run(self, table: StoredTable) -> RunFolder:
        stem = table.path.name.partition(".")[0]
        paths = (self.root / f"{stem}-{number}" for number in count(1))
        return RunFolder(next(path for path in paths if not path.exists()))

    def new_run(self, table: StoredTable) -> RunFolder:
        """Its folder is made, so that no other can take the name."""
        while True:
            folder = self.next_run(table)
            with writing(folder.path), suppress(FileExistsError):
                folder.path.mkdir()
                return folder

    def temporary(self, name: str) -> Path:
        return Path(mkdtemp(dir=self.scratch)) / safe_name(name)


def workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def safe_name(name: str) -> str:
    """Letters of any script stay, and so does the ending."""
    last = re.split(r"[/\\]", name)[-1][-NAME_LETTERS:]
    return re.sub(r"[^\w.-]+", "-", last).strip(".-") or "table"


def remembered(path: Path) -> dict[str, str]:
    """What is kept so is a convenience, and is done without if it cannot be read."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return {}


def remember(path: Path, values: dict[str, str]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(values))
