"""12%, 12 and 0.12 may all be one value. Here a column is put on the scale that a model learnt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from autonn.errors import AutoNNError

STYLE = "%"
RATIOS = 2
"""A column that was learnt up to this may have held ratios, such as 1.2 for 120%."""


def style_of(name: str, cells: Sequence[str]) -> str | None:
    """Of the cells that hold a number other than zero."""
    signed = [cell for cell in cells if "%" in cell]
    if signed and len(signed) < len(cells):
        bare = next(cell for cell in cells if "%" not in cell)
        raise AutoNNError(
            f"Column {name!r} mixes percentages like {signed[0]!r} with plain numbers like "
            f"{bare!r}, which may be fractions. Write all of them in one way."
        )
    return STYLE if signed else None


def divisor(name: str, values: NDArray[np.float64], signed: bool, low: float, high: float) -> int:
    """For new values that have a % sign if `signed`, where the learnt ones from `low` to `high`
    had none; or the other way round."""
    extent, size = max(abs(low), abs(high)), np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(size):
        return 1
    if not signed:
        if 100 * np.median(size) <= extent + (high - low) / 2:
            raise AutoNNError(
                f"Column {name!r} was learnt as percentages, and now holds numbers like "
                f"{size[0]:g}, which may be fractions. Write them with a % sign, such as 12%."
            )
        return 1
    if extent <= 1:
        return 100
    if extent <= RATIOS or size.min() / 100 <= extent < np.median(size) / RATIOS:
        raise AutoNNError(
            f"Column {name!r} was learnt as plain numbers from {low:g} to {high:g}, so "
            f"{size[0]:g}% could be {size[0]:g} or {size[0] / 100:g}. Write it as in training."
        )
    return 1
