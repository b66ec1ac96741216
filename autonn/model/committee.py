"""An encoded matrix to predictions: trained networks, their calibration and the decision."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autonn.model.calibration import Calibration
from autonn.model.construction import Construction
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Architecture, Weights
from autonn.sampling import Array
from autonn.tables.encoding.basis import Basis, LazyFeatures


@dataclass(frozen=True)
class Curves:
    """Makes one number of each input: the weighted sum of its features.

    owners, weights : (n_features,). An input's only feature has the weight 1, which is not learnt.
    """

    owners: Array
    weights: Array

    @cached_property
    def matrix(self) -> Array:
        """(n_inputs, n_features)"""
        return self.weights * (self.owners == np.unique(self.owners)[:, None])

    @property
    def n_learnt(self) -> int:
        return int(np.count_nonzero(np.bincount(self.owners)[self.owners] > 1))


@dataclass(frozen=True)
class Committee:
    """Networks of one topology, averaged.

    A class is named where its probability times its entry in `factors` is the largest; a
    regression has no factors. A student has `curves` between its basis and its layers, and
    may have a `construction` before its basis.
    """

    architecture: Architecture
    basis: Basis
    weights: Weights
    calibration: Calibration
    factors: Array
    curves: Curves | None = None
    construction: Construction | None = None

    @property
    def size(self) -> int:
        return max(map(len, self.weights.values()))

    def parameters(self, n_rows: int) -> int:
        """Of one network, trained on `n_rows` rows."""
        family, curves = FAMILIES[self.architecture.family], self.curves
        n_sources = len(curves.matrix if curves else self.basis.gain)
        links = family.parameters(self.architecture, n_sources, len(self.calibration.gain), n_rows)
        return links + (curves.n_learnt if curves else 0)

    def scores(self, Z: Array) -> Array:
        """An encoded matrix to (n_members, n_outputs, n_rows)."""
        Z = self.construction.matrix(Z) if self.construction else Z
        family, features = FAMILIES[self.architecture.family], LazyFeatures(self.basis, Z)
        X = features[:] @ self.curves.matrix.T if self.curves else features
        return family.predict(self.weights, self.architecture, X)

    def predict(self, Z: Array) -> Array:
        """An encoded matrix to (n_rows, n_outputs) values or (n_rows, n_classes) probabilities."""
        return self.calibration.outputs(self.scores(Z))

    def decide(self, predicted: Array) -> Array | None:
        """The position of the class to name in each row."""
        return (predicted * self.factors).argmax(axis=1) if len(self.factors) else None
