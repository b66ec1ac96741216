"""What the held-out predictions of the variants say of each input."""

import math
from collections.abc import Sequence
from dataclasses import replace

from autonn.assessment.evidence.permutation import Importance
from autonn.assessment.evidence.variants import TWIN, Variants
from autonn.assessment.intervals import Difference, difference
from autonn.problem.metrics import Metric, Predictions
from autonn.results.inputs import NEEDED, UNTESTED, UNUSED, Evidence
from autonn.strategies.messages import Inputs

ADDITION_ERRORS, ADDITION_SHARE = 3, 0.03
"""Twenty additions are tried, so one has to gain this many errors, and this share of the loss."""
RECOVERED = 0.75
"""The share of the loss added without an input that a substitute has to take back."""
LEANING_ERRORS = 4
"""A model leans on an input if shuffling it costs this many errors more than retraining without."""


def verdict(change: Difference, needed: bool) -> str:
    return UNTESTED if math.isnan(change.p_value) else NEEDED if needed else UNUSED


def verdicts(
    variants: Variants,
    metric: Metric,
    predictions: dict[Inputs, Predictions],
    importances: dict[int, Importance],
    names: Sequence[str],
) -> dict[int, Evidence]:
    base, found = predictions[variants.selected], dict[int, Evidence]()

    def change(without: int | None = None, plus: int | None = None) -> Difference:
        return difference(metric, base, predictions[variants.changed(without, plus)])

    def mark_replaceable(i: int, by: int) -> None:
        found[i] = replace(
            found[i], verdict=f"replaceable by {names[by]}", replaceable_by=names[by]
        )

    least_gain = ADDITION_SHARE * metric.loss(base)
    for other in variants.others:
        added = change(plus=other)
        helps = -added.errors > ADDITION_ERRORS and -added.value > least_gain
        found[other] = Evidence(verdict(added, helps), gain_if_added=-added.value)
    for i in variants.tested:
        without, importance = change(without=i), importances[i]
        found[i] = Evidence(
            verdict=verdict(without, without.low > 0),
            loss_added=without.value,
            low=without.low,
            high=without.high,
            permutation=importance.loss_added,
            signal=importance.signal,
        )
        if without.low > 0:
            left = {s.other: change(i, s.other).value for s in variants.swaps if s.selected == i}
            for other in sorted(left, key=left.__getitem__, reverse=True):
                if left[other] <= (1 - RECOVERED) * without.value:
                    mark_replaceable(i, by=other)
                    mark_replaceable(other, by=i)
        elif relative := variants.relatives.get(i):
            # The model leans on it, yet a retrained one does without: others say the same.
            leans = importance.loss_added > max(without.value, 0) + LEANING_ERRORS * without.error
            if relative.correlation >= TWIN or leans:
                mark_replaceable(i, by=relative.input)
    for group in variants.groups:
        together = difference(metric, base, predictions[variants.outside(group)]).value
        label = " + ".join(names[i] for i in group)
        found |= {i: replace(found[i], group=label, group_loss_added=together) for i in group}
    return found
