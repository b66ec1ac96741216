"""What runs in a worker process."""

import os
import signal
import threading
import time
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from autonn.runs.data import Data
from autonn.runs.job import Abandoned, Job, Pace


def start(parent: int) -> None:
    """Leave the terminal's signals to the parent, and die with it."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    # On Windows a launcher may stand between the two, and a parent's id outlives it anyway.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def itself(data: Data) -> Data:
    return data


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def perform(key: str, job: Job, data: Data, pace: Pace) -> tuple[str, Any, float, bool]:
    """The task's key, its answer or None, its seconds, and whether it was hurried."""
    started = time.perf_counter()
    try:
        pace(0)
        with thread_pools().limit(limits=1):
            answer = job.run(data, pace)
    except Abandoned:
        answer = None
    return key, answer, time.perf_counter() - started, pace.hurried
