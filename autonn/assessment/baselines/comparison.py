"""Sets the search's honest score beside those of the baselines, on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from autonn.assessment.baselines.job import FitBaseline, Fitted
from autonn.assessment.baselines.models import BASELINES, MOST_INPUTS
from autonn.assessment.baselines.rows import RawRows, raw_rows
from autonn.assessment.folds import OuterFold, pooled
from autonn.assessment.intervals import assess, difference
from autonn.assessment.retraining import retrain
from autonn.execution.job import Priority, Round, Task
from autonn.problem.metrics import Metric, Predictions, Rmse
from autonn.results.scores import Comparison, Method
from autonn.rounds import together

CONSTANT, ALL_INPUTS = "constant", "all inputs"
USUAL = ("linear", "boosting", ALL_INPUTS)
MORE = ("stepwise", "CART", "entropy tree", "RIPPER", "3-NN", "SVM", "naive Bayes")
CLASSES_ONLY = ("entropy tree", "RIPPER", "naive Bayes")
MOST_BINNED, MOST_MEMBERS = 100, 3
"""The network on all inputs goes without bins past this many, and averages at most so many."""
WORK = 1e9
"""Nanoseconds, about. It only places a baseline among the other tasks of its round."""
FEW_CELLS = 250_000
"""Over all folds. Fewer are fitted in less time than a worker takes to import scikit-learn."""


@dataclass(frozen=True)
class Baselines:
    """By name: the held-out predictions of those that made any, why others could not, and any rules
    or tree of the last fold."""

    predictions: dict[str, Predictions] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    listings: dict[str, list[str]] = field(default_factory=dict)


def fit_baselines(names: Sequence[str], folds: Sequence[OuterFold]) -> Round[Baselines]:
    problem = folds[0].training.problem
    names = [CONSTANT, *(n for n in names if problem.target.classes or n not in CLASSES_ONLY)]
    if all(len(fold.selection.inputs) == problem.spec.n_inputs for fold in folds):
        names = [name for name in names if name != ALL_INPUTS]  # it would be the same model
    raw = (
        [raw_rows(fold) for fold in folds] if BASELINES.keys() & set(names) else [None] * len(folds)
    )
    few = sum(rows.X.size for rows in raw if rows) <= FEW_CELLS
    fitted = yield from together(
        together([fit(name, fold, rows, few) for fold, rows in zip(folds, raw, strict=True)])
        for name in names
    )
    found = Baselines()
    for name, by_fold in zip(names, fitted, strict=True):
        values = [each.values for each in by_fold if each.values is not None]
        if len(values) == len(folds):
            found.predictions[name] = pooled(folds, values)
            found.listings.update({name: by_fold[-1].listing} if by_fold[-1].listing else {})
        else:
            found.failures[name] = next(each.failure for each in by_fold if each.values is None)
    return found


def fit(name: str, fold: OuterFold, rows: RawRows | None, at_home: bool) -> Round[Fitted]:
    data = fold.training.data
    if name == CONSTANT:
        return Fitted(np.tile(data.constant(), (len(fold.evidence_rows), 1)))
    if name == ALL_INPUTS:
        return (yield from on_all_inputs(fold))
    job = FitBaseline(name)
    (answer,) = yield [Task(job, rows, fold.training.name, WORK, Priority.LAST, at_home)]
    floor = data.to_units.floor
    if (
        answer
        and answer.values is not None
        and floor is not None
        and not isinstance(data.metric, Rmse)
    ):
        # A scorer of counts takes no negative.
        return replace(answer, values=np.maximum(answer.values, floor))
    return answer or Fitted()


def on_all_inputs(fold: OuterFold) -> Round[Fitted]:
    network, problem = fold.selection.network, fold.training.problem
    shape = network.genome.architecture
    inputs = tuple(sorted({*fold.selection.ranking[:MOST_INPUTS], *fold.selection.inputs}))
    if len(inputs) > MOST_BINNED and "bins" in shape.numbers:
        plain = problem.spec.space.shape(shape, numbers="plain")
        network = replace(network, candidate=network.candidate.but(architecture=plain))
    bagging = "search" if shape.is_solved else None  # more inputs need another penalty
    size = min(MOST_MEMBERS, problem.spec.committee)
    values = yield from retrain(fold, network, [inputs], size, bagging)
    return Fitted(values[0] if values else None)


def compared(
    name: str, metric: Metric, ours: Predictions, theirs: Predictions, method: Method
) -> Comparison:
    lead = difference(metric, ours, theirs, method)
    accuracy = np.nan
    if theirs.labels is not None:
        accuracy = float(np.average(theirs.labels == theirs.truth, weights=theirs.weights))
    return Comparison(
        model=name,
        assessment=assess(metric, theirs, method),
        lead=lead.value,
        p_value=lead.p_value,
        accuracy=accuracy,
    )
