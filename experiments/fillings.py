"""Hides a tenth of the known numbers, and ranks the fillings by their error on rows never seen."""

import time
import warnings
from functools import partial
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from autonn.tables.columns import Column, Taken
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.preparation import Preparation
from autonn.training.filling import by_class, fit_fillers, with_fills
from experiments import tables

TABLES = ("wine_white", "concrete", "ames", "cpu_act", "satellite", "churn", "spambase", "hmda")
HIDDEN = 0.1


def own(fill, X, n_train, classes):
    """Every cell's fill. `by-class` is given the test rows' classes, which no search does."""
    columns = [Column(str(i), "number", values) for i, values in enumerate(X.T)]
    preparation, train = Preparation(fill=fill), Taken(columns, slice(n_train))
    encoder = Encoder.fit(train, preparation)
    if fill == "by-class":
        columns = [by_class(*pair, classes) for pair in zip(encoder.inputs, columns, strict=True)]
    elif fill in ("model", "hot-deck"):
        columns = with_fills(columns, fit_fillers(encoder, train, preparation))
    pairs = zip(encoder.inputs, columns, strict=True)
    return np.column_stack(
        [np.full(len(X), k.fill) if c.fills is None else c.fills for k, c in pairs]
    )


def theirs(imputer, X, n_train, classes):
    model = make_pipeline(StandardScaler(), imputer).fit(X[:n_train])
    return model[0].inverse_transform(model.transform(X))


FILLINGS = {
    name: partial(own, name) for name in ("median", "mean", "mode", "by-class", "model", "hot-deck")
}
FILLINGS |= {
    type(each).__name__: partial(theirs, each)
    for each in (SimpleImputer(), KNNImputer(), IterativeImputer(random_state=0))
}


def measured(name):
    data = tables.split(name, 0)
    truth = pd.concat([data.X, data.X_test]).select_dtypes("number").to_numpy(float)
    y, n_train = np.append(data.y, data.y_test), len(data.y)
    classes = y if data.classify else np.searchsorted(np.quantile(y, [0.25, 0.5, 0.75]), y)
    hidden = (np.random.default_rng(0).random(truth.shape) < HIDDEN) & ~np.isnan(truth)
    X, judged = np.where(hidden, np.nan, truth), hidden & (np.arange(len(y)) >= n_train)[:, None]
    for who, fill in FILLINGS.items():
        started = time.process_time()
        errors = ((fill(X, n_train, classes) - truth) / np.nanstd(truth, axis=0))[judged]
        seconds = time.process_time() - started
        yield {"table": name, "who": who, "error": np.sqrt(np.mean(errors**2)), "seconds": seconds}


def main():
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        found = pd.DataFrame(each for name in TABLES for each in measured(name))
    print(found.pivot(index="who", columns="table", values="error").round(2).to_string())
    means = found.groupby("who")[["error", "seconds"]].agg(geometric_mean)
    print(means.sort_values("error").round(3).to_string())


if __name__ == "__main__":
    main()
