"""Typed columns to predictions: an encoder and a committee."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autonn.model.committee import Committee
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Architecture, Array
from autonn.tables.columns import Column
from autonn.tables.encoding.encoder import Encoder

BLOCK_ROWS = 16384
"""Rows that are encoded at once, which bounds the memory that a prediction takes."""


@dataclass(frozen=True)
class Predictor:
    """One point of the front: `loss` is the search's own, and no honest score."""

    encoder: Encoder
    committee: Committee
    topology: str
    parameters: int
    cost: float
    loss: float

    @cached_property
    def inputs(self) -> list[str]:
        return [each.name for each in self.encoder.inputs]

    @property
    def n_weights(self) -> int:
        """Over all members; `parameters` are those of one."""
        return self.committee.size * self.parameters

    @property
    def categories(self) -> list[str]:
        return [each.name for each in self.encoder.inputs if each.kind == "category"]

    @cached_property
    def is_directed(self) -> bool:
        return bool(self.encoder.directions.any())

    def predict(self, columns: Sequence[Column], n_rows: int) -> Array:
        if n_rows <= BLOCK_ROWS:
            Z = self.encoder.encode(columns, n_rows)
            # In single precision, rounding alone could make a flat stretch go the wrong way.
            return self.committee.predict(Z.astype(float) if self.is_directed else Z)
        blocks = [slice(i, min(i + BLOCK_ROWS, n_rows)) for i in range(0, n_rows, BLOCK_ROWS)]
        return np.concatenate(
            [
                self.predict([c.take(rows) for c in columns], rows.stop - rows.start)
                for rows in blocks
            ]
        )


def topology(
    shape: Architecture, n_inputs: int, n_outputs: int, n_rows: int, logged: bool = False
) -> str:
    """Such as "5-16-1 tanh" or "rbf 5-40-1". It counts the user's columns, not their features."""
    units = FAMILIES[shape.family].units(shape, n_rows)
    sizes = "-".join(map(str, (n_inputs, *units, n_outputs)))
    if shape.family != "mlp":
        return f"{shape.family} {sizes}"
    kind = shape.activation
    if not units or kind == "linear":  # squashed or binned numbers give each input a curve
        kind = "constant" if not n_inputs else "linear" if shape.numbers == "linear" else "additive"
    return f"{sizes} {kind}" + " skip" * shape.skip + ", log link" * (logged and n_inputs > 0)
