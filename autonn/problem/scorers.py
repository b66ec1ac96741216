"""The one adapter between scikit-learn's scorers and predictions that are already made."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from autonn.errors import AutoNNError, suggestion
from autonn.networks.stack import Array
from autonn.problem.metrics import Metric, Predictions

SHORT_NAMES = {
    "rmse": "neg_root_mean_squared_error",
    "mse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "auc": "roc_auc",
}


class Replay(BaseEstimator):
    """Stands in for a fitted estimator. Its `X` is one column of row numbers."""

    def __init__(self, labels: Array, probabilities: Array, classes: Array) -> None:
        self.labels, self.probabilities, self.classes_ = labels, probabilities, classes
        self.gave_labels = False

    def predict(self, X: Array) -> Array:
        self.gave_labels = True
        return self.labels[X[:, 0]]

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return "the model"


class ReplayRegressor(RegressorMixin, Replay):
    pass


class ReplayClassifier(ClassifierMixin, Replay):
    def predict_proba(self, X: Array) -> Array:
        return self.probabilities[X[:, 0]]


@dataclass(frozen=True)
class Scorer(Metric):
    """`classes` are the labels that the scorer is shown."""

    scorer: Any = None
    classes: tuple[Any, ...] = ()

    def call(self, predictions: Predictions) -> tuple[float, Replay]:
        classes, values = np.array(self.classes), predictions.values
        model: Replay
        if self.classes:
            order = np.argsort(classes)
            model = ReplayClassifier(classes[predictions.labels], values[:, order], classes[order])
            truth = classes[predictions.truth]
        else:
            one = slice(None) if values.shape[1] > 1 else 0
            model, truth = (
                ReplayRegressor(values[:, one], values, classes),
                predictions.truth[:, one],
            )
        weights = predictions.weights
        weighted = {"sample_weight": weights} if weights.min() < weights.max() else {}
        with warnings.catch_warnings(action="ignore"):
            return float(
                self.scorer(model, np.arange(len(truth))[:, None], truth, **weighted)
            ), model

    def loss(self, predictions: Predictions) -> float:
        try:
            return -self.call(predictions)[0]
        except ValueError:  # undefined on these rows, which may lack a class
            return np.nan

    def resampled(self, predictions: Predictions, blocks: Array, counts: Array) -> Array:
        rows = np.arange(len(blocks))
        return np.array([self.loss(predictions.take(rows.repeat(each[blocks]))) for each in counts])


def scorer_metric(
    scoring: Any, classes: Sequence[Any], positive: int | None, trial: Predictions
) -> Metric:
    """A scorer or its name as a metric. It is tried on `trial`, to fail before any training."""
    if isinstance(scoring, str):
        known = get_scorer_names()
        name = SHORT_NAMES.get(scoring, f"neg_{scoring}" if f"neg_{scoring}" in known else scoring)
        if name not in known:
            raise AutoNNError(f"There is no scoring {scoring!r}. {suggestion(scoring, known)}")
        scorer, name = get_scorer(name), name.removeprefix("neg_")
        # Named scorers take the class 1 for the positive one.
        classes = (1, 0) if positive == 0 and len(classes) == 2 else range(len(classes))
    elif callable(scoring):
        scorer = scoring
        name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "score")
    else:
        raise AutoNNError(f"scoring must be a scikit-learn scorer or its name, and is {scoring!r}.")
    metric = Scorer(name, -getattr(scorer, "_sign", 1), scorer=scorer, classes=tuple(classes))
    try:
        _, model = metric.call(trial)
    except (ValueError, TypeError, AttributeError) as error:
        raise AutoNNError(f"The scoring {name!r} does not suit this target: {error}") from None
    return replace(metric, on_labels=bool(classes) and model.gave_labels)
