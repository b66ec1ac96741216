"""Starts a command as a process of its own, which outlives the app."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from autonn.errors import AutoNNError
from autonn.execution.journal import is_live
from autonn.storage.files import writing
from autonn.storage.run_folder import RunFolder

DETACHED = sum(getattr(subprocess, n, 0) for n in ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW"))
"""On Windows, what a new session is elsewhere."""

POLL_SECONDS = 0.05
LEAD = "autonn: "


def launch(arguments: Sequence[str], folder: RunFolder) -> None:
    """Returns once the run has begun, and raises the command's own message if it refuses."""
    before = last_written(folder)
    with writing(folder.log), folder.log.open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "autonn", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
            creationflags=DETACHED,
        )
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    while waiter.is_alive() and not (last_written(folder) != before and is_live(folder)):
        waiter.join(POLL_SECONDS)
    if process.returncode and last_written(folder) == before:
        raise AutoNNError(complaint(folder) or "The search ended before it had begun.")


def last_written(folder: RunFolder) -> int | None:
    with suppress(OSError):
        if (written := folder.journal.stat()).st_size:
            return written.st_mtime_ns
    return None


def complaint(folder: RunFolder) -> str:
    """Why the last process of a run failed, if it said so."""
    with suppress(OSError):
        log = folder.log.read_text("utf-8", "replace").strip()
        last = log.rpartition("\n")[2]
        if last.startswith(LEAD) or "Traceback" in log:
            return last.removeprefix(LEAD)
    return ""
