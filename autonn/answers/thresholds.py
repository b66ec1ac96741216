"""What each threshold on the positive class's probability would have done on held-out rows."""

from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from autonn.answers.rows import EARLIER
from autonn.errors import AutoNNError
from autonn.results.findings import Findings
from autonn.results.thresholds import THRESHOLDS, Tallies
from autonn.sampling import Array

TAIL = 0.025
"""Of a 95% interval."""


def threshold_table(findings: Findings) -> pd.DataFrame:
    point = findings.fronts.pick
    if not findings.schema.classes:
        raise AutoNNError("Thresholds are for classes, and this model predicts numbers.")
    if point.tallies is None:
        earlier = EARLIER.format("its held-out probabilities")
        raise AutoNNError(
            f"Thresholds need held-out rows, and {findings.unassessed}."
            if point.domain
            else earlier
        )
    return at_each_threshold(point.tallies)


def at_each_threshold(tallies: Tallies) -> pd.DataFrame:
    yes, no = tallies.positives, tallies.negatives
    true, false = yes.total * yes.flagged, no.total * no.flagged
    n_flagged = yes.n_rows * yes.flagged + no.n_rows * no.flagged
    with np.errstate(all="ignore"):
        flagged = true + false
        shares = {
            "sensitivity": with_interval(yes.flagged, yes.n_rows),
            "specificity": with_interval(1 - no.flagged, no.n_rows),
            "ppv": with_interval(true / flagged, n_flagged),
            "npv": with_interval(
                (no.total - false) / (yes.total + no.total - flagged),
                yes.n_rows + no.n_rows - n_flagged,
            ),
        }
        shares["lift"] = shares["ppv"] / yes.total
        gains = shares["ppv"] - (1 - shares["ppv"]) * THRESHOLDS / (1 - THRESHOLDS)
        shares["net_benefit"] = np.where(flagged > 0, flagged * gains, 0)
    table = {"threshold": THRESHOLDS} | {name: each[0] for name, each in shares.items()}
    table["flagged"] = flagged
    for name, (_, low, high) in shares.items():
        table |= {f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(table)


def with_interval(shares: Array, n_rows: Array | float) -> Array:
    """(3, n_thresholds): the shares, and the ends of their Clopper-Pearson intervals."""
    from scipy.stats import beta

    shares = shares.clip(0, 1)
    hits, misses = shares * n_rows, (1 - shares) * n_rows
    low = np.where(hits == 0, 0, beta.ppf(TAIL, hits, misses + 1))
    high = np.where(misses == 0, 1, beta.isf(TAIL, hits + 1, misses))
    return np.array([shares, low, high])


def at_threshold(findings: Findings, threshold: float) -> Findings:
    """With a model that names the positive class from that probability on."""
    if len(findings.schema.classes) != 2:
        raise AutoNNError("A threshold is for a model of two classes.")
    if not (isinstance(threshold, Real) and 0 < threshold < 1):
        raise AutoNNError(f"A threshold is a probability between 0 and 1, and is {threshold!r}.")
    fronts, pick = findings.fronts, findings.fronts.pick
    factors = np.where(np.arange(2) == findings.objective.positive, 1 - threshold, threshold)
    model = replace(pick.model, committee=replace(pick.model.committee, factors=factors))
    points = [replace(each, model=model) if each is pick else each for each in fronts.points]
    return replace(findings, fronts=replace(fronts, points=points))
