"""The peers. Each takes a split and a seed, and returns test predictions and the inputs it kept."""

import time
from contextlib import suppress

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neural_network
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from experiments.tables import Split

WRAPPER_SECONDS = 120


class OutOfTime(BaseException):
    """Not an Exception, so that scikit-learn does not take it for a failed fit."""


def predictions(model, X, classify):
    return model.predict_proba(X) if classify else model.predict(X)


def as_categories(data: Split):
    text = data.X.select_dtypes(exclude="number")
    types = {name: pd.CategoricalDtype(text[name].dropna().unique()) for name in text}
    return data.X.astype(types), data.X_test.astype(types)


def as_numbers(data: Split):
    """A standardised matrix with one column per input: categories become their codes."""
    train, test = (
        frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
        for frame in as_categories(data)
    )
    fill = train.median().fillna(0)
    scaler = StandardScaler().fit(train.fillna(fill))
    return scaler.transform(train.fillna(fill)), scaler.transform(test.fillna(fill))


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
    return predictions(model.fit(train, data.y), test, data.classify), list(data.X)


def catboost(data: Split, seed: int):
    """With its defaults, and its own handling of categories."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    text = list(data.X.select_dtypes(exclude="number"))
    train, test = (X.fillna(dict.fromkeys(text, "")) for X in (data.X, data.X_test))
    kind = CatBoostClassifier if data.classify else CatBoostRegressor
    model = kind(random_seed=seed, thread_count=1, verbose=0, allow_writing_files=False)
    model.fit(train, data.y, cat_features=text)
    return predictions(model, test, data.classify), list(data.X)


def linear(data: Split, seed: int):
    """Ridge or logistic regression on standardised, one-hot columns, with a validated penalty."""
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    preparation = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=levels
    )
    model = linear_model.RidgeCV(np.geomspace(1e-6, 1e5, 23))
    if data.classify:
        model = linear_model.LogisticRegressionCV(scoring="neg_log_loss", max_iter=300)
    model = make_pipeline(preparation, model).fit(data.X, data.y)
    return predictions(model, data.X_test, data.classify), list(data.X)


def forest_ranking(data: Split, seed: int):
    """Boosting on the inputs whose importance in a random forest is above the mean."""
    importance = forest(data, seed).fit(as_numbers(data)[0], data.y).feature_importances_
    return boosting(data.only(list(data.X.columns[importance > importance.mean()])), seed)


def forest_top(data: Split, seed: int, count: int) -> list[str]:
    importance = forest(data, seed).fit(as_numbers(data)[0], data.y).feature_importances_
    return list(data.X.columns[np.argsort(-importance)[:count]])


def boruta(data: Split, seed: int):
    """Boosting on what Boruta confirms, with the shallow trees that its authors advise."""
    from boruta import BorutaPy

    trees = forest(data, seed, max_depth=5).set_params(max_features="sqrt")
    selector = BorutaPy(trees, n_estimators="auto", max_iter=50, random_state=seed)
    selector.fit(as_numbers(data)[0], data.y)
    kept = selector.support_ if selector.support_.any() else selector.ranking_ <= 2
    return boosting(data.only(list(data.X.columns[kept])), seed)


def lassonet(data: Split, seed: int):
    """The point of LassoNet's path with the least validation loss."""
    from lassonet import LassoNetClassifier, LassoNetRegressor

    kind = LassoNetClassifier if data.classify else LassoNetRegressor
    model = kind(verbose=0, random_state=seed, torch_seed=seed)
    train, test = as_numbers(data)
    centre, scale = data.y.mean(), data.y.std()
    y = data.y if data.classify else (data.y - centre) / scale
    best = min(model.path(train, y, return_state_dicts=True), key=lambda point: point.val_loss)
    predicted = predictions(model.load(best.state_dict), test, data.classify)
    kept = list(data.X.columns[best.selected.numpy()])
    return (predicted if data.classify else predicted.ravel() * scale + centre), kept


def realmlp(data: Split, seed: int):
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    options = {"device": "cpu", "n_threads": 1, "random_state": seed, "verbosity": 0}
    if data.classify:  # its documented settings for log loss
        model = RealMLP_TD_Classifier(val_metric_name="cross_entropy", use_ls=False, **options)
    else:
        model = RealMLP_TD_Regressor(**options)
    fill = data.X.median(numeric_only=True).fillna(0)
    train, test = (frame.fillna(fill) for frame in as_categories(data))
    return predictions(model.fit(train, data.y), test, data.classify), list(data.X)


class Wrapper:
    """What the three wrapper peers share: an MLP, a clock, and the best subset scored so far."""

    def __init__(self, data: Split, seed: int):
        self.data, self.seed = data, seed
        self.train, self.test = as_numbers(data)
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
        kept = list(self.data.X.columns[list(subset)])
        return predictions(model, self.test[:, subset], self.data.classify), kept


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
        kept = [trial.suggest_categorical(name, [False, True]) for name in data.X]
        model = run.mlp(trial.suggest_int("hidden", 8, 64, log=True))
        return cross_val_score(model, run.train[:, kept], data.y, cv=3, scoring=run.scorer).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    return run.finish(lambda: study.optimize(objective, n_trials=100_000))


WRAPPERS = {"genetic-opt": genetic_opt, "sequential": sequential, "optuna-mlp": optuna_mlp}
PEERS = {
    "boosting": boosting,
    "forest-ranking": forest_ranking,
    "boruta": boruta,
    "lassonet": lassonet,
    "realmlp": realmlp,
    **WRAPPERS,
}
