"""Sets the search's honest score beside those of plainer models, on the same splits."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import erfc, sqrt
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from autonn.assessment.metrics import Metric, Predictions
from autonn.assessment.score import NESTED_WIDENING, assess, difference, figures
from autonn.assessment.splits import TRAIN, VALID
from autonn.networks.stack import Array
from autonn.runs.data import Data
from autonn.runs.features import Features
from autonn.runs.job import Abandoned, Job, Pace
from autonn.runs.pool import Task
from autonn.runs.scope import Round, Scope, joined
from autonn.strategies.rounds import together

CONSTANT, ALL_INPUTS = "constant", "all inputs"
USUAL = ("linear", "boosting", ALL_INPUTS)
MORE = ("stepwise", "CART", "entropy tree", "3-NN", "SVM", "naive Bayes")
CLASSES_ONLY = ("entropy tree", "naive Bayes")
MOST_ROWS = {"SVM": 5000, "stepwise": 5000}
MOST_INPUTS, MOST_BINNED, SECONDS_PER_CELL = 600, 100, 2e-6


@dataclass(frozen=True)
class Rival(Job):
    name: str
    inputs: tuple[int, ...]

    def run(self, data: Data, pace: Pace) -> dict[str, Any]:
        """Predictions for the held rows, or the reason why this model could make none."""
        # Neither importing scikit-learn nor one of its fits can be interrupted.
        rows = np.sort(data.sample_order[: MOST_ROWS.get(self.name, 50_000)])
        needed = 1.5 + SECONDS_PER_CELL * len(rows) * len(data.columns(self.inputs))
        if pace.deadline and pace.deadline - time.time() < needed:
            raise Abandoned
        from autonn.assessment.rivals import fitted

        features = Features.of(data, rows, [self.inputs], "plain")
        fold = data.splits["search"][-1, rows]
        split = [(np.flatnonzero(fold == TRAIN), np.flatnonzero(fold == VALID))]
        y = data.truth[rows] if data.classify else data.Y[rows].astype(float)
        if data.classify and y.min() == y.max():
            return {"failed": "these rows have one class"}
        X, held = features.X[:].astype(float), features.of_rows(data.held).astype(float)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            try:
                model = fitted(
                    self.name, X, y, data.weights[rows], split, pace if pace.deadline else None
                )
            except ValueError as error:
                return {"failed": str(error)}
            if not data.classify:
                return {
                    "values": model.predict(held).reshape(len(held), -1) * data.scale + data.centre
                }
            values = np.zeros((len(held), len(data.rule.factors)))
            values[:, model.classes_] = model.predict_proba(held)
        # Trees and neighbours say "never", and one such miss would make their log loss infinite.
        return {"values": (values + 1e-3) / (1 + 1e-3 * values.shape[1])}


def constant_values(scope: Scope, n_rows: int) -> Array:
    data = scope.data
    truth = np.eye(len(data.rule.factors))[data.truth] if data.classify else data.truth
    mean = np.average(truth, axis=0, weights=data.weights)
    return np.tile((mean + 1e-4) / (mean + 1e-4).sum() if data.classify else mean, (n_rows, 1))


def rival_values(name: str, scope: Scope) -> Round[Array | None]:
    ranking = scope.strategy.ranking
    inputs = tuple(sorted(ranking[:MOST_INPUTS]))
    if name == CONSTANT:
        return constant_values(scope, len(scope.witnesses))
    if name != ALL_INPUTS:
        (answer,) = yield [Task(scope.name, scope.data, Rival(name, inputs), 1e9, spare=True)]
        return answer and answer.get("values")
    pick, space = scope.refinement.pick, scope.problem.brief.space
    if not pick.genome.inputs:
        pick = scope.refinement.guess()
    if len(inputs) > MOST_BINNED and "bins" in pick.genome.architecture.numbers:
        pick = replace(
            pick,
            candidate=pick.candidate.but(
                architecture=space.shape(pick.genome.architecture, numbers="plain")
            ),
        )
    made = yield from scope.variants(pick, [inputs], min(3, scope.settings.committee))
    return made[0] if made else None


def compare(
    names: Sequence[str], scopes: Sequence[Scope], blocks: Array
) -> Round[dict[str, Predictions]]:
    """The held-out predictions of each model that had the time to make them."""
    classify = bool(scopes[0].problem.target.classes)
    names = [CONSTANT, *(name for name in names if classify or name not in CLASSES_ONLY)]
    if all(len(s.refinement.pick.genome.inputs) == s.problem.brief.n_inputs for s in scopes):
        names = [name for name in names if name != ALL_INPUTS]  # it would be the same model
    made = yield from together(
        together([rival_values(name, scope) for scope in scopes]) for name in names
    )
    return {
        name: joined(scopes, values, blocks)
        for name, values in zip(names, made, strict=True)
        if all(each is not None for each in values)
    }


def standings(
    metric: Metric, ours: Predictions, rivals: dict[str, Predictions], method: str, classes: Any
) -> list[dict[str, Any]]:
    """For each rival its score, and a paired test: `lead` is how much lower our loss is."""
    table = []
    for name, theirs in rivals.items():
        lead, error = difference(metric, ours, theirs)
        error *= NESTED_WIDENING if method == "nested" else 1
        p_value = erfc(abs(lead) / error / sqrt(2)) if error else float(not lead)
        p_value = p_value if np.isfinite(lead) else np.nan
        accuracy = figures(theirs, classes)[0].get("accuracy")
        table.append(
            {
                "model": name,
                **asdict(assess(metric, theirs, method)),
                "lead": lead,
                "p_value": p_value,
                "accuracy": accuracy,
            }
        )
    return table
