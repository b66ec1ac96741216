"""The figures that describe held-out predictions, beside their score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from autonn.networks.stack import Array
from autonn.problem.metrics import Metric, Predictions
from autonn.results.scores import ClassFigures, Figures, RegressionFigures

RATING_SPAN, NOTCHES = 30, 4
"""Whole numbers within this span are a rating, and misses of under so many notches are told."""


def regression_figures(truth: Array, values: Array, weights: Array) -> RegressionFigures:
    def mean(terms: Array) -> float:
        return float(np.average(terms, weights=weights))

    errors, spread, centred = values - truth, truth - mean(truth), values - mean(values)
    variance, correlation, within = mean(spread**2) or np.nan, np.nan, []
    if np.ptp(values) > 1e-12 * np.abs(values).max():
        correlation = mean(spread * centred) / np.sqrt(variance * mean(centred**2))
    if (truth == truth.round()).all() and np.ptp(truth) <= RATING_SPAN:
        within = notches(values.round().clip(truth.min(), truth.max()) - truth, weights)
    return RegressionFigures(
        mae=mean(np.abs(errors)),
        rmse=np.sqrt(mean(errors**2)),
        rae=mean(np.abs(errors)) / (mean(np.abs(spread)) or np.nan),
        rrse=np.sqrt(mean(errors**2) / variance),
        r2=1 - mean(errors**2) / variance,
        correlation=correlation,
        within=within,
    )


def notches(misses: Array, weights: Array) -> list[float]:
    return [float(np.average(np.abs(misses) <= k, weights=weights)) for k in range(NOTCHES)]


def roc(is_positive: Array, chances: Array, weights: Array) -> tuple[Array, Array]:
    """False and true positive rates at every cut, from (0, 0) to (1, 1)."""
    _, place = np.unique(-chances, return_inverse=True)
    false, true = (
        np.bincount(place + 1, weights * side).cumsum() for side in (~is_positive, is_positive)
    )
    return false / (false[-1] or np.nan), true / (true[-1] or np.nan)


def class_figures(predictions: Predictions, ordered: bool) -> ClassFigures:
    truth, labels, weights = predictions.truth, predictions.labels, predictions.weights
    assert labels is not None
    n = predictions.values.shape[1]
    cells = truth * n + labels
    weighted = np.bincount(cells, weights, n * n).reshape(n, n)
    curves = [roc(truth == k, predictions.values[:, k], weights) for k in np.unique(truth)]
    return ClassFigures(
        accuracy=np.trace(weighted) / weighted.sum(),
        log_loss=Metric().loss(predictions),
        auc=float(np.mean([np.trapezoid(true, false) for false, true in curves])),
        hit_rates=(pd.Series(weighted.diagonal()) / weighted.sum(axis=1)).tolist(),
        confusion=np.bincount(cells, minlength=n * n).reshape(n, n).tolist(),
        within=notches(labels - truth, weights) if ordered and n > 2 else [],
    )


def figures(predictions: Predictions, classes: Sequence[Any]) -> list[Figures]:
    """One set for a classification, and one for each output of a regression."""
    if predictions.labels is not None:
        return [class_figures(predictions, not any(isinstance(label, str) for label in classes))]
    pairs = zip(predictions.truth.T, predictions.values.T, strict=True)
    return [regression_figures(truth, values, predictions.weights) for truth, values in pairs]
