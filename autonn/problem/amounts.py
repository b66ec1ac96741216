"""Counts and amounts: which targets may have a log link, and their exposure."""

from collections.abc import Sequence

import numpy as np

from autonn.errors import AutoNNError
from autonn.tables.columns import Column
from autonn.tables.reading.table import Table
from autonn.tables.target import Target, exposure_in

POISSON, TWEEDIE = 1.0, 1.5
"""The powers for counts, and for amounts: midway to a gamma, as is usual for costs with zeros."""
LARGEST_COUNT = 10_000
"""Whole numbers that go higher are mostly money, whose spread grows faster than a count's."""
LEAST_VARIATION, LEAST_SKEW = 0.4, 0.5
"""With less spread over its mean, or less skew, a target is much like its logarithm."""


def power_of(target: Target, exposed: bool) -> float:
    """Of the Tweedie loss that suits it; 0 if a log link is not worth trying."""
    if target.classes or target.n_outputs > 1 or (values := target.values).min() < 0:
        return 0
    centred = (values - values.mean()) / values.std()
    skewed = values.std() > LEAST_VARIATION * values.mean() and (centred**3).mean() > LEAST_SKEW
    if not (exposed or skewed):
        return 0
    return POISSON if values.max() <= LARGEST_COUNT and not (values % 1).any() else TWEEDIE


def exposure_of(table: Table, name: str, targets: Sequence[Target]) -> Column:
    if any(target.classes or target.n_outputs > 1 for target in targets):
        raise AutoNNError("An exposure is for counts or amounts, each with a network of its own.")
    values = exposure_in(table, name, np.any([target.known for target in targets], axis=0))
    for target in targets:
        amounts = target.values[:, 0]
        if (wrong := (amounts < 0) | ((amounts > 0) & (values == 0))).any():
            at = wrong.argmax()
            raise AutoNNError(
                f"Data row {table.frame.index[at] + 1} has {amounts[at]:g} of {target.name!r} in "
                f"an exposure of {values[at]:g}. A count or an amount is never negative, and is 0 "
                "where its exposure is."
            )
    return Column(name, "number", values)
