"""Every interval and every test: of one model's score, and of the difference between two."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from autonn.errors import warnings_off
from autonn.problem.metrics import Metric, Predictions, default_metric
from autonn.results.scores import Assessment, Method
from autonn.sampling import Array

LEVEL = 0.95
SCORE_BLOCKS = 400
"""The most blocks that rows are resampled in; more would not change an interval."""
LEAST_BLOCKS = 4
"""With fewer, their spread says nothing, and there is no interval and no test."""
DRAWS, SCORER_DRAWS, SCORER_BLOCKS = 1000, 200, 40
"""Of the bootstrap; and for a scorer, which has to be called for each draw and each block."""
UNSEEN = 2
"""Rows as bad as the worst known one, that a sample may well have missed. No bootstrap can draw
what is not there: a rare wrong label, or the far end of a long tail."""
NESTED_WIDENING = 1.5
"""Outer folds share training rows, so their errors are not independent. For five folds Nadeau and
Bengio (2003) put the variance at 1 + 5/4 times the plain one, and this is the root of that."""
SEARCH_WIDENING = 1.22
"""The final model comes from one more search, whose chance is in no outer fold. Set by coverage."""


def assess(
    metric: Metric, predictions: Predictions, method: Method, trained: Predictions | None = None
) -> Assessment:
    """The interval is a bootstrap over blocks: rows, groups, or stretches of time.

    trained : the same model on its training rows, which only show how bad a row can be
    """
    present, blocks = np.unique(predictions.blocks, return_inverse=True)
    n, loss = len(present), metric.loss(predictions)
    if n < LEAST_BLOCKS or not math.isfinite(loss):
        return Assessment(metric.name, metric.sign * loss, math.nan, math.nan, method)
    unlucky = np.fmax(loss, metric.loss(with_unseen(predictions, trained)))

    def resampled(drawn: Array, axis: int) -> Array:
        counts = np.array([np.bincount(each, minlength=n) for each in np.atleast_2d(drawn)])
        losses = metric.resampled(predictions, blocks, counts)
        return np.nan_to_num(losses, nan=unlucky).reshape(drawn.shape[:-1])

    with warnings_off():  # that all draws are alike
        found = stats.bootstrap(
            (np.arange(n),),
            resampled,
            n_resamples=DRAWS if metric.is_mean else SCORER_DRAWS,
            confidence_level=LEVEL,
            method="percentile",
            rng=0,
        )
    # A bootstrap of few blocks is too narrow, by what Student's t adds to the normal.
    widening = critical(n) / critical(math.inf) * math.sqrt(n / (n - 1))
    widening *= NESTED_WIDENING * SEARCH_WIDENING if method == "nested" else 1
    best, worst = loss + widening * (np.array(found.confidence_interval) - loss)
    low, high = sorted(metric.sign * np.array([min(best, loss), max(worst, unlucky)]))
    scores = metric.sign * found.bootstrap_distribution
    if scores.min() >= 0 and metric.sign * unlucky >= 0:
        low = max(low, 0)
    if metric.sign < 0 and scores.max() <= 1:
        high = min(high, 1)
    return Assessment(metric.name, metric.sign * loss, float(low), float(high), method)


def critical(n_blocks: float) -> float:
    """The standard errors on each side of an interval."""
    return float(stats.t.isf((1 - LEVEL) / 2, n_blocks - 1))


def with_unseen(predictions: Predictions, trained: Predictions | None) -> Predictions:
    """With a few more rows like the worst, which may be a usual row with a wrong label."""
    known = [predictions, *filter(None, [trained])]
    if predictions.labels is not None:
        usual = predictions.take(
            np.argsort(predictions.values.max(axis=1))[[len(predictions.truth) // 2]]
        )
        known.append(replace(usual, truth=usual.values.argsort(axis=1)[:, -2]))
    rows = Predictions.joined(known)
    worst = np.argmax(default_metric(predictions.truth).rows(rows) * rows.weights)
    return Predictions.joined([predictions, rows.take(np.full(UNSEEN, worst))])


@dataclass(frozen=True)
class Difference:
    """How much higher their loss is than ours on the same rows, with its interval.

    error  : its standard error
    errors : how many of those it lies from zero
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    error: float = math.nan
    errors: float = math.nan
    p_value: float = math.nan


def difference(
    metric: Metric, ours: Predictions, theirs: Predictions, method: Method = "holdout"
) -> Difference:
    """A paired t-test on the jackknife over blocks.

    Losses that are positive are compared by their ratio. Under a long tail one row may hold most of
    the larger, and a difference would be unsure even where one is a hundred times the other.
    """
    if not metric.is_mean:
        ours, theirs = coarser(ours), coarser(theirs)
    n, own = len(np.unique(ours.blocks)), metric.loss(ours)
    value = metric.loss(theirs) - own
    if n < LEAST_BLOCKS or not math.isfinite(value):
        return Difference(value)
    both = np.array([[metric.loss(p), *metric.without_each_block(p)] for p in (ours, theirs)])
    both = np.where(np.isnan(both), both[:, :1], both)
    by_ratio = both.min() > 0
    whole, *without = np.diff(np.log(both) if by_ratio else both, axis=0)[0]
    error = (n - 1) * float(stats.sem(without)) * (NESTED_WIDENING if method == "nested" else 1)
    ends = whole + critical(n) * error * np.array([-1, 1])
    low, high = own * np.expm1(np.minimum(ends, 50)) if by_ratio else ends
    errors = whole / error if error else math.copysign(math.inf, whole) if whole else 0.0
    p_value = float(2 * stats.t.sf(abs(errors), n - 1))
    return Difference(value, low, high, error * (own if by_ratio else 1), errors, p_value)


def coarser(predictions: Predictions) -> Predictions:
    blocks = predictions.blocks * SCORER_BLOCKS // (predictions.blocks.max() + 1)
    return replace(predictions, blocks=blocks)
