"""The baselines. All but RIPPER are scikit-learn's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import ensemble, feature_selection, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import has_fit_parameter

from autonn.assessment.baselines import listings
from autonn.assessment.baselines.preparation import dense, for_boosting, for_linear
from autonn.assessment.baselines.ripper import Ripper
from autonn.sampling import Array

MOST_INPUTS = 600
"""All but the linear baseline see only the best ranked of more, which bounds their time."""
SLOW_ROWS, QUICK_ROWS = 5000, 50_000
"""The most rows for the classic models whose time grows fast, and for the others."""
RULE_ROWS, RULE_INPUTS = 2000, 60
"""The most for RIPPER, which runs in plain Python and takes some seconds at that."""

ROUNDS, ROUNDS_UNSTOPPED, RATE = 1000, 50, 0.05
"""Of boosting: with early stopping, and where the rows are too few to set some aside for that."""
STAGES = (10, 30, 70, 150, 300, 600)
"""Under a time limit, boosting looks at the clock after so many rounds."""
STEPWISE_FEATURES = 40
"""Stepwise regression tries each of these at every step."""


@dataclass(frozen=True)
class Setting:
    """What a baseline is made for: the task, one split to tune on, and the prepared rows."""

    classify: bool
    split: Any
    X: Any
    y: Array
    preparation: ColumnTransformer
    power: float = 0


def tuned(model: Any, setting: Setting, **grid: Any) -> Any:
    def brier(fitted: Any, X: Array, y: Array) -> float:
        return -np.square(fitted.predict_proba(X) - (y[:, None] == fitted.classes_)).mean()

    scoring = brier if setting.classify else "neg_mean_squared_error"
    return GridSearchCV(model, grid, cv=setting.split, scoring=scoring)


def linear(setting: Setting) -> Any:
    if setting.classify:
        model = linear_model.LogisticRegression(tol=1e-4, max_iter=200)
        return tuned(model, setting, C=[0.001, 0.01, 0.1, 1, 10])
    if setting.power:
        model = linear_model.TweedieRegressor(power=setting.power, link="log", max_iter=200)
        grid = {"alpha": np.geomspace(1e-4, 1, 5)}
        return GridSearchCV(model, grid, cv=setting.split)
    if issparse(setting.X):
        return tuned(linear_model.Ridge(), setting, alpha=[0.1, 1, 10, 100, 1000])
    return linear_model.RidgeCV(np.geomspace(1e-6, 1e5, 23))


def boosting(setting: Setting) -> Any:
    kind, stops = ensemble.HistGradientBoostingRegressor, True
    if setting.classify:
        counts = np.unique(setting.y, return_counts=True)[1]
        kind = ensemble.HistGradientBoostingClassifier
        stops = counts.min() >= 2 and counts.sum() >= 10 * len(counts) + 10  # to stratify a tenth
    levels = np.arange(setting.X.shape[1])[setting.preparation.output_indices_["levels"]]
    return kind(
        max_iter=ROUNDS if stops else ROUNDS_UNSTOPPED,
        learning_rate=RATE,
        early_stopping=bool(stops),
        categorical_features=levels if len(levels) else None,
        random_state=0,
        **({"loss": "poisson"} if setting.power else {}),
    )


def stepwise(setting: Setting) -> Any:
    model, test = linear_model.LinearRegression(), feature_selection.f_regression
    if setting.classify:
        model, test = linear_model.LogisticRegression(), feature_selection.f_classif
    forward = feature_selection.SequentialFeatureSelector(model, tol=1e-3, cv=setting.split)
    return make_pipeline(feature_selection.SelectKBest(test, k=STEPWISE_FEATURES), forward, model)


def cart(setting: Setting) -> Any:
    kind = tree.DecisionTreeClassifier if setting.classify else tree.DecisionTreeRegressor
    model = kind(min_samples_leaf=5, random_state=0)
    return tuned(model, setting, ccp_alpha=np.geomspace(1e-4, 0.03, 6))


def entropy_tree(setting: Setting) -> Any:
    return cart(setting).set_params(estimator__criterion="entropy")


def three_neighbours(setting: Setting) -> Any:
    return (neighbors.KNeighborsClassifier if setting.classify else neighbors.KNeighborsRegressor)(
        3
    )


def support_vectors(setting: Setting) -> Any:
    return (
        CalibratedClassifierCV(svm.SVC(), cv=3, ensemble=False) if setting.classify else svm.SVR()
    )


def bayes(setting: Setting) -> Any:
    return naive_bayes.GaussianNB(var_smoothing=1e-2)


@dataclass(frozen=True)
class Baseline:
    model: Callable[[Setting], Any]
    preparation: Callable[[Array, Array, bool], ColumnTransformer] = dense
    most_rows: int | None = QUICK_ROWS
    most_inputs: int | None = MOST_INPUTS
    listing: Callable[..., list[str]] | None = None


BASELINES = {
    "linear": Baseline(linear, for_linear, most_rows=None, most_inputs=None),
    "boosting": Baseline(boosting, for_boosting, most_rows=None),
    "stepwise": Baseline(stepwise, most_rows=SLOW_ROWS),
    "CART": Baseline(cart, listing=listings.of_tree),
    "entropy tree": Baseline(entropy_tree, listing=listings.of_tree),
    "RIPPER": Baseline(lambda _: Ripper(), dense, RULE_ROWS, RULE_INPUTS, listings.of_rules),
    "3-NN": Baseline(three_neighbours),
    "SVM": Baseline(support_vectors, most_rows=SLOW_ROWS),
    "naive Bayes": Baseline(bayes),
}


def fit(
    model: Any, X: Any, y: Array, weights: Array, pace: Callable[[float], float] | None
) -> None:
    """Only boosting heeds `pace`."""
    takes_weights = has_fit_parameter(getattr(model, "estimator", model), "sample_weight")
    options = {"sample_weight": weights} if takes_weights and np.ptp(weights) else {}
    if not (pace and hasattr(model, "early_stopping")):
        model.fit(X, y, **options)
        return
    for rounds in [*(n for n in STAGES if n < model.max_iter), model.max_iter]:
        pace(0)
        if model.set_params(warm_start=True, max_iter=rounds).fit(X, y, **options).n_iter_ < rounds:
            return
