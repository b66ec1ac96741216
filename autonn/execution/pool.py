"""One pool of workers for all stacks, outer folds and targets, with the journal in front of it."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky.process_executor import BrokenProcessPool
from joblib.parallel import LokyBackend, MultiprocessingBackend, get_active_backend

from autonn.errors import AutoNNError
from autonn.execution import worker
from autonn.execution.backend import OwnWorkers
from autonn.execution.cancel import CancelToken
from autonn.execution.cluster import Cluster
from autonn.execution.job import Pace, Priority, Task
from autonn.execution.journal import FinishedTask, Journal

DEATHS = 4
"""Workers may die this often in a row, with no task finished in between."""
LEAST_ALLOWANCE = 0.5
"""Seconds that the tasks which must finish get, even when the time is up."""


class Pool:
    """Workers start with the first task that the journal cannot answer, and end with the run.

    version : of the algorithm; the journal never answers a task of another version
    longest : the seconds of the longest task so far
    worked  : whether the last round had any task that the journal could not answer
    """

    def __init__(
        self, n_jobs: int | None, journal: Journal, cancel: CancelToken, version: int
    ) -> None:
        self.journal, self.cancel, self.version = journal, cancel, version
        self.backend, usual = get_active_backend()
        self.cluster = Cluster(self.backend) if hasattr(self.backend, "client") else None
        self.n_jobs = n_jobs or usual or 1
        self.n_workers = self.cluster.n_workers if self.cluster else effective_n_jobs(self.n_jobs)
        self.parallel: Parallel | None = None
        self.resources = ExitStack()
        self.n_rounds, self.longest, self.hurried, self.worked = 0, 0.0, False, False

    def key(self, task: Task) -> str:
        identity = f"{self.version} {task.data_name} {task.job!r}"
        return hashlib.sha1(identity.encode()).hexdigest()[:20]

    def open(self, first: Task) -> Parallel:
        backend = self.cluster.backend if self.cluster else self.backend
        if isinstance(backend, LokyBackend | MultiprocessingBackend):
            module = type(first.job).__module__
            backend = OwnWorkers(self.n_workers, module) if self.n_workers > 1 else "sequential"
        parallel = Parallel(
            self.n_jobs, backend, return_as="generator_unordered", batch_size=1, pre_dispatch="all"
        )
        return self.resources.enter_context(parallel)

    def close(self) -> None:
        self.parallel = None
        self.resources.close()

    def ship(self, data: object) -> Any:
        """Local workers need nothing: joblib maps large arrays into their memory, once."""
        return self.cluster.ship(data) if self.cluster else data

    def run(
        self, tasks: Sequence[Task], deadline: float | None, finishing: bool = False
    ) -> list[Any]:
        """An answer for each task, or None for one that `deadline` or the token cut off.

        Tasks that must finish go first, and share the time that is left. When `finishing`, not
        even the token stops them.
        """
        self.n_rounds += 1
        keys, todo = [self.key(task) for task in tasks], dict[str, Task]()
        for i in sorted(range(len(tasks)), key=lambda i: (tasks[i].priority, -tasks[i].work)):
            todo.setdefault(keys[i], tasks[i])
        answers = {
            key: self.journal.recall(key, task.job.answer_type) for key, task in todo.items()
        }
        todo = {key: task for key, task in todo.items() if answers[key] is None}
        self.worked, deaths = bool(todo), 0
        while todo:
            try:
                for done in self.dispatch(todo, deadline, finishing):
                    answers[done.key], deaths = done.answer, 0
                    self.record(todo.pop(done.key), done)
            except BrokenProcessPool as error:
                self.close()
                if (deaths := deaths + 1) > DEATHS:
                    raise AutoNNError(
                        "Workers keep dying, most likely for lack of memory. Use fewer with --jobs."
                    ) from error
        return [answers[key] for key in keys]

    def dispatch(
        self, todo: dict[str, Task], deadline: float | None, finishing: bool
    ) -> Iterator[worker.Done]:
        stop_file, allowance = str(self.cancel.stop_file), None
        if deadline is not None:
            n_needed = sum(task.priority == Priority.MUST_FINISH for task in todo.values())
            n_turns = max(1, math.ceil(n_needed / self.n_workers))
            allowance = max(LEAST_ALLOWANCE, deadline - time.time()) / n_turns

        def pace(task: Task) -> Pace:
            if task.priority == Priority.MUST_FINISH:
                return Pace(None, None if finishing else stop_file, allowance)
            return Pace(deadline, stop_file)

        here = {key: task for key, task in todo.items() if task.at_home and self.n_workers > 1}
        calls = [
            delayed(worker.perform)(key, task.job, self.ship(task.data), pace(task))
            for key, task in todo.items()
            if key not in here
        ]
        self.parallel = self.parallel or self.open(next(iter(todo.values())))
        # threadpoolctl lets only the thread that set a limit lift it, so this one outlasts tasks.
        with worker.ONE_THREAD.held():
            elsewhere = self.parallel(calls)
            for key, task in here.items():
                yield worker.perform(key, task.job, task.data, pace(task))
            yield from elsewhere

    def record(self, task: Task, done: worker.Done) -> None:
        """A hurried answer depends on the clock, so it is not kept."""
        self.longest = max(self.longest, done.seconds)
        self.hurried |= done.hurried
        if done.answer is not None and not done.hurried:
            seconds = round(done.seconds, 4)
            self.journal.record(
                FinishedTask(done.key, task.data_name, self.n_rounds, seconds, done.answer)
            )
