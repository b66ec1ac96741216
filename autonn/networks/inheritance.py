"""Weights for a child, whatever its genes, with which it computes nearly what its parent does.

Each layer is fitted by least squares to the sums of the parent's. So the inputs and units that
stay make up for those that go, and a new one starts without any effect.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from autonn.networks.marquardt import Examples
from autonn.networks.stack import Architecture
from autonn.networks.student import Network, Passes
from autonn.sampling import Array

RIDGE, CURVE_RIDGE = 1e-7, 1e-3
"""For each row. A layer has to follow nearly equal inputs; a curve's rare parts start near 0."""
GENTLE = 0.5
"""The spread of the sums of a unit that passes the parent's output on, and should not bend it."""


@dataclass(frozen=True)
class Parent:
    """What a network computes for some rows, and how much each part of it matters there.

    sums     : of each layer, with the hidden units in falling order of their saliency
    errors   : (n_outputs, n_rows), against its targets
    saliency : (n_inputs,), about what it would lose without each
    """

    network: Network
    entered: Array
    sums: list[Array]
    errors: Array
    saliency: Array

    @classmethod
    def of(cls, network: Network, features: Sequence[Array], examples: Examples) -> "Parent":
        passes = Passes(network, features, len(examples.weights))
        errors = passes.forward()
        root = examples.loss.curvature_root(examples.loss.outputs(errors))
        examples.loss.delta(errors, examples.targets)
        sums = [layer @ each for layer, each in zip(passes.layers, passes.sources, strict=True)]
        slopes = passes.slopes()
        deltas = passes.backward(root, slopes)
        for i, units in enumerate(passes.units):
            pull = np.square(deltas[i]).sum(axis=1) / (np.square(slopes[i]).sum(axis=1) + 1e-9)
            sums[i] = sums[i][np.argsort(-pull * own_variances(units), kind="stable")]
        pull = np.square(passes.by_input(deltas)).mean(axis=1)
        return cls(network, passes.entered, sums, errors, pull * own_variances(passes.entered))

    def gains(self, columns: Array, squares: Array) -> Array:
        """A score test: what each of some centred columns would gain as one more straight line.

        columns : (n_columns, n_rows); squares : the sum of each one's
        """
        axes = np.linalg.qr((self.entered - self.entered.mean(axis=1, keepdims=True)).T)[0]
        errors = self.errors - self.errors @ axes @ axes.T
        left = np.abs(squares - np.square(columns @ axes).sum(axis=1)) + 1e-5 * squares
        return np.square(columns @ errors.T).sum(axis=1) / (left + 1e-9)


def own_variances(values: Array) -> Array:
    """Of each row of `values`, what the other rows cannot explain."""
    centred = values - values.mean(axis=1, keepdims=True, dtype=np.float64)
    covariance = centred @ centred.T / values.shape[1]
    return 1 / np.linalg.inv(covariance + RIDGE * np.eye(len(values))).diagonal()


def fitted(sources: Array, targets: Array, ridge: float = RIDGE) -> Array:
    """(n_targets, n_sources), by least squares."""
    sources = sources.astype(np.float64)
    squares = sources @ sources.T
    np.einsum("ii->i", squares)[:] += ridge * sources.shape[1]
    return lapack.dposv(squares.T, sources @ targets.T)[1].T


def inherited(
    parent: Parent,
    shape: Architecture,
    features: Sequence[Array],
    places: Sequence[int | None],
    rng: np.random.Generator,
) -> Network:
    """places : the position of each of the child's inputs among the parent's; None if it is new"""
    blank = Network.blank(shape, [len(each) for each in features], parent.network.n_outputs)
    child = Passes(blank, features, parent.errors.shape[1])
    old_curves = parent.network.parts()[1]
    for i, curve in child.curves.items():
        place = places[i]
        if place in old_curves and len(old_curves[place]) == len(curve):
            curve[:] = old_curves[place]
            continue
        wanted = loudest(parent.errors) if place is None else parent.entered[place]
        curve[:] = fitted(child.features[i], wanted[None], CURVE_RIDGE)[0]
        curve /= (curve @ child.features[i]).std() + 1e-9
    child.enter()
    *hidden_sums, scores = parent.sums
    for depth, layer in enumerate(child.layers[:-1]):
        kept = (hidden_sums[depth] if depth < len(hidden_sums) else gentle(scores))[: len(layer)]
        layer[: len(kept)] = fitted(child.sources[depth], kept)
        if len(kept) < len(layer):
            layer[len(kept) :] = drawn(child.sources[depth], len(layer) - len(kept), rng)
        child.activate(depth)
    child.layers[-1][:] = fitted(child.sources[-1], scores)
    return Network(shape, blank.widths, blank.n_outputs, child.flat)


def loudest(errors: Array) -> Array:
    return errors[np.square(errors).sum(axis=1).argmax()]


def gentle(scores: Array) -> Array:
    centred = scores - scores.mean(axis=1, keepdims=True)
    return GENTLE * centred / (centred.std(axis=1, keepdims=True) + 1e-6)


def drawn(sources: Array, n_units: int, rng: np.random.Generator) -> Array:
    """New units, each of unit spread along a random direction, and centred on a random row."""
    units = rng.normal(size=(n_units, len(sources)))
    units[:, 0] = 0
    sums = units @ sources
    units[:, 0] = -sums[np.arange(n_units), rng.integers(sums.shape[1], size=n_units)] / 2
    return units / (sums.std(axis=1, keepdims=True) + 1e-6)


def adapted(network: Network, widths: Sequence[int]) -> Network:
    """For the same inputs as other rows encode them, which may give a level or a bin more."""
    new = Network.blank(network.architecture, widths, network.n_outputs)
    (old_layers, old_curves), (layers, curves) = network.parts(), new.parts()
    for layer, old in zip(layers, old_layers, strict=True):
        layer[:] = old
    for i, curve in curves.items():
        old = old_curves.get(i, np.ones(1))[: len(curve)]
        curve[: len(old)] = old
    return new
