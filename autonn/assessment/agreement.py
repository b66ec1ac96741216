"""Calibration and discrimination, as TRIPOD+AI asks for them."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from autonn.assessment.intervals import NESTED_WIDENING
from autonn.assessment.regression import estimates, regressed
from autonn.problem.metrics import Predictions
from autonn.results.review import Agreement, Estimate
from autonn.results.scores import Method
from autonn.sampling import Array

SUREST = 1e-7
"""The nearest that a probability is taken to be to 0 or 1: single precision knows no nearer."""
WIDEST_SHIFT = 60
"""In log odds; it takes the surest probability to the other end."""


def agreement(made: Predictions, positive: int | None, method: Method) -> list[Agreement]:
    shares = made.weights / made.weights.sum()
    widening = NESTED_WIDENING if method == "nested" else 1

    def estimate(value: float, influence: Array) -> Estimate:
        return estimates(np.array([value]), influence[:, None], made.blocks, widening)[0]

    def mean(values: Array) -> Estimate:
        return estimate(shares @ values, shares * (values - shares @ values))

    def of_numbers(truth: Array, values: Array) -> Agreement:
        values = values.astype(float)
        line, influence = regressed(values[:, None], truth, shares, "identity")
        slope = estimate(line[1], influence[:, 1])
        return Agreement(float(shares @ truth), float(shares @ values), mean(truth - values), slope)

    if positive is None:
        return [of_numbers(*pair) for pair in zip(made.truth.T, made.values.T, strict=True)]
    happened, chances = 1.0 * (made.truth == positive), made.values[:, positive].astype(float)
    observed, expected = float(shares @ happened), float(shares @ chances)
    brier = within_one(mean(np.square(happened - chances)))
    if not np.ptp(happened):
        return [Agreement(observed, expected, Estimate(), Estimate(), brier)]
    odds = logit(chances.clip(SUREST, 1 - SUREST))
    shift = brentq(lambda a: shares @ expit(odds + a) - observed, -WIDEST_SHIFT, WIDEST_SHIFT)
    shifted = expit(odds + shift)
    intercept = estimate(shift, shares * (happened - shifted) / (shares @ (shifted - shifted**2)))
    line, influence = regressed(odds[:, None], happened, shares, "logit")
    auc = within_one(estimate(*area_under_roc(chances, happened, shares)))
    return [
        Agreement(observed, expected, intercept, estimate(line[1], influence[:, 1]), brier, auc)
    ]


def area_under_roc(chances: Array, happened: Array, shares: Array) -> tuple[float, Array]:
    """And each row's influence, from the share of the other class that it outranks (DeLong)."""
    yes, no = (each / each.sum() for each in (shares * happened, shares * (1 - happened)))
    ranks = np.unique(chances, return_inverse=True)[1]

    def below(weights: Array) -> Array:
        tied = np.bincount(ranks, weights)
        return (np.cumsum(tied) - tied / 2)[ranks]

    area = float(yes @ below(no))
    return area, yes * (below(no) - area) + no * (1 - below(yes) - area)


def within_one(share: Estimate) -> Estimate:
    """A share of exactly 0 or 1 has no spread to make an interval from."""
    if share.high - share.low < SUREST:
        return Estimate(share.value, math.nan, math.nan)
    return Estimate(share.value, *np.clip([share.low, share.high], 0, 1).tolist())
