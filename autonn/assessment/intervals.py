"""A score's interval, and the paired difference between two models."""

from dataclasses import dataclass

import numpy as np

from autonn.problem.metrics import Metric, Predictions
from autonn.results.scores import Assessment, Method

SCORE_BLOCKS = 400
"""The most blocks that rows are resampled in; more would not change an interval."""
NESTED_WIDENING = 1.5
"""Outer folds share training rows, so their errors are not independent. For five folds Nadeau and
Bengio (2003) put the variance at 1 + 5/4 times the plain one, and this is the root of that."""
SEARCH_WIDENING = 1.22
"""The final model is one more search's, whose luck is in no outer fold. Set by coverage."""


def assess(metric: Metric, predictions: Predictions, method: Method) -> Assessment:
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


@dataclass(frozen=True)
class Difference:
    """How much higher their loss is than ours on the same rows, and the standard error of that."""

    value: float
    error: float


def difference(metric: Metric, ours: Predictions, theirs: Predictions) -> Difference:
    if type(metric).resampled is not Metric.resampled:
        ours, theirs = coarser(ours), coarser(theirs)
    paired = metric.block_losses(theirs) - metric.block_losses(ours)
    error = float(paired.std(ddof=1) / np.sqrt(len(paired)))
    return Difference(metric.loss(theirs) - metric.loss(ours), error)


def coarser(predictions: Predictions) -> Predictions:
    """With at most 40 blocks, for a scorer that has to be called once for each."""
    blocks = predictions.blocks * 40 // (predictions.blocks.max() + 1)
    return Predictions(**vars(predictions) | {"blocks": blocks})
