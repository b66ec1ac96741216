"""A piece of work for a worker, and how the clock reaches into it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

Data = TypeVar("Data")
Answer = TypeVar("Answer", covariant=True)
T = TypeVar("T")
SETTING_UP = 0.2
"""The share of a hurried job's allowance that goes by before its first step."""


class Abandoned(Exception):
    """The clock or the user stopped a job."""


@dataclass
class Pace:
    """A job that can be spared is abandoned at `deadline`, or once `stop_file` exists.

    One that must finish is hurried instead: its schedule is squeezed into `allowance` seconds.
    The file is named by text, since a Windows path cannot be unpickled on a Linux worker.
    """

    deadline: float | None = None
    stop_file: str | None = None
    allowance: float | None = None
    started: float = 0.0
    hurried: bool = False

    def __call__(self, progress: float) -> float:
        now = time.time()
        stopped = self.stop_file and Path(self.stop_file).exists()
        if stopped or (self.deadline and now > self.deadline):
            raise Abandoned
        if self.allowance is None:
            return progress
        self.started = self.started or now
        due = ((now - self.started) / self.allowance - SETTING_UP) / (1 - SETTING_UP)
        self.hurried |= due > progress
        return max(due, progress)


class Job(ABC, Generic[Data, Answer]):
    """Its `repr` is its identity: the same `repr` on the same data gives the same answer."""

    answer_type: ClassVar[Any]
    """The record that `run` returns, by which an answer is read back from the journal."""

    @abstractmethod
    def run(self, data: Data, pace: Pace) -> Answer: ...


class Priority(IntEnum):
    """What becomes of a task when time runs short. The lower go first."""

    MUST_FINISH = 0
    """Hurried, and not dropped."""
    NORMAL = 1
    LAST = 2
    """The least loss if it is dropped."""


@dataclass(frozen=True)
class Task:
    """data_name : tells this data from any other of the run
    work      : estimated nanoseconds
    at_home   : whether the main process does it, beside the workers
    """

    job: Job[Any, Any]
    data: object
    data_name: str
    work: float
    priority: Priority = Priority.NORMAL
    at_home: bool = False


Round = Generator[list[Task], list[Any], T]
"""Work that yields tasks and is sent their answers, None for any that was cut off."""
