"""What runs in a worker process."""

import os
import signal
import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from autonn.execution.job import Abandoned, Job, Pace

WATCH_SECONDS = 0.25
"""How often a worker looks whether its parent still lives."""


def start(parent: int) -> None:
    """Leave the terminal's signals to the parent, and die with it."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    # On Windows a launcher may stand between the two, and a parent's id outlives it anyway.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def itself(data: object) -> object:
    return data


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@dataclass(frozen=True)
class Done:
    """`answer` is None if the job was abandoned."""

    key: str
    answer: object
    seconds: float
    hurried: bool


def perform(key: str, job: Job[Any, Any], data: object, pace: Pace) -> Done:
    started = time.perf_counter()
    try:
        pace(0)
        with thread_pools().limit(limits=1):
            answer = job.run(data, pace)
    except Abandoned:
        answer = None
    return Done(key, answer, time.perf_counter() - started, pace.hurried)
