"""The one adapter between scikit-learn's scorers and predictions that are already made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import _safe_indexing

from autonn.errors import AutoNNError, suggestion, warnings_off
from autonn.problem.metrics import Metric, Predictions
from autonn.sampling import Array, Rows

SHORT_NAMES = {
    "rmse": "neg_root_mean_squared_error",
    "mse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "auc": "roc_auc",
}


class Replay(BaseEstimator):
    """Stands in for a fitted estimator, whose predictions for the rows `X` are already made."""

    def __init__(self, X: Any, labels: Array, probabilities: Array, classes: Array) -> None:
        self.X, self.labels, self.probabilities, self.classes_ = X, labels, probabilities, classes
        self.gave_labels = False

    def rows(self, X: Any) -> Rows:
        """A scorer may ask for some of its rows, or for them in another order."""
        if X is self.X:
            return slice(None)
        known, asked = (hash_pandas_object(pd.DataFrame(each), index=False) for each in (self.X, X))
        places = pd.Series(np.arange(len(known)), known)[~known.duplicated().to_numpy()]
        if not asked.isin(places.index).all():
            raise AutoNNError("a scorer can predict only rows that it was given, unchanged")
        return places[asked].to_numpy()

    def predict(self, X: Any) -> Array:
        self.gave_labels = True
        return self.labels[self.rows(X)]

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return "the model"


class ReplayRegressor(RegressorMixin, Replay):
    pass


class ReplayClassifier(ClassifierMixin, Replay):
    def predict_proba(self, X: Any) -> Array:
        return self.probabilities[self.rows(X)]


@dataclass(frozen=True)
class Scorer(Metric):
    """classes : the labels that the scorer is shown
    X       : the table that the predictions' places are in; None for a scorer that reads no rows
    """

    scorer: Any = None
    classes: tuple[Any, ...] = ()
    X: Any = None
    is_mean: ClassVar[bool] = False

    def call(self, predictions: Predictions) -> tuple[float, Replay]:
        classes, values = np.array(self.classes), predictions.values
        X = (
            np.zeros((len(values), 1))
            if self.X is None
            else _safe_indexing(self.X, predictions.places)
        )
        model: Replay
        if self.classes:
            order = np.argsort(classes)
            model = ReplayClassifier(
                X, classes[predictions.labels], values[:, order], classes[order]
            )
            truth = classes[predictions.truth]
        else:
            one = slice(None) if values.shape[1] > 1 else 0
            model = ReplayRegressor(X, values[:, one], values, classes)
            truth = predictions.truth[:, one]
        if isinstance(X, pd.DataFrame):
            truth = (pd.Series if truth.ndim == 1 else pd.DataFrame)(truth, X.index)
        weights = predictions.weights
        weighted = {"sample_weight": weights} if weights.min() < weights.max() else {}
        with warnings_off():
            return float(self.scorer(model, X, truth, **weighted)), model

    def loss(self, predictions: Predictions) -> float:
        try:
            return -self.call(predictions)[0]
        except ValueError:  # undefined on these rows, which may lack a class
            return np.nan

    def resampled(self, predictions: Predictions, blocks: Array, counts: Array) -> Array:
        rows = np.arange(len(blocks))
        return np.array([self.loss(predictions.take(rows.repeat(each[blocks]))) for each in counts])


def scorer_metric(
    scoring: Any,
    classes: Sequence[Any],
    positive: int | None,
    trial: Predictions,
    user_rows: Callable[[], Any] = lambda: None,
) -> Metric:
    """A scorer or its name as a metric. It is tried on `trial`, to fail before any training."""
    if isinstance(scoring, str):
        known = get_scorer_names()
        name = SHORT_NAMES.get(scoring, f"neg_{scoring}" if f"neg_{scoring}" in known else scoring)
        if name not in known:
            raise AutoNNError(f"There is no scoring {scoring!r}. {suggestion(scoring, known)}")
        scorer, name = get_scorer(name), name.removeprefix("neg_")
        on_quantities = scorer._score_func.__module__.endswith("regression")
        if len(classes) == 2 and not on_quantities:  # these take the class 1 for the positive one
            classes = (1, 0) if positive == 0 else (0, 1)
    elif callable(scoring):
        scorer = scoring
        name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "score")
    else:
        raise AutoNNError(f"scoring must be a scikit-learn scorer or its name, and is {scoring!r}.")
    X = None if hasattr(scorer, "_score_func") else user_rows()
    metric = Scorer(name, -getattr(scorer, "_sign", 1), scorer=scorer, classes=tuple(classes), X=X)
    try:
        _, model = metric.call(trial)
    except (ValueError, TypeError, AttributeError) as error:
        raise AutoNNError(f"The scoring {name!r} does not suit this target: {error}") from None
    return replace(metric, on_labels=bool(classes) and model.gave_labels)
