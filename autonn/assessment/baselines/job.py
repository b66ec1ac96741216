"""The job that fits one baseline in one outer fold."""

import time
import warnings
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from autonn.assessment.folds import FoldData
from autonn.execution.job import Abandoned, Job, Pace
from autonn.networks.stack import Array
from autonn.problem.splits import TRAIN, VALID
from autonn.strategies.messages import Inputs
from autonn.training.features import Features

USUAL_ROWS, MOST_ROWS = 50_000, {"SVM": 5000, "stepwise": 5000}
"""Training rows, which bound a baseline's time."""
IMPORT_SECONDS, SECONDS_PER_CELL = 1.5, 2e-6
"""Neither importing scikit-learn nor one of its fits can be interrupted, so a baseline starts only
if this much time is left."""
SMOOTHING = 1e-3
"""Trees and neighbours say "never", and one such miss would make their log loss infinite."""


@dataclass(frozen=True)
class Fitted:
    """Predictions for the evidence rows, or else the reason why the baseline could make none."""

    values: Array | None = None
    failure: str | None = None


@dataclass(frozen=True)
class FitBaseline(Job[FoldData, Fitted]):
    name: str
    inputs: Inputs
    answer_type = Fitted

    def run(self, fold: FoldData, pace: Pace) -> Fitted:
        data = fold.train
        rows = np.sort(data.sample_order[: MOST_ROWS.get(self.name, USUAL_ROWS)])
        needed = IMPORT_SECONDS + SECONDS_PER_CELL * len(rows) * len(data.columns(self.inputs))
        if pace.deadline and pace.deadline - time.time() < needed:
            raise Abandoned
        from autonn.assessment.baselines.models import fitted

        features = Features.of(data, rows, [self.inputs], "plain")
        roles = data.splits["search"][-1, rows]
        split = [(np.flatnonzero(roles == TRAIN), np.flatnonzero(roles == VALID))]
        y = data.truth[rows] if data.classify else data.Y[rows].astype(float)
        if data.classify and y.min() == y.max():
            return Fitted(failure="these rows have one class")
        X, held = features.X[:].astype(float), features.of_rows(fold.held).astype(float)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            try:
                model = fitted(
                    self.name, X, y, data.weights[rows], split, pace if pace.deadline else None
                )
            except ValueError as error:
                return Fitted(failure=str(error))
            if not data.classify:
                return Fitted(model.predict(held).reshape(len(held), -1) * data.scale + data.centre)
            values = np.zeros((len(held), len(data.rule.factors)))
            values[:, model.classes_] = model.predict_proba(held)
        return Fitted((values + SMOOTHING) / (1 + SMOOTHING * values.shape[1]))
