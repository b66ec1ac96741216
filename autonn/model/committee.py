"""An encoded matrix to predictions: trained networks, their calibration and the decision."""

from dataclasses import dataclass

from autonn.model.calibration import Calibration
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Architecture, Array, Weights
from autonn.tables.encoding.basis import Basis, LazyFeatures


@dataclass(frozen=True)
class Committee:
    """Networks of one topology, averaged.

    A class is named where its probability times its entry in `factors` is the largest; a
    regression has no factors.
    """

    architecture: Architecture
    basis: Basis
    weights: Weights
    calibration: Calibration
    factors: Array

    @property
    def size(self) -> int:
        return max(map(len, self.weights.values()))

    def parameters(self, n_rows: int) -> int:
        """Of one network, trained on `n_rows` rows."""
        n_features, n_outputs = len(self.basis.gain), len(self.calibration.gain)
        family = FAMILIES[self.architecture.family]
        return family.parameters(self.architecture, n_features, n_outputs, n_rows)

    def predict(self, Z: Array) -> Array:
        """An encoded matrix to (n_rows, n_outputs) values or (n_rows, n_classes) probabilities."""
        family = FAMILIES[self.architecture.family]
        scores = family.predict(self.weights, self.architecture, LazyFeatures(self.basis, Z))
        return self.calibration.outputs(scores)

    def decide(self, predicted: Array) -> Array | None:
        """The position of the class to name in each row."""
        return (predicted * self.factors).argmax(axis=1) if len(self.factors) else None
