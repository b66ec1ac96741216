"""The stages of a run, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autonn.assessment.curves import response_curves
from autonn.assessment.evidence.measuring import measure_evidence
from autonn.assessment.folds import OuterFold
from autonn.assessment.held_out import Scoring, score_folds
from autonn.execution.job import Round
from autonn.execution.scheduler import Reserve, Scheduler
from autonn.model.predictor import Predictor
from autonn.results.findings import Shortfall
from autonn.results.inputs import Evidence, ResponseCurve
from autonn.results.progress import Progress
from autonn.rounds import Pending, complete, together
from autonn.run.target import TargetRun
from autonn.strategies.refinement import Selection
from autonn.training.checking import checked
from autonn.training.finishing import train_front

AFTER_EXPLORING, AFTER_REFINING = 0.45, 0.25
"""The most of a time limit that each stage leaves for those after it."""
CONFIRMING_TASKS, TRIAL_TASKS, FINISHING_TASKS = 10, 4, 30
"""What the later stages take for each search, counted in the longest tasks so far."""


@dataclass(frozen=True)
class Finished:
    """What a time limit or the token cut from the last stage is missing."""

    front: list[Predictor]
    shortfall: Shortfall | None
    scoring: Scoring | None
    evidence: dict[str, Evidence]
    curves: list[ResponseCurve]


def run_stages(
    targets: Sequence[TargetRun],
    baselines: Sequence[str],
    scheduler: Scheduler,
    on_progress: Callable[[Progress], None],
) -> list[Finished]:
    """All searches advance by one round at a time. So when a limit cuts them they have done the
    same work, and the outer folds still score the procedure that gave the model."""
    searches = [search for target in targets for search in target.searches]

    def announce(stage: str | None = None) -> None:
        for target in targets:
            progress = target.main.progress(scheduler.clock.left)
            on_progress(replace(progress, stage=stage or progress.stage))

    # 1. Each strategy looks for inputs and an architecture.
    n_trials = targets[0].problem.spec.effort.trials
    n_later = CONFIRMING_TASKS + TRIAL_TASKS * n_trials + FINISHING_TASKS
    reserve = Reserve(AFTER_EXPLORING, n_later, len(searches))
    scheduler.while_time_allows(together(each.explore() for each in searches), reserve, announce)

    # 2. Its finalists are confirmed, and the winner is trimmed and tuned.
    reserve = Reserve(AFTER_REFINING, FINISHING_TASKS, len(searches))
    scheduler.while_time_allows(together(each.refine() for each in searches), reserve, announce)

    # 3. The models are trained, checked and assessed.
    announce("finish")
    return scheduler.to_its_end(together(finish(target, baselines) for target in targets))


def finish(target: TargetRun, baselines: Sequence[str]) -> Round[Finished]:
    problem, selection, folds = target.problem, target.main.selection, target.outer_folds()
    front = Pending(train_front(target.all_rows, selection))
    scoring = Pending(
        score_folds(folds if selection.inputs else constant(folds, selection), baselines)
    )
    evidence = Pending(measure_evidence(target.main.training, selection, folds))
    yield from complete(front, scoring, evidence)

    *smaller, model = front.result
    final = yield from checked(model, selection.pick, target.main.training, target.all_rows)

    columns = [problem.columns[i] for i in selection.inputs]
    curves = response_curves(final.model, columns, problem.objective.rule.positive)
    return Finished(
        [*smaller, final.model], final.shortfall, scoring.result, evidence.result, curves
    )


def constant(folds: Sequence[OuterFold], selection: Selection) -> list[OuterFold]:
    """A constant model is scored as what it is, whatever the outer searches found."""
    return [replace(f, selection=replace(f.selection, front=[selection.pick])) for f in folds]
