"""Takes all studies through their stages side by side, within the time that there is."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from autonn.runs.clock import Clock
from autonn.runs.journal import Journal
from autonn.runs.pool import Pool
from autonn.runs.scope import Round
from autonn.runs.study import Outcome, Study
from autonn.strategies.rounds import together


@dataclass(frozen=True)
class Progress:
    """Where one target's search stands. `loss` is the search's own, and no honest score."""

    target: str
    stage: str
    generation: int
    evaluations: int
    loss: float | None
    inputs: Sequence[str]
    seconds_left: float | None


class Runner:
    """Every search advances by one round at a time, so when a limit cuts them all have done the
    same work, and the outer folds still score the procedure that gave the model."""

    def __init__(
        self,
        studies: Sequence[Study],
        n_jobs: int | None,
        journal: Journal,
        clock: Clock,
        watcher: Callable[[Progress], None],
    ) -> None:
        self.studies, self.journal, self.clock, self.watcher = studies, journal, clock, watcher
        self.scopes = [scope for study in studies for scope in study.searches]
        self.pool = Pool(n_jobs, journal, clock)
        self.cut: str | None = None

    def run(self, rivals: Sequence[str]) -> list[Outcome]:
        n_trials = self.studies[0].problem.brief.effort.trials
        with closing(self.pool):
            self.drive(together(scope.explore() for scope in self.scopes), 0.45, 40 + 4 * n_trials)
            self.drive(together(scope.refine() for scope in self.scopes), 0.25, 30)
            self.announce("finish")
            outcomes = self.finish(together(study.finish(rivals) for study in self.studies))
        for outcome in outcomes if self.cut else ():
            outcome.findings.facts["stopped_by"] = self.cut
        return outcomes

    def drive(self, plan: Round[Any], share: float, n_tasks_after: int) -> None:
        """Until it ends, or until the time left is what about `n_tasks_after` more tasks need."""
        tasks = next(plan, None)
        while tasks is not None:
            needed = (
                self.pool.longest * n_tasks_after * max(1, len(self.scopes) / self.pool.n_workers)
            )
            answers = self.pool.run(tasks, self.clock.deadline(share, needed))
            if any(answer is None for answer in answers):
                return self.note_cut()
            try:
                tasks = plan.send(answers)
            except StopIteration:
                tasks = None
            self.announce()

    def finish(self, plan: Round[list[Outcome]]) -> list[Outcome]:
        answers = self.pool.run(next(plan), self.clock.deadline(0.07, 1), finishing=True)
        if self.pool.hurried or any(answer is None for answer in answers):
            self.note_cut()
        try:
            plan.send(answers)
        except StopIteration as end:
            return end.value
        raise AssertionError("finishing takes one round")

    def note_cut(self) -> None:
        self.cut = "interrupt" if self.clock.interrupted else "time_limit"
        self.journal.write("cut", by=self.cut, round=self.pool.n_rounds)

    def announce(self, stage: str | None = None) -> None:
        if not self.pool.worked and not stage:
            return
        for study in self.studies:
            lead, columns = study.lead, study.problem.columns
            best = lead.stage.best()
            progress = Progress(
                target=study.problem.target.name,
                stage=stage or lead.stage.stage,
                generation=lead.strategy.generation,
                evaluations=len(lead.history),
                loss=best.result.loss if best else None,
                seconds_left=self.clock.left,
                inputs=[columns[i].name for i in best.genome.inputs] if best else [],
            )
            self.journal.write("progress", **asdict(progress))
            self.watcher(progress)
