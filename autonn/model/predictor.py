"""Typed columns to predictions: an encoder and a committee."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from autonn.model.committee import Committee
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Architecture
from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.filling import Filler
from autonn.tables.encoding.number import Number

BLOCK_ROWS = 16384
"""Rows that are encoded at once, which bounds the memory that a prediction takes."""


@dataclass(frozen=True)
class Source:
    """known : None for a ratio or a product"""

    name: str
    known: Number | Category | None


@dataclass(frozen=True)
class Predictor:
    """One point of the front: `loss` is the search's own, and no honest score."""

    encoder: Encoder
    committee: Committee
    topology: str
    parameters: int
    cost: float
    loss: float
    fillers: list[Filler] = field(default_factory=list)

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
    def sources(self) -> list[Source]:
        """What enters the network: the inputs, unless it has a construction."""
        inputs, owners = self.encoder.inputs, self.encoder.owners
        if not (construction := self.committee.construction):
            return [Source(each.name, each) for each in inputs]
        kept = [inputs[i] for i in np.unique(owners[construction.kept])]
        made = [
            f"{inputs[owners[each.first]].name} {each.sign} {inputs[owners[each.second]].name}"
            for each in construction.constructs
        ]
        return [*(Source(each.name, each) for each in kept), *(Source(n, None) for n in made)]

    @property
    def constructed(self) -> list[str]:
        return [each.name for each in self.sources if each.known is None]

    @property
    def source_of(self) -> Array:
        """For each column that the basis reads, its place among the `sources`."""
        widths = [each.known.width if each.known else 1 for each in self.sources]
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def is_directed(self) -> bool:
        return bool(self.encoder.directions.any())

    @cached_property
    def helpers(self) -> list[Number | Category]:
        """The columns that are no inputs, and that an input's gaps are filled from."""
        found = {known.name: known for each in self.fillers for known in each.helpers.inputs}
        return [known for name, known in found.items() if name not in self.inputs]

    def filled(self, columns: list[Column], helpers: Mapping[str, Column]) -> list[Column]:
        """The inputs, as `predict` takes them."""
        if not self.fillers:
            return columns
        inputs = dict(zip(self.inputs, columns, strict=True))
        made = {e.name: e.filled(inputs[e.name], {**helpers, **inputs}) for e in self.fillers}
        return list((inputs | made).values())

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
    shape: Architecture,
    n_inputs: int,
    n_outputs: int,
    n_rows: int,
    logged: bool = False,
    constructs: tuple[str, ...] = (),
) -> str:
    """Such as "5-16-1 tanh" or "rbf 5-40-1". It counts the user's columns, not their features.

    constructs : the kind of each, "ratio" or "product"
    """
    units = FAMILIES[shape.family].units(shape, n_rows)
    sizes = "-".join(map(str, (n_inputs, *units, n_outputs)))
    if shape.family != "mlp":
        return f"{shape.family} {sizes}"
    kind = shape.activation
    if not units or kind == "linear":  # squashed or binned numbers give each input a curve
        kind = "constant" if not n_inputs else "linear" if shape.numbers == "linear" else "additive"
    made = "".join(f", {n} {name}{'s' * (n > 1)}" for name, n in Counter(constructs).items())
    link = ", log link" * (logged and n_inputs > 0)
    return f"{sizes} {kind}" + " skip" * shape.skip + made + link
