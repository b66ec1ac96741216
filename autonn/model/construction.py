"""Ratios and products of two columns, which a student may take beside them or in their place."""

from dataclasses import dataclass, replace

import numpy as np

from autonn.sampling import Array
from autonn.tables.encoding.number import LARGEST

FARTHEST_ZERO, LEAST_DIVISOR = 100, 0.005
"""Single precision sets both. A column's zero may be so many of its scales from its median, and a
divisor's lowest value has to be this share of its median."""


@dataclass(frozen=True)
class Construct:
    """first, second : matrix columns; zeros : where each has the value 0
    floor         : the least that a ratio divides by, from its zero on; None for a product
    centre, scale : of the result
    """

    first: int
    second: int
    zeros: tuple[float, float]
    floor: float | None
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def fit(cls, Z: Array, bounds: Array, columns: Array, is_ratio: bool) -> "Construct":
        """bounds : as an encoder gives them. A new row's divisor may be half the lowest."""
        first, second = columns.tolist()
        lowest, _, zero = bounds[:, second].tolist()
        floor = max(lowest - zero, LEAST_DIVISOR * max(abs(zero), 1e-3)) / 2
        bare = cls(first, second, (float(bounds[2, first]), zero), floor if is_ratio else None)
        values = bare.unscaled(Z)
        low, centre, high = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
        return replace(bare, centre=centre, scale=high - low or float(values.std()) or 1.0)

    def unscaled(self, Z: Array) -> Array:
        a, b = (Z[:, [self.first, self.second]].astype(float) - self.zeros).T
        return a * b if self.floor is None else a / np.maximum(b, self.floor)

    def values(self, Z: Array) -> Array:
        return ((self.unscaled(Z) - self.centre) / self.scale).clip(-LARGEST, LARGEST)

    @property
    def sign(self) -> str:
        return "*" if self.floor is None else "/"


@dataclass(frozen=True)
class Construction:
    """kept : the matrix columns that also enter as they are. The constructs follow them."""

    kept: Array
    constructs: list[Construct]

    def matrix(self, Z: Array) -> Array:
        made = [each.values(Z).astype(Z.dtype) for each in self.constructs]
        return np.column_stack([Z[:, self.kept], *made])


def can_enter(bounds: Array) -> Array:
    """For each matrix column, whether it may be part of a construct."""
    return np.abs(bounds[2]) <= FARTHEST_ZERO


def can_divide(bounds: Array) -> Array:
    lowest, _, zero = bounds
    return can_enter(bounds) & (zero < 0) & (lowest - zero >= LEAST_DIVISOR * -zero)
