"""The baselines, all scikit-learn's. Each is made for a task and one inner split."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import ensemble, feature_selection, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import has_fit_parameter

from autonn.networks.stack import Array


def tuned(model: Any, classify: bool, split: Any, **grid: Any) -> Any:
    def brier(fitted: Any, X: Array, y: Array) -> float:
        return -np.square(fitted.predict_proba(X) - (y[:, None] == fitted.classes_)).mean()

    return GridSearchCV(
        model, grid, cv=split, scoring=brier if classify else "neg_mean_squared_error"
    )


def linear(classify: bool, split: Any) -> Any:
    if classify:
        return tuned(linear_model.LogisticRegression(tol=1e-3), True, split, C=[0.01, 0.1, 1, 10])
    return linear_model.RidgeCV(np.geomspace(1e-3, 1e4, 15))


def boosting(classify: bool, split: Any) -> Any:
    kind = (
        ensemble.HistGradientBoostingClassifier
        if classify
        else ensemble.HistGradientBoostingRegressor
    )
    return kind(max_iter=1000, learning_rate=0.05, early_stopping=True, random_state=0)


def stepwise(classify: bool, split: Any) -> Any:
    model = linear_model.LogisticRegression() if classify else linear_model.LinearRegression()
    test = feature_selection.f_classif if classify else feature_selection.f_regression
    forward = feature_selection.SequentialFeatureSelector(model, tol=1e-3, cv=split)
    return make_pipeline(feature_selection.SelectKBest(test, k=40), forward, model)


def cart(classify: bool, split: Any) -> Any:
    kind = tree.DecisionTreeClassifier if classify else tree.DecisionTreeRegressor
    return tuned(
        kind(min_samples_leaf=5, random_state=0),
        classify,
        split,
        ccp_alpha=np.geomspace(1e-4, 0.03, 6),
    )


def entropy_tree(classify: bool, split: Any) -> Any:
    return cart(True, split).set_params(estimator__criterion="entropy")


def three_neighbours(classify: bool, split: Any) -> Any:
    return (neighbors.KNeighborsClassifier if classify else neighbors.KNeighborsRegressor)(3)


def support_vectors(classify: bool, split: Any) -> Any:
    return CalibratedClassifierCV(svm.SVC(), cv=3, ensemble=False) if classify else svm.SVR()


def bayes(classify: bool, split: Any) -> Any:
    return naive_bayes.GaussianNB(var_smoothing=1e-2)


MODELS: dict[str, Callable[[bool, Any], Any]] = {
    "linear": linear,
    "boosting": boosting,
    "stepwise": stepwise,
    "CART": cart,
    "entropy tree": entropy_tree,
    "3-NN": three_neighbours,
    "SVM": support_vectors,
    "naive Bayes": bayes,
}


def fitted(
    name: str, X: Array, y: Array, weights: Array, split: Any, pace: Callable[[float], float] | None
) -> Any:
    """`y` is (n_rows,) classes or (n_rows, n_outputs) numbers. Only boosting heeds `pace`."""
    classify = y.ndim == 1
    model = MODELS[name](classify, split)
    if (
        name == "boosting"
        and classify
        and (len(y) < 10 * len(set(y)) + 10 or np.unique(y, return_counts=True)[1].min() < 2)
    ):
        model.set_params(
            early_stopping=False, max_iter=50
        )  # too few rows to stratify its own split
    weighs = weights.min() < weights.max() and has_fit_parameter(
        getattr(model, "estimator", model), "sample_weight"
    )
    options = {"sample_weight": weights} if weighs else {}
    if not classify and y.shape[1] > 1:
        return MultiOutputRegressor(model).fit(X, y, **options)
    if name == "boosting" and pace:
        for rounds in [
            *(n for n in (10, 30, 70, 150, 300, 600) if n < model.max_iter),
            model.max_iter,
        ]:
            pace(0)
            if (
                model.set_params(warm_start=True, max_iter=rounds)
                .fit(X, y.ravel(), **options)
                .n_iter_
                < rounds
            ):
                break
        return model
    return model.fit(X, y.ravel(), **options)
