"""The peers, each with the inputs that its manual advises. Each takes a split and a seed."""

import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neural_network
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_transformer,
)
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from experiments.tables import Split

WRAPPER_SECONDS = 120


class Outcome(NamedTuple):
    """size : the numbers that it has learnt: weights, or the values of leaves or bins"""

    predicted: np.ndarray
    kept: list[str]
    size: int | None = None


class OutOfTime(BaseException):
    """Not an Exception, so that scikit-learn does not take it for a failed fit."""


def predictions(model, X, classify):
    return model.predict_proba(X) if classify else model.predict(X)


def as_categories(data: Split):
    text = data.X.select_dtypes(exclude="number")
    types = {name: pd.CategoricalDtype(text[name].dropna().unique()) for name in text}
    return data.X.astype(types), data.X_test.astype(types)


def as_codes(data: Split) -> np.ndarray:
    """For a forest that ranks the inputs: a column for each, with categories as their codes."""
    frame, _ = as_categories(data)
    codes = frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    return codes.fillna(codes.median().fillna(0)).to_numpy(float)


def as_numbers(data: Split):
    """Standardised matrices of the numbers, markers of their gaps and one-hot categories; and the
    input that each column is of."""
    numbers = list(data.X.select_dtypes("number"))
    texts = [name for name in data.X if name not in numbers]
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((imputer, numbers), (one_hot, texts))
    preparation = make_pipeline(columns, StandardScaler()).fit(data.X)
    owners = numbers + [name for name in numbers if data.X[name].isna().any()]
    owners += [name for name in texts for _ in range(data.X[name].nunique(dropna=False))]
    train, test = preparation.transform(data.X), preparation.transform(data.X_test)
    assert len(owners) == train.shape[1]
    return train, test, np.array(owners)


def forest(data: Split, seed: int, **options):
    kind = ensemble.RandomForestClassifier if data.classify else ensemble.RandomForestRegressor
    return kind(max_features="sqrt" if data.classify else 0.33, random_state=seed, **options)


def boosting(data: Split, seed: int):
    kind = (
        ensemble.HistGradientBoostingClassifier
        if data.classify
        else ensemble.HistGradientBoostingRegressor
    )
    train, test = as_categories(data)
    model = kind(max_iter=1000, learning_rate=0.05, early_stopping=True, random_state=seed)
    predicted = predictions(model.fit(train, data.y), test, data.classify)
    leaves = sum(tree.get_n_leaf_nodes() for trees in model._predictors for tree in trees)
    return Outcome(predicted, list(data.X), leaves)


def catboost(data: Split, seed: int):
    """With its defaults, and its own handling of categories."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    text = list(data.X.select_dtypes(exclude="number"))
    train, test = (X.fillna(dict.fromkeys(text, "")) for X in (data.X, data.X_test))
    kind = CatBoostClassifier if data.classify else CatBoostRegressor
    model = kind(random_seed=seed, thread_count=1, verbose=0, allow_writing_files=False)
    model.fit(train, data.y, cat_features=text)
    return Outcome(
        predictions(model, test, data.classify), list(data.X), model.get_leaf_values().size
    )


def regression(data: Split, model) -> Outcome:
    train, test, owners = as_numbers(data)
    predicted = predictions(model.fit(train, data.y), test, data.classify)
    used = np.atleast_2d(model.coef_) != 0
    return Outcome(
        predicted, [*dict.fromkeys(owners[used.any(axis=0)].tolist())], used.sum() + len(used)
    )


def linear(data: Split, seed: int):
    """Ridge or logistic regression, with a validated penalty."""
    if data.classify:
        return regression(
            data, linear_model.LogisticRegressionCV(Cs=20, scoring="neg_log_loss", max_iter=300)
        )
    return regression(data, linear_model.RidgeCV(np.geomspace(1e-6, 1e5, 23)))


def lasso(data: Split, seed: int):
    if not data.classify:
        return regression(data, linear_model.LassoCV(random_state=seed))
    solver = "liblinear" if data.y.max() == 1 else "saga"
    options = {"l1_ratios": (1,), "solver": solver, "scoring": "neg_log_loss", "random_state": seed}
    return regression(
        data, linear_model.LogisticRegressionCV(Cs=np.geomspace(1e-3, 100, 16), **options)
    )


def ebm(data: Split, seed: int):
    """An Explainable Boosting Machine with its defaults. It takes labels and gaps as they are."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingClassifier if data.classify else ExplainableBoostingRegressor
    model = kind(n_jobs=1, random_state=seed).fit(data.X, data.y)
    size = sum(np.count_nonzero(scores) for scores in model.term_scores_)
    return Outcome(predictions(model, data.X_test, data.classify), list(data.X), size)


def flaml(data: Split, seed: int, seconds: float):
    """It takes labels and gaps as they are."""
    from flaml import AutoML

    task, metric = ("classification", "log_loss") if data.classify else ("regression", "rmse")
    model = AutoML(task=task, metric=metric, time_budget=seconds, n_jobs=1, seed=seed, verbose=0)
    model.fit(data.X.copy(), data.y)
    predicted = predictions(model, data.X_test.copy(), data.classify)
    return Outcome(predicted, list(data.X), size_of(model.model.estimator))


def size_of(model) -> int:
    """Of any of FLAML's learners."""
    if hasattr(model, "booster_"):
        return sum(tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"])
    if hasattr(model, "get_booster"):
        return sum(tree.count("leaf=") for tree in model.get_booster().get_dump())
    if hasattr(model, "get_leaf_values"):
        return model.get_leaf_values().size
    if hasattr(model, "estimators_"):
        return sum(tree.get_n_leaves() for tree in model.estimators_)
    return np.count_nonzero(model.coef_) + 1


def forest_ranking(data: Split, seed: int):
    """Boosting on the inputs whose importance in a random forest is above the mean."""
    importance = forest(data, seed).fit(as_codes(data), data.y).feature_importances_
    return boosting(data.only(list(data.X.columns[importance > importance.mean()])), seed)


def forest_top(data: Split, seed: int, count: int) -> list[str]:
    importance = forest(data, seed).fit(as_codes(data), data.y).feature_importances_
    return list(data.X.columns[np.argsort(-importance)[:count]])


def boruta(data: Split, seed: int):
    """Boosting on what Boruta confirms, with the shallow trees that its authors advise."""
    from boruta import BorutaPy

    trees = forest(data, seed, max_depth=5).set_params(max_features="sqrt")
    selector = BorutaPy(trees, n_estimators="auto", max_iter=50, random_state=seed)
    selector.fit(as_codes(data), data.y)
    kept = selector.support_ if selector.support_.any() else selector.ranking_ <= 2
    return boosting(data.only(list(data.X.columns[kept])), seed)


def lassonet(data: Split, seed: int):
    """The point of LassoNet's path with the least validation loss."""
    from lassonet import LassoNetClassifier, LassoNetRegressor

    kind = LassoNetClassifier if data.classify else LassoNetRegressor
    train, test, owners = as_numbers(data)
    groups = [np.flatnonzero(owners == name).tolist() for name in data.X]
    groups = groups if len(groups) < len(owners) else None
    model = kind(groups=groups, verbose=0, random_state=seed, torch_seed=seed)
    centre, scale = data.y.mean(), data.y.std()
    y = data.y if data.classify else (data.y - centre) / scale
    best = min(model.path(train, y, return_state_dicts=True), key=lambda point: point.val_loss)
    predicted = predictions(model.load(best.state_dict), test, data.classify)
    kept = [*dict.fromkeys(owners[best.selected.numpy()].tolist())]
    return Outcome(predicted if data.classify else predicted.ravel() * scale + centre, kept)


def realmlp(data: Split, seed: int):
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    options = {"device": "cpu", "n_threads": 1, "random_state": seed, "verbosity": 0}
    if data.classify:  # its documented settings for log loss
        model = RealMLP_TD_Classifier(val_metric_name="cross_entropy", use_ls=False, **options)
    else:
        model = RealMLP_TD_Regressor(**options)
    fill = data.X.median(numeric_only=True).fillna(0)
    gappy = [name for name in fill.index if data.X[name].isna().any()]
    train, test = (
        frame.fillna(fill).join(frame[gappy].isna().add_suffix(" is missing").astype(float))
        for frame in as_categories(data)
    )
    predicted = predictions(model.fit(train, data.y), test, data.classify)
    size = sum(each.numel() for each in model.alg_interface_.model.parameters())
    return Outcome(predicted, list(data.X), size)


class Wrapper:
    """What the three wrapper peers share: an MLP, a clock, and the best subset scored so far."""

    def __init__(self, data: Split, seed: int):
        self.data, self.seed = data, seed
        self.train, self.test, self.owners = as_numbers(data)
        self.scoring = "neg_log_loss" if data.classify else "neg_root_mean_squared_error"
        self.deadline = time.process_time() + WRAPPER_SECONDS
        self.scores = {}

    def mlp(self, hidden=32):
        options = {"learning_rate_init": 0.01, "early_stopping": True, "random_state": self.seed}
        if self.data.classify:
            return neural_network.MLPClassifier((hidden,), **options)
        network = neural_network.MLPRegressor(hidden_layer_sizes=(hidden,), **options)
        return TransformedTargetRegressor(network, transformer=StandardScaler())

    def scorer(self, model, X, y):
        """Score one fold, and note it under its subset, which a stopped peer would not return."""
        from sklearn.metrics import get_scorer

        if time.process_time() > self.deadline:
            raise OutOfTime
        score = get_scorer(self.scoring)(model, X, y)
        row = self.train[np.isin(self.train, X[0]).sum(axis=1).argmax()]
        subset = tuple(np.flatnonzero(np.isin(row, X[0])))
        hidden = getattr(model, "regressor", model).hidden_layer_sizes[0]
        self.scores.setdefault((subset, hidden), []).append(score)
        return score

    def finish(self, search):
        with suppress(OutOfTime):
            search()
        whole = {key: np.mean(scores) for key, scores in self.scores.items() if len(scores) >= 3}
        subset, hidden = max(whole, key=whole.get)
        model = self.mlp(hidden).fit(self.train[:, subset], self.data.y)
        kept = [*dict.fromkeys(self.owners[list(subset)].tolist())]
        return Outcome(predictions(model, self.test[:, subset], self.data.classify), kept)


def genetic_opt(data: Split, seed: int):
    from sklearn_genetic import GAFeatureSelectionCV

    run = Wrapper(data, seed)
    selector = GAFeatureSelectionCV(
        run.mlp(), cv=3, scoring=run.scorer, population_size=20, generations=1000, verbose=False
    )
    return run.finish(lambda: selector.fit(run.train, data.y))


def sequential(data: Split, seed: int):
    from sklearn.feature_selection import SequentialFeatureSelector

    run = Wrapper(data, seed)
    selector = SequentialFeatureSelector(run.mlp(), tol=1e-4, cv=3, scoring=run.scorer)
    return run.finish(lambda: selector.fit(run.train, data.y))


def optuna_mlp(data: Split, seed: int):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    run = Wrapper(data, seed)

    def objective(trial):
        names = [name for name in data.X if trial.suggest_categorical(name, [False, True])]
        kept = np.isin(run.owners, names)
        model = run.mlp(trial.suggest_int("hidden", 8, 64, log=True))
        return cross_val_score(model, run.train[:, kept], data.y, cv=3, scoring=run.scorer).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    return run.finish(lambda: study.optimize(objective, n_trials=100_000))


WRAPPERS = {"genetic-opt": genetic_opt, "sequential": sequential, "optuna-mlp": optuna_mlp}
PEERS = {
    "linear": linear,
    "lasso": lasso,
    "boosting": boosting,
    "catboost": catboost,
    "ebm": ebm,
    "forest-ranking": forest_ranking,
    "boruta": boruta,
    "lassonet": lassonet,
    "realmlp": realmlp,
    **WRAPPERS,
}
