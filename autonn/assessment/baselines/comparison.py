"""Sets the search's honest score beside those of the baselines, on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import erfc, sqrt

import numpy as np

from autonn.assessment.baselines.job import FitBaseline, Fitted
from autonn.assessment.folds import OuterFold, pooled
from autonn.assessment.intervals import NESTED_WIDENING, assess, difference
from autonn.assessment.retraining import retrain
from autonn.execution.job import Round
from autonn.networks.stack import Array
from autonn.problem.metrics import Metric, Predictions
from autonn.results.scores import Comparison, Method
from autonn.rounds import together

CONSTANT, ALL_INPUTS = "constant", "all inputs"
USUAL = ("linear", "boosting", ALL_INPUTS)
MORE = ("stepwise", "CART", "entropy tree", "3-NN", "SVM", "naive Bayes")
CLASSES_ONLY = ("entropy tree", "naive Bayes")
MOST_INPUTS = 600
"""A baseline sees only the best ranked of more, which bounds its time."""
MOST_BINNED, MOST_MEMBERS = 100, 3
"""The network on all inputs goes without bins past this many, and averages at most so many."""
WORK = 1e9
"""Nanoseconds, about. It only places a baseline among the other tasks of its round."""


@dataclass(frozen=True)
class Baselines:
    """By name: the held-out predictions of those that made any, and why others could not."""

    predictions: dict[str, Predictions] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def fit_baselines(names: Sequence[str], folds: Sequence[OuterFold]) -> Round[Baselines]:
    """One that had no time in some fold is left out."""
    problem = folds[0].training.problem
    names = [CONSTANT, *(n for n in names if problem.target.classes or n not in CLASSES_ONLY)]
    if all(len(fold.selection.inputs) == problem.spec.n_inputs for fold in folds):
        names = [name for name in names if name != ALL_INPUTS]  # it would be the same model
    fitted = yield from together(together([fit(name, fold) for fold in folds]) for name in names)
    found = Baselines()
    for name, by_fold in zip(names, fitted, strict=True):
        values = [each.values for each in by_fold if each.values is not None]
        if len(values) == len(folds):
            found.predictions[name] = pooled(folds, values)
        elif failures := [each.failure for each in by_fold if each.failure]:
            found.failures[name] = failures[0]
    return found


def fit(name: str, fold: OuterFold) -> Round[Fitted]:
    inputs = tuple(sorted(fold.selection.ranking[:MOST_INPUTS]))
    if name == CONSTANT:
        return Fitted(constant_values(fold))
    if name != ALL_INPUTS:
        (answer,) = yield [fold.task(FitBaseline(name, inputs), WORK)]
        return answer or Fitted()
    network, problem = fold.selection.with_inputs, fold.training.problem
    if len(inputs) > MOST_BINNED and "bins" in network.genome.architecture.numbers:
        plain = problem.spec.space.shape(network.genome.architecture, numbers="plain")
        network = replace(network, candidate=network.candidate.but(architecture=plain))
    values = yield from retrain(fold, network, [inputs], min(MOST_MEMBERS, problem.committee))
    return Fitted(values[0] if values else None)


def constant_values(fold: OuterFold) -> Array:
    data = fold.training.data
    truth = np.eye(len(data.rule.factors))[data.truth] if data.classify else data.truth
    mean = np.average(truth, axis=0, weights=data.weights)
    if data.classify:
        mean = (mean + 1e-4) / (mean + 1e-4).sum()
    return np.tile(mean, (len(fold.evidence_rows), 1))


def compared(
    name: str, metric: Metric, ours: Predictions, theirs: Predictions, method: Method
) -> Comparison:
    lead = difference(metric, ours, theirs)
    error = lead.error * (NESTED_WIDENING if method == "nested" else 1)
    p_value = erfc(abs(lead.value) / error / sqrt(2)) if error else float(not lead.value)
    accuracy = np.nan
    if theirs.labels is not None:
        accuracy = float(np.average(theirs.labels == theirs.truth, weights=theirs.weights))
    return Comparison(
        model=name,
        assessment=assess(metric, theirs, method),
        lead=lead.value,
        p_value=p_value if np.isfinite(lead.value) else np.nan,
        accuracy=accuracy,
    )
