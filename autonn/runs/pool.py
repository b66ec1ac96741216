"""One pool of workers for all stacks, outer folds and targets, with the journal in front of it."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky.process_executor import BrokenProcessPool
from joblib.parallel import LokyBackend, get_active_backend

from autonn.errors import AutoNNError
from autonn.runs import worker
from autonn.runs.clock import Clock
from autonn.runs.cluster import Cluster
from autonn.runs.data import Data
from autonn.runs.job import Job, Pace
from autonn.runs.journal import Journal

DEATHS = 4
"""Workers may die this often in a row, with no task finished in between."""


@dataclass(frozen=True)
class Task:
    scope: str
    data: Data
    job: Job
    work: float
    spare: bool = False
    """Whether to leave it for last, as the least loss if time runs out."""

    @cached_property
    def key(self) -> str:
        return hashlib.sha1(f"{self.scope} {self.job!r}".encode()).hexdigest()[:20]


class Pool:
    """Workers start with the first task that the journal cannot answer, and end with the run."""

    def __init__(self, n_jobs: int | None, journal: Journal, clock: Clock) -> None:
        self.journal, self.clock = journal, clock
        self.backend, usual = get_active_backend()
        self.cluster = Cluster(self.backend) if hasattr(self.backend, "client") else None
        self.n_jobs = n_jobs or usual or 1
        self.n_workers = self.cluster.n_workers if self.cluster else effective_n_jobs(self.n_jobs)
        self.parallel: Parallel | None = None
        self.resources = ExitStack()
        self.n_rounds, self.longest, self.hurried, self.worked = 0, 0.0, False, False

    def open(self) -> Parallel:
        backend = self.cluster.backend if self.cluster else self.backend
        own = isinstance(backend, LokyBackend) and self.n_workers > 1
        if own:
            backend = LokyBackend(
                initializer=worker.start, initargs=(os.getpid(),), idle_worker_timeout=86400
            )
        parallel = Parallel(
            self.n_jobs,
            backend,
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch="all",
            max_nbytes="200K",
        )
        self.resources.enter_context(parallel)
        if own:
            self.resources.callback(backend.abort_everything, ensure_ready=False)
        return parallel

    def close(self) -> None:
        self.parallel = None
        self.resources.close()

    def ship(self, data: Data) -> Any:
        """Local workers need nothing: joblib maps large arrays into their memory, once."""
        return self.cluster.ship(data) if self.cluster else data

    def run(
        self, tasks: Sequence[Task], deadline: float | None, finishing: bool = False
    ) -> list[Any]:
        """An answer for each task, or None for one that `deadline` or an interrupt cut off.

        Essential tasks go first, and share the time that is left. When `finishing`, not even an
        interrupt stops them.
        """
        self.n_rounds += 1
        todo: dict[str, Task] = {}
        for task in sorted(
            tasks, key=lambda task: (not task.job.essential, task.spare, -task.work)
        ):
            todo.setdefault(task.key, task)
        answers = {key: self.journal.recall(key) for key in todo}
        todo = {key: task for key, task in todo.items() if answers[key] is None}
        self.worked, deaths = bool(todo), 0
        while todo:
            paces = self.paces(list(todo.values()), deadline, finishing)
            calls = [
                delayed(worker.perform)(key, task.job, self.ship(task.data), pace)
                for (key, task), pace in zip(todo.items(), paces, strict=True)
            ]
            self.parallel = self.parallel or self.open()
            try:
                for key, answer, seconds, hurried in self.parallel(calls):
                    answers[key], task, deaths = answer, todo.pop(key), 0
                    self.longest, self.hurried = max(self.longest, seconds), self.hurried or hurried
                    if answer is not None and not hurried:
                        self.journal.record(key, task.scope, self.n_rounds, seconds, answer)
            except BrokenProcessPool as error:
                self.close()
                if (deaths := deaths + 1) > DEATHS:
                    raise AutoNNError(
                        "Workers keep dying, most likely for lack of memory. Use fewer with --jobs."
                    ) from error
        return [answers[task.key] for task in tasks]

    def paces(self, tasks: Sequence[Task], deadline: float | None, finishing: bool) -> list[Pace]:
        stop_file, allowance = self.clock.stop_file, None
        if deadline is not None:
            n_turns = -(-sum(task.job.essential for task in tasks) // self.n_workers)
            allowance = max(0.5, deadline - time.time()) / max(1, n_turns)
        essential = Pace(None, None if finishing else stop_file, allowance)
        spare = Pace(deadline, stop_file)
        return [replace(essential if task.job.essential else spare) for task in tasks]
