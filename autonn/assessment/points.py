"""An honest score for every point of the fronts, from its counterpart in each outer fold."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from autonn.assessment.folds import OuterFold, pooled
from autonn.assessment.intervals import assess
from autonn.execution.job import Job, Pace, Priority, Round, Task
from autonn.model.predictor import Predictor
from autonn.problem.metrics import Metric, Predictions
from autonn.results.scores import Assessment, Method
from autonn.strategies.selection import Option, Selection
from autonn.training.finishing import Models

INPUTS_OVER_WEIGHTS = 10
"""How much more a ratio of inputs counts than one of weights, in finding the most alike model."""


@dataclass(frozen=True)
class Predicted:
    metric: Metric
    predictions: Predictions


@dataclass(frozen=True)
class Assess(Job[Predicted, Assessment]):
    """`checksum` stands for the predictions."""

    method: Method
    checksum: int
    answer_type = Assessment

    def run(self, data: Predicted, pace: Pace) -> Assessment:
        return assess(data.metric, data.predictions, self.method)


def held_out_by_option(
    selection: Selection, models: Models, folds: Sequence[OuterFold]
) -> dict[Option, Predictions]:
    """For the evidence rows, by each model's counterparts, as far as there was time for those."""
    found = {}
    for option, model in models.items() if folds else ():
        twins = [fold.picking(counterpart(option, model, selection, fold)) for fold in folds]
        if all(each.selection.pick in each.models for each in twins):
            values = [each.values(each.evidence_rows) for each in twins]
            found[option] = pooled(twins, values)
    return found


def score_others(
    held_out: dict[Option, Predictions], pick: Option, folds: Sequence[OuterFold]
) -> Round[dict[Option, Assessment]]:
    """Of all but the pick, as far as there is time. A mean's interval takes less time than a
    worker needs to import SciPy's statistics, so it is made at home."""
    if not folds:
        return {}
    problem, tasks = folds[0].training.problem, dict[Option, Task]()
    metric = problem.objective.headline(problem.target.values)
    for option, made in held_out.items():
        if option is not pick:
            job = Assess(folds[0].method, zlib.crc32(made.values.tobytes()))
            data = Predicted(metric, made)
            tasks[option] = Task(job, data, problem.target.name, 0, Priority.LAST, metric.is_mean)
    answers = yield list(tasks.values())
    return {option: answer for option, answer in zip(tasks, answers, strict=True) if answer}


def counterpart(option: Option, model: Predictor, selection: Selection, fold: OuterFold) -> Option:
    """With a holdout, the option itself. Else what the fold's own search offers in its place."""
    if option is selection.pick:
        return fold.selection.pick
    if option in fold.selection.options:
        return option
    if option is selection.reference:
        return fold.selection.reference

    def unlikeness(other: Option) -> float:
        inputs = math.log((1 + len(other.genome.inputs)) / (1 + len(model.inputs)))
        weights = math.log(max(1, other.n_weights(fold.training.spec.committee)) / model.n_weights)
        return INPUTS_OVER_WEIGHTS * abs(inputs) + abs(weights)

    return min(fold.selection.options, key=unlikeness)
