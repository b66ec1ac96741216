"""Bounds on the weights, within which a network is monotone in some features for any values.

Each unit has a polarity: it rises with those features, falls with them, or does not read them. A
link then has the sign that agrees with both its ends. All activations but `bell` only rise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.networks.layers import Layers
from autonn.networks.stack import Directions
from autonn.networks.student import Network
from autonn.sampling import Array

POLARITIES = (1, -1, 0)
"""Of a layer's units in turn. Under `relu`, the first two give curves that bend either way."""
MOSTLY = 0.75
"""A student's unit has the polarity with which this share of its onward weights agrees."""


@dataclass(frozen=True)
class Bounds:
    """For each of some flat weights."""

    low: Array
    high: Array

    @classmethod
    def free(cls, weights: Array) -> "Bounds":
        return cls(np.full_like(weights, -np.inf), np.full_like(weights, np.inf))

    def enforce(self, weights: Array) -> None:
        np.clip(weights, self.low, self.high, out=weights)

    def holding(self, weights: Array, gradient: Array) -> Array:
        """Which weights lie on a bound that a descent would push them past."""
        return np.where(gradient > 0, weights <= self.low, weights >= self.high)


def bound(low: Array, high: Array, units: Array, sources: Array) -> None:
    """Of the (..., n_units, n_sources) links between two sets of polarities."""
    signs, matters = np.outer(units, sources), sources != 0
    low[...] = np.where(matters & (signs >= 0), 0, -np.inf)
    high[...] = np.where(matters & (signs <= 0), 0, np.inf)


def stack_bounds(layers: Layers, directions: Directions) -> Bounds:
    """The starting weights are turned to lie within them."""
    bounds = Bounds.free(layers.parameters)
    lows, highs, below = layers.views(bounds.low), layers.views(bounds.high), directions.features
    names = [name for name in lows if name != "skip"]
    for name, low in lows.items():
        inner = name in names[:-1]
        units = np.resize(POLARITIES, low.shape[1]) if inner else directions.outputs
        sources = directions.features if name == "skip" else below
        bound(low[:, :, :-1], highs[name][:, :, :-1], units, sources)
        below = units
    weights = layers.parameters
    weights[(weights < bounds.low) | (weights > bounds.high)] *= -1
    bounds.enforce(weights)
    return bounds


def student_bounds(
    network: Network, features: Sequence[Array], outputs: Array
) -> tuple[Network, Bounds]:
    """The nearest network that is monotone, and bounds that keep it so. Its units keep the
    polarities that suit its weights.

    features : for each input, the direction of each of its features
    """
    network, bounds = replace(network, flat=network.flat.copy()), Bounds.free(network.flat)
    (layers, curves), hidden = network.parts(), network.architecture.hidden
    (lows, curve_lows), (highs, _) = network.parts(bounds.low), network.parts(bounds.high)
    inputs, n_last = np.array([np.sign(each.sum()) for each in features]), sum(hidden[-1:])
    linked = [layers[0][:, 1:]] * bool(hidden) + [layers[-1][:, n_last + 1 :]]
    for i, curve in curves.items():
        curve_lows[i][features[i] != 0] = 0
        if curve[features[i] != 0].sum() < 0:  # a curve and its links may both be turned over
            curve *= -1
            for links in linked:
                links[:, i : i + 1] *= -1
    if linked[-1].size:
        bound(lows[-1][:, n_last + 1 :], highs[-1][:, n_last + 1 :], outputs, inputs)
    above = outputs
    for depth in reversed(range(len(layers) if hidden else 0)):
        columns = slice(n_last) if depth == len(hidden) else slice(1, None)
        below = polarities_of(layers[depth][:, columns], above) if depth else inputs
        bound(lows[depth][:, columns], highs[depth][:, columns], above, below)
        above = below
    bounds.enforce(network.flat)
    return network, bounds


def polarities_of(onward: Array, above: Array) -> Array:
    """onward : (n_above, n_units)"""
    signs, squares = np.sign(onward) * above[:, None], np.square(onward)
    rising, falling = ((squares * (signs == s)).sum(axis=0) for s in (1, -1))
    enough = MOSTLY * squares.sum(axis=0)
    return np.where(rising >= enough, 1, np.where(falling >= enough, -1, 0))
