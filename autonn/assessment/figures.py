"""The figures that describe held-out predictions, beside their score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import metrics

from autonn.problem.metrics import Metric, Predictions
from autonn.results.scores import ClassFigures, Figures, RegressionFigures
from autonn.sampling import Array

RATING_SPAN, NOTCHES = 30, 4
"""Whole numbers within this span are a rating, and misses of under so many notches are told."""


def regression_figures(truth: Array, values: Array, weights: Array) -> RegressionFigures:
    weighted = {"sample_weight": weights}
    mae, r2 = metrics.mean_absolute_error(truth, values, **weighted), np.nan
    rae = correlation = np.nan
    if np.ptp(truth):
        mean = np.full(len(truth), np.average(truth, weights=weights))
        rae = mae / metrics.mean_absolute_error(truth, mean, **weighted)
        r2 = metrics.r2_score(truth, values, **weighted)
        if np.ptp(values) > 1e-12 * np.abs(values).max():
            covariance = np.cov(truth, values, aweights=weights)
            correlation = covariance[0, 1] / np.sqrt(covariance.diagonal()).prod()
    is_rating = (truth == truth.round()).all() and np.ptp(truth) <= RATING_SPAN
    misses = values.round().clip(truth.min(), truth.max()) - truth
    return RegressionFigures(
        mae=mae,
        rmse=metrics.root_mean_squared_error(truth, values, **weighted),
        rae=rae,
        rrse=np.sqrt(1 - r2),
        r2=r2,
        correlation=correlation,
        within=notches(misses, weights) if is_rating else [],
    )


def notches(misses: Array, weights: Array) -> list[float]:
    return [float(np.average(np.abs(misses) <= k, weights=weights)) for k in range(NOTCHES)]


def class_figures(predictions: Predictions, ordered: bool) -> ClassFigures:
    truth, labels, chances = predictions.truth, predictions.labels, predictions.values
    assert labels is not None
    classes, present = np.arange(chances.shape[1]), np.unique(truth)
    weighted = {"sample_weight": predictions.weights}
    aucs = [np.nan]
    if len(present) > 1:
        aucs = [metrics.roc_auc_score(truth == k, chances[:, k], **weighted) for k in present]
    hit_rates = metrics.recall_score(
        truth, labels, labels=classes, average=None, zero_division=np.nan, **weighted
    )
    return ClassFigures(
        accuracy=metrics.accuracy_score(truth, labels, **weighted),
        log_loss=Metric().loss(predictions),
        auc=float(np.mean(aucs)),
        hit_rates=hit_rates.tolist(),
        confusion=metrics.confusion_matrix(truth, labels, labels=classes).tolist(),
        within=notches(labels - truth, predictions.weights) if ordered and len(classes) > 2 else [],
    )


def figures(predictions: Predictions, classes: Sequence[Any]) -> list[Figures]:
    """One set for a classification, and one for each output of a regression."""
    if predictions.labels is not None:
        return [class_figures(predictions, not any(isinstance(label, str) for label in classes))]
    pairs = zip(predictions.truth.T, predictions.values.T, strict=True)
    return [regression_figures(truth, values, predictions.weights) for truth, values in pairs]
