"""Takes plans through their rounds on the pool, within the time that there is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from autonn.execution.clock import Clock
from autonn.execution.job import Round
from autonn.execution.pool import Pool

T = TypeVar("T")
WRITING_SHARE, WRITING_SECONDS = 0.2, 1.3
"""What the last tasks leave of a time limit for writing and exiting: the less of the two."""


@dataclass(frozen=True)
class Reserve:
    """What a stage leaves for those after it: the time of `n_tasks` tasks for each of `n_plans`
    plans, but at most `share` of the time limit."""

    share: float
    n_tasks: int
    n_plans: int


@dataclass(frozen=True)
class Cut:
    """What cut a run short, and in which round."""

    by: Literal["time_limit", "interrupt"]
    round: int


class Scheduler:
    def __init__(self, pool: Pool, clock: Clock) -> None:
        self.pool, self.clock = pool, clock
        self.cut: Cut | None = None

    def while_time_allows(
        self, plan: Round[Any], reserve: Reserve, after_round: Callable[[], None]
    ) -> None:
        """A round that is cut off ends the plan, which hears nothing of it."""
        pool, tasks = self.pool, next(plan, None)
        while tasks is not None:
            needed = pool.longest * reserve.n_tasks * max(1, reserve.n_plans / pool.n_workers)
            answers = pool.run(tasks, self.clock.deadline(reserve.share, needed))
            if any(answer is None for answer in answers):
                return self.note_cut()
            try:
                tasks = plan.send(answers)
            except StopIteration:
                tasks = None
            if pool.worked:
                after_round()

    def to_its_end(self, plan: Round[T]) -> T:
        """The plan is sent None for each task that was cut off, and has to do without."""
        deadline, answers = self.clock.deadline(WRITING_SHARE, WRITING_SECONDS), None
        while True:
            try:
                tasks = plan.send(answers)  # type: ignore[arg-type]
            except StopIteration as end:
                return end.value
            answers = self.pool.run(tasks, deadline, finishing=True)
            if self.pool.hurried or any(answer is None for answer in answers):
                self.note_cut()

    def note_cut(self) -> None:
        pool = self.pool
        self.cut = Cut("interrupt" if pool.cancel.cancelled else "time_limit", pool.n_rounds)
        pool.journal.write("cut", self.cut)
