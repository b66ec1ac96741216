"""The honest score with its interval, and the other figures that describe held-out predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autonn.assessment.metrics import Metric, Predictions
from autonn.networks.stack import Array

NESTED_WIDENING = 1.5
"""Outer folds share training rows, so their errors are not independent. For five folds Nadeau and
Bengio (2003) put the variance at 1 + 5/4 times the plain one, and this is the root of that."""
SEARCH_WIDENING = 1.22
"""The final model is one more search's, whose luck is in no outer fold. Set by coverage."""


@dataclass(frozen=True)
class Assessment:
    """A score from rows that the search never saw, and its 95% interval."""

    metric: str
    score: float
    low: float
    high: float
    method: str

    @classmethod
    def stored(cls, fields: dict[str, Any] | None) -> "Assessment | None":
        """A metric that is undefined on the held-out rows was stored as null."""
        if fields is None:
            return None
        numbers = (
            np.nan if fields[key] is None else fields[key] for key in ("score", "low", "high")
        )
        score, low, high = numbers
        return cls(fields["metric"], score, low, high, fields["method"])

    def __str__(self) -> str:
        interval = f"95%: {self.low:.4g} to {self.high:.4g}"
        return f"{self.metric} {self.score:.4g} ({interval}; {self.method})"


def assess(metric: Metric, predictions: Predictions, method: str) -> Assessment:
    """The interval is a bootstrap over blocks: rows, groups, or stretches of time."""
    present, blocks = np.unique(predictions.blocks, return_inverse=True)
    n, n_draws = len(present), 1000 if type(metric).resampled is Metric.resampled else 200
    counts = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), n_draws)
    draws = metric.sign * metric.resampled(predictions, blocks, counts)
    score, draws = metric.score(predictions), draws[np.isfinite(draws)]
    ends = np.quantile(draws, [0.025, 0.975]) if len(draws) else np.full(2, np.nan)
    # A bootstrap of few blocks is too narrow, by about what Student's t adds to the normal.
    widening = (1 + 2 / n) * (NESTED_WIDENING * SEARCH_WIDENING if method == "nested" else 1)
    low, high = score + widening * (ends - score)
    if len(draws) and draws.min() >= 0:
        low = max(low, 0)
    if len(draws) and metric.sign < 0 and draws.max() <= 1:
        high = min(high, 1)
    return Assessment(metric.name, score, float(min(low, score)), float(max(high, score)), method)


def difference(metric: Metric, ours: Predictions, theirs: Predictions) -> tuple[float, float]:
    """How much higher their loss is than ours on the same rows, and the standard error of that."""
    if type(metric).resampled is not Metric.resampled:
        ours, theirs = coarser(ours), coarser(theirs)
    paired = metric.block_losses(theirs) - metric.block_losses(ours)
    return metric.loss(theirs) - metric.loss(ours), float(paired.std(ddof=1) / np.sqrt(len(paired)))


def coarser(predictions: Predictions) -> Predictions:
    """With at most 40 blocks, for a scorer that has to be called once for each."""
    blocks = predictions.blocks * 40 // (predictions.blocks.max() + 1)
    return Predictions(**vars(predictions) | {"blocks": blocks})


def regression_figures(truth: Array, values: Array, weights: Array) -> dict[str, Any]:
    """For one output. "Within k" counts whole notches, for a target that is a rating."""

    def mean(terms: Array) -> float:
        return float(np.average(terms, weights=weights))

    errors, spread, centred = values - truth, truth - mean(truth), values - mean(values)
    variance, tiny = mean(spread**2) or np.nan, 1e-12 * np.abs(values).max()
    figures: dict[str, Any] = {
        "mae": mean(np.abs(errors)),
        "rmse": np.sqrt(mean(errors**2)),
        "rae": mean(np.abs(errors)) / (mean(np.abs(spread)) or np.nan),
        "rrse": np.sqrt(mean(errors**2) / variance),
        "r2": 1 - mean(errors**2) / variance,
        "correlation": (
            mean(spread * centred) / np.sqrt(variance * mean(centred**2))
            if np.ptp(values) > tiny
            else np.nan
        ),
    }
    if (truth == truth.round()).all() and np.ptp(truth) <= 30:
        figures |= notches(values.round().clip(truth.min(), truth.max()) - truth, weights)
    return figures


def notches(misses: Array, weights: Array) -> dict[str, float]:
    return {
        f"within_{k}": float(np.average(np.abs(misses) <= k, weights=weights)) for k in range(4)
    }


def roc(is_positive: Array, chances: Array, weights: Array) -> tuple[Array, Array]:
    """False and true positive rates at every cut, from (0, 0) to (1, 1)."""
    _, place = np.unique(-chances, return_inverse=True)
    false, true = (
        np.bincount(place + 1, weights * side).cumsum() for side in (~is_positive, is_positive)
    )
    return false / (false[-1] or np.nan), true / (true[-1] or np.nan)


def class_figures(predictions: Predictions, ordered: bool) -> dict[str, Any]:
    """The confusion matrix has a row for each actual class. AUC is each class against the rest."""
    truth, labels, weights = predictions.truth, predictions.labels, predictions.weights
    assert labels is not None
    n = predictions.values.shape[1]
    cells = truth * n + labels
    weighted = np.bincount(cells, weights, n * n).reshape(n, n)
    curves = [roc(truth == k, predictions.values[:, k], weights) for k in np.unique(truth)]
    figures = {
        "accuracy": np.trace(weighted) / weighted.sum(),
        "log_loss": Metric().loss(predictions),
        "auc": np.mean([np.trapezoid(true, false) for false, true in curves]),
        "hit_rates": (pd.Series(weighted.diagonal()) / weighted.sum(axis=1)).tolist(),
        "confusion": np.bincount(cells, minlength=n * n).reshape(n, n).tolist(),
    }
    return figures | (notches(labels - truth, weights) if ordered and n > 2 else {})


def figures(predictions: Predictions, classes: Any) -> list[dict[str, Any]]:
    """One set for a classification, and one for each output of a regression."""
    if predictions.labels is not None:
        return [class_figures(predictions, not any(isinstance(label, str) for label in classes))]
    pairs = zip(predictions.truth.T, predictions.values.T, strict=True)
    return [regression_figures(truth, values, predictions.weights) for truth, values in pairs]
