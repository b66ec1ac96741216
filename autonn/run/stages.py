"""The stages of a run, in order."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autonn.assessment.coefficients import coefficients_of
from autonn.assessment.curves import Dependence
from autonn.assessment.describing import declared_orders, points_of, profiles_of
from autonn.assessment.evidence.measuring import measure_evidence
from autonn.assessment.folds import OuterFold
from autonn.assessment.held_out import Scoring, score_picks
from autonn.assessment.points import held_out_by_option, score_others
from autonn.errors import AutoNNError
from autonn.execution.job import Round
from autonn.execution.scheduler import Reserve, Scheduler
from autonn.results.findings import Shortfall
from autonn.results.fronts import Fronts, Point
from autonn.results.inputs import Evidence, ResponseCurve
from autonn.results.progress import Progress
from autonn.results.review import Coefficients, JointEffect, Profile
from autonn.rounds import Pending, complete, together
from autonn.run.target import Search, TargetRun
from autonn.strategies.selection import Option, Selection
from autonn.strategies.spec import SearchSpec
from autonn.training.checking import train_checked
from autonn.training.finishing import train_options

AFTER_EXPLORING, AFTER_REFINING, AFTER_EVOLVING, AFTER_PICKING = 0.65, 0.55, 0.3, 0.22
"""The most of a time limit that each stage leaves for those after it."""
CONFIRMING_TASKS, TRIAL_TASKS, EVOLVING_TASKS, PICKING_TASKS, FINISHING_TASKS = 10, 4, 30, 6, 30
"""What the later stages take for each search, counted in the longest tasks so far."""


@dataclass(frozen=True)
class Finished:
    """What a time limit or the token cut from the last stage is missing."""

    fronts: Fronts
    shortfall: Shortfall | None
    scoring: Scoring | None
    evidence: dict[str, Evidence]
    curves: list[ResponseCurve]
    joint: JointEffect | None
    coefficients: Coefficients | None
    profiles: dict[str, Profile]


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

    def advance(stage: Callable[[Search], Round[None]], share: float, n_later: int) -> None:
        reserve = Reserve(share, n_later, len(searches))
        scheduler.while_time_allows(together(map(stage, searches)), reserve, announce)

    after_evolving = PICKING_TASKS + FINISHING_TASKS
    after_refining = EVOLVING_TASKS + after_evolving
    refining = CONFIRMING_TASKS + TRIAL_TASKS * targets[0].problem.spec.effort.trials

    # 1. Each strategy looks for inputs and an architecture.
    advance(Search.explore, AFTER_EXPLORING, refining + after_refining)
    # 2. Its finalists are confirmed, and the winner is tuned: the reference.
    advance(Search.refine, AFTER_REFINING, after_refining)
    # 3. Students evolve against the reference's predictions.
    advance(Search.evolve, AFTER_EVOLVING, after_evolving)
    # 4. Rows that neither saw pick the smallest that is as good.
    advance(Search.pick, AFTER_PICKING, FINISHING_TASKS)
    # 5. The models are trained, checked and assessed.
    announce("finish")
    return scheduler.to_its_end(together(finish(target, baselines) for target in targets))


def finish(target: TargetRun, baselines: Sequence[str]) -> Round[Finished]:
    problem, main, selection = target.problem, target.main, target.main.selection
    all_rows = target.all_rows.linked(main.training.power)
    trained = Pending(train_checked(selection, main.training, all_rows))
    outer = Pending(together(outer_fold(search, target) for search in target.outer))
    spare = Pending(calibrating_folds(target))
    yield from complete(trained, outer, spare)

    final, delivered = trained.result, replace(selection, pick=trained.result.pick)
    folds, calibrating = (
        [f.picking(final.pick) if final.pick in f.models else f for f in each]
        for each in (outer.result, outer.result or spare.result)
    )
    held_out = held_out_by_option(delivered, final.models, calibrating)
    scoring = Pending(score_picks(folds, baselines))
    others = Pending(score_others(held_out, final.pick, folds))
    evidence = Pending(measure_evidence(main.training, delivered, folds))
    yield from complete(scoring, others, evidence)

    scores = others.result
    if scoring.result:
        scores[final.pick] = scoring.result.held_out.scores.assessment
    columns = [problem.columns[i] for i in delivered.inputs]
    model = final.models[final.pick]
    orders = declared_orders(problem.dataset.table, model.inputs)
    dependence = Dependence(model, columns, problem.objective.rule.positive, orders)
    points = points_of(problem, delivered, final.models, scores, held_out, calibrating)
    return Finished(
        fronts=fronts_of(delivered, list(final.models), points, problem.spec),
        shortfall=final.shortfall,
        scoring=scoring.result,
        evidence=evidence.result,
        curves=dependence.curves,
        joint=dependence.strongest_pair(),
        coefficients=coefficients_of(problem, model, columns, target.blocks),
        profiles=profiles_of(problem, delivered, final.models),
    )


def outer_fold(search: Search, target: TargetRun) -> Round[OuterFold]:
    """A constant model is scored as what it is, whatever the outer searches found."""
    selection = (search if target.main.selection.inputs else target.main).selection
    models = yield from train_options(search.training, selection)
    return OuterFold(search.training, selection, models, search.held, target.blocks)


def calibrating_folds(target: TargetRun) -> Round[list[OuterFold]]:
    """Without an assessment, intervals need models that have not trained on some rows."""
    if (split := target.calibrating_split()) is None:
        return []
    training, held = split
    try:
        models = yield from train_options(training, target.main.selection)
    except AutoNNError:  # too few rows or groups are left to split again
        return []
    return [OuterFold(training, target.main.selection, models, held, target.blocks)]


def fronts_of(
    selection: Selection, options: list[Option], points: list[Point], spec: SearchSpec
) -> Fronts:
    return Fronts(
        points=points,
        pick_at=options.index(selection.pick),
        reference_at=options.index(selection.reference),
        most_inputs=spec.max_inputs or math.inf,
        most_weights=spec.max_weights or math.inf,
    )
