"""Raw columns to predictions: an encoder, a committee of networks and a decision rule."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autonn.networks.families import FAMILIES
from autonn.networks.losses import probabilities
from autonn.networks.stack import Architecture, Array, Weights
from autonn.tables.basis import Basis, LazyFeatures
from autonn.tables.columns import Column
from autonn.tables.encoder import Encoder

BLOCK_ROWS = 16384
PLAIN = ("topology", "parameters", "cost", "loss")


@dataclass(frozen=True)
class Committee:
    """Networks of one topology, averaged.

    Each network's scores are multiplied by `gain` and `offset` is added, both (n_outputs,). That
    gives values in the target's units, or calibrated logits. A class is named where its
    probability times its entry in `factors` is the largest; a regression has no factors.
    """

    architecture: Architecture
    basis: Basis
    weights: Weights
    gain: Array
    offset: Array
    factors: Array

    @property
    def size(self) -> int:
        return max(map(len, self.weights.values()))

    def parameters(self, n_rows: int) -> int:
        """Of one network, trained on `n_rows` rows."""
        family = FAMILIES[self.architecture.family]
        return family.parameters(self.architecture, len(self.basis.gain), len(self.gain), n_rows)

    def predict(self, Z: Array) -> Array:
        """An encoded matrix to (n_rows, n_outputs) values or (n_rows, n_classes) probabilities."""
        family = FAMILIES[self.architecture.family]
        scores = family.predict(self.weights, self.architecture, LazyFeatures(self.basis, Z))
        if not len(self.factors):
            return scores.mean(axis=0, dtype=np.float64).T * self.gain + self.offset
        logits = scores.transpose(1, 0, 2) * self.gain[:, None, None] + self.offset[:, None, None]
        return probabilities(logits).mean(axis=1).T

    def decide(self, predicted: Array) -> Array | None:
        """The position of the class to name in each row."""
        return (predicted * self.factors).argmax(axis=1) if len(self.factors) else None

    def to_tree(self) -> dict[str, Any]:
        return vars(self) | {"architecture": asdict(self.architecture), "basis": vars(self.basis)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> "Committee":
        genes = tree["architecture"] | {"hidden": tuple(tree["architecture"]["hidden"])}
        arrays = (tree[name] for name in ("weights", "gain", "offset", "factors"))
        return cls(Architecture(**genes), Basis(**tree["basis"]), *arrays)


@dataclass(frozen=True)
class Predictor:
    """One point of the front: `loss` is the search's own, and no honest score."""

    encoder: Encoder
    committee: Committee
    topology: str
    parameters: int
    cost: float
    loss: float | None

    @cached_property
    def inputs(self) -> list[str]:
        return [each.name for each in self.encoder.inputs]

    def predict(self, columns: Sequence[Column], n_rows: int) -> Array:
        if n_rows <= BLOCK_ROWS:
            return self.committee.predict(self.encoder.encode(columns, n_rows))
        blocks = [slice(i, min(i + BLOCK_ROWS, n_rows)) for i in range(0, n_rows, BLOCK_ROWS)]
        return np.concatenate(
            [
                self.predict([c.take(rows) for c in columns], rows.stop - rows.start)
                for rows in blocks
            ]
        )

    def to_tree(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in PLAIN}
        return plain | {"encoder": self.encoder.to_json(), "committee": self.committee.to_tree()}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> "Predictor":
        encoder, committee = (
            Encoder.from_json(tree["encoder"]),
            Committee.from_tree(tree["committee"]),
        )
        return cls(encoder, committee, *(tree[name] for name in PLAIN))


def topology(shape: Architecture, n_inputs: int, n_outputs: int, n_rows: int) -> str:
    """Such as "5-16-1 tanh" or "rbf 5-40-1". It counts the user's columns, not their features."""
    units = FAMILIES[shape.family].units(shape, n_rows)
    sizes = "-".join(map(str, (n_inputs, *units, n_outputs)))
    if shape.family != "mlp":
        return f"{shape.family} {sizes}"
    kind = shape.activation if units else "linear" if n_inputs else "constant"
    return f"{sizes} {kind}" + " skip" * shape.skip
