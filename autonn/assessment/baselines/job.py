"""The job that fits one baseline in one outer fold."""

import time
from dataclasses import dataclass, field

import numpy as np
from sklearn import config_context
from threadpoolctl import threadpool_limits

from autonn.assessment.baselines import listings, models
from autonn.assessment.baselines.rows import RawRows
from autonn.errors import warnings_off
from autonn.execution.job import Abandoned, Job, Pace
from autonn.problem.splits import TRAIN, VALID
from autonn.sampling import Array, some_rows

SETUP_SECONDS, SECONDS_PER_CELL = 0.5, 2e-6
"""A fit cannot be interrupted, so a baseline starts only if this much time is left."""
SMOOTHING = 1e-3
"""Trees and neighbours say "never", and one such miss would make their log loss infinite. So this
share of the constant model is mixed in."""
USUAL_CONFIG = {"enable_metadata_routing": False, "transform_output": "default"}
"""What the baselines are written for, whatever the user has set for their own models."""


@dataclass(frozen=True)
class Fitted:
    """Predictions for the evidence rows, or else the reason why the baseline could make none.

    listing : its rules or its tree, if it has any
    """

    values: Array | None = None
    failure: str = "there was no time left"
    listing: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FitBaseline(Job[RawRows, Fitted]):
    name: str
    answer_type = Fitted

    def run(self, data: RawRows, pace: Pace) -> Fitted:
        needed = SETUP_SECONDS + SECONDS_PER_CELL * data.X.size
        if pace.deadline and pace.deadline - time.time() < needed:
            raise Abandoned
        if data.n_classes and data.y.min() == data.y.max():
            return Fitted(failure="these rows have one class")
        with warnings_off(), threadpool_limits(1), config_context(**USUAL_CONFIG):
            try:
                if data.n_classes:
                    return self.fitted(data, data.y, 0, pace)
                outputs = [
                    self.fitted(data, y.astype(float), i, pace) for i, y in enumerate(data.y.T)
                ]
            except ValueError as error:
                return Fitted(failure=str(error))
        scores, listing = np.array([each.values for each in outputs]), outputs[0].listing
        if listing and len(outputs) > 1:
            named = zip(data.labels, outputs, strict=True)
            listing = [line for name, each in named for line in (f"For {name}", *each.listing)]
        return Fitted(data.to_units.scaled(scores[None])[:, 0].T, listing=listing)

    def fitted(self, data: RawRows, y: Array, output: int, pace: Pace) -> Fitted:
        """For one output, or for all classes."""
        baseline, classify = models.BASELINES[self.name], bool(data.n_classes)
        rows, weights = np.arange(len(y)), data.weights
        if baseline.most_rows:  # these may take no weights, so the rare get their true share again
            chances = data.factors / data.factors.max()
            rows = np.flatnonzero(np.random.default_rng(0).random(len(y)) < chances)
            rows = rows[some_rows(len(rows), baseline.most_rows)]
            weights = weights / data.factors
        X, held = (each[:, : baseline.most_inputs] for each in (data.X[rows], data.held))
        preparation = baseline.preparation(X, data.categorical[: baseline.most_inputs], classify)
        X, held = preparation.fit_transform(X, y[rows]), preparation.transform(held)
        split = [tuple(np.flatnonzero(data.roles[rows] == role) for role in (TRAIN, VALID))]
        model = baseline.model(models.Setting(classify, split, X, y[rows], preparation, data.power))
        models.fit(model, X, y[rows], weights[rows], pace if pace.deadline else None)
        listing = []
        if baseline.listing:
            listing = baseline.listing(model, listings.features_of(preparation, data), data, output)
        if not classify:
            return Fitted(model.predict(held), listing=listing)
        values = np.zeros((len(data.held), data.n_classes))
        values[:, model.classes_] = model.predict_proba(held)
        shares = np.bincount(y, data.weights, data.n_classes) + 1
        return Fitted((1 - SMOOTHING) * values + SMOOTHING * shares / shares.sum(), listing=listing)
