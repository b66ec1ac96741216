"""A piece of work for a worker, and how the clock reaches into it."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autonn.runs.data import Data


class Abandoned(Exception):
    """The clock or the user stopped a job."""


@dataclass
class Pace:
    """A job that can be spared is abandoned at `deadline`, or once `stop_file` exists.

    An essential job is hurried instead: its schedule is squeezed into `allowance` seconds.
    """

    deadline: float | None = None
    stop_file: Path | None = None
    allowance: float | None = None
    started: float = 0.0
    hurried: bool = False

    def __call__(self, progress: float) -> float:
        now = time.time()
        if (self.deadline and now > self.deadline) or (self.stop_file and self.stop_file.exists()):
            raise Abandoned
        if self.allowance is None:
            return progress
        self.started = self.started or now
        # The first fifth of the allowance is for setting up.
        due = ((now - self.started) / self.allowance - 0.2) / 0.8
        self.hurried |= due > progress
        return max(due, progress)


class Job(ABC):
    """Its `repr` is its identity: the same `repr` on the same data gives the same answer."""

    essential = False

    @abstractmethod
    def run(self, data: Data, pace: Pace) -> Any:
        """The answer, as dicts, lists, numbers and arrays."""
