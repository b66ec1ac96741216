"""What runs in a worker process."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from threadpoolctl import ThreadpoolController

from autonn.execution.job import Abandoned, Job, Pace


def start(parent: Connection, module: str) -> None:
    """Leave the terminal's signals to the parent, and die with it.

    parent : a pipe to which nothing is written. It ends when the parent does, on any system.
    module : of the first job. A worker that has no task yet imports it beside those that have.
    """
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    import_module(module)


def itself(data: object) -> object:
    return data


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class OneThread:
    """BLAS has one limit for the whole process. It is 1 for as long as any thread has a task."""

    def __init__(self) -> None:
        self.lock, self.n_tasks, self.limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.lock:
            if not self.n_tasks:
                self.limit.enter_context(thread_pools().limit(limits=1))
            self.n_tasks += 1
        try:
            yield
        finally:
            with self.lock:
                self.n_tasks -= 1
                if not self.n_tasks:
                    self.limit.close()


ONE_THREAD = OneThread()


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
        with ONE_THREAD.held():
            answer = job.run(data, pace)
    except Abandoned:
        answer = None
    return Done(key, answer, time.perf_counter() - started, pace.hurried)
