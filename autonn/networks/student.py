"""One small network, in which each input enters as a single number.

An input with one feature is that feature. One with several, such as a category's indicators or a
number's bins, is their weighted sum: a learnt curve. Rows are always the last axis.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from autonn.networks.activations import ACTIVATIONS
from autonn.networks.stack import Architecture, Weights
from autonn.sampling import Array


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Network:
    """widths : the features of each input
    flat   : the weights of the layers, first to last, and then those of the curves
    """

    architecture: Architecture
    widths: tuple[int, ...]
    n_outputs: int
    flat: Array

    def __repr__(self) -> str:
        return f"Network({self.architecture}, {self.widths}, {zlib.crc32(self.flat.tobytes())})"

    @classmethod
    def blank(cls, shape: Architecture, widths: Sequence[int], n_outputs: int) -> "Network":
        size = n_weights(shape, widths, n_outputs)
        return cls(shape, tuple(widths), n_outputs, np.zeros(size, np.float32))

    def parts(self, flat: Array | None = None) -> tuple[list[Array], dict[int, Array]]:
        """Views of `flat`, or of anything that has an entry for each weight along its first axis:
        the layers, and the curves by their input's position."""
        flat, layers, curves, end = self.flat if flat is None else flat, [], {}, 0
        for n_units, n_sources in layer_shapes(self.architecture, len(self.widths), self.n_outputs):
            start, end = end, end + n_units * n_sources
            layers.append(flat[start:end].reshape(n_units, n_sources, *flat.shape[1:]))
        for i, width in enumerate(self.widths):
            if width > 1:
                start, end = end, end + width
                curves[i] = flat[start:end]
        return layers, curves

    def as_committee(self) -> Weights:
        """Its layers as the family `mlp` keeps them, for a committee of one."""
        *inner, last = self.parts()[0]
        if not inner:
            return {"skip": np.roll(last, -1, axis=1)[None]}
        n_onward = len(inner[-1]) + 1
        layers = [*(np.roll(layer, -1, axis=1) for layer in inner), last[:, :n_onward]]
        weights = {f"w{i}": layer[None].copy() for i, layer in enumerate(layers)}
        if self.architecture.skip:
            weights["skip"] = np.pad(last[:, n_onward:], ((0, 0), (0, 1)))[None]
        return weights


def layer_shapes(shape: Architecture, n_inputs: int, n_outputs: int) -> list[tuple[int, int]]:
    """A hidden layer reads a one, and then the layer below. The output reads the last hidden
    layer, a one, and then any inputs that are linked straight to it."""
    inner = [(n_units, 1 + below) for below, n_units in pairwise((n_inputs, *shape.hidden))]
    linked = n_inputs if shape.skip or not shape.hidden else 0
    return [*inner, (n_outputs, sum(shape.hidden[-1:]) + 1 + linked)]


def n_weights(shape: Architecture, widths: Sequence[int], n_outputs: int) -> int:
    links = sum(units * sources for units, sources in layer_shapes(shape, len(widths), n_outputs))
    return links + sum(width for width in widths if width > 1)


class Passes:
    """The forward and backward pass of a network over some rows, with its buffers.

    features : for each input, (width, n_rows)
    entered  : (n_inputs, n_rows), the number that each input enters as
    sources  : what each layer reads
    units    : the values of each hidden layer
    """

    def __init__(self, network: Network, features: Sequence[Array], n_rows: int) -> None:
        shape, self.network = network.architecture, network
        self.flat, self.gradient = network.flat.copy(), np.empty_like(network.flat)
        self.layers, self.curves = network.parts(self.flat)
        n_last = sum(shape.hidden[-1:])
        outer = np.ones((n_last + 1 + len(features), n_rows), np.float32)
        middle = [np.ones((1 + n, n_rows), np.float32) for n in shape.hidden[:-1]]
        self.entered = outer[n_last + 1 :]
        self.sources = [outer[n_last:], *middle][: len(shape.hidden)]
        self.sources.append(outer[: self.layers[-1].shape[1]])
        self.units = [*(each[1:] for each in middle), outer[:n_last]][: len(shape.hidden)]
        self.activations = [ACTIVATIONS[shape.activation](each) for each in self.units]
        self.read(features, slice(n_rows))

    @cached_property
    def gradients(self) -> tuple[list[Array], dict[int, Array]]:
        """Views of `gradient`. Most passes only go forward."""
        return self.network.parts(self.gradient)

    def read(self, features: Sequence[Array], rows: slice) -> None:
        """Turn to other rows, as many as before."""
        self.features = [each[:, rows] for each in features]
        for i, each in enumerate(self.features):
            if i not in self.curves:
                self.entered[i] = each[0]

    def enter(self) -> None:
        for i, curve in self.curves.items():
            np.matmul(curve, self.features[i], out=self.entered[i])

    def activate(self, depth: int) -> None:
        np.matmul(self.layers[depth], self.sources[depth], out=self.units[depth])
        self.activations[depth].forward(self.units[depth])

    def forward(self) -> Array:
        """(n_outputs, n_rows): the scores under the weights `flat`."""
        self.enter()
        for depth in range(len(self.units)):
            self.activate(depth)
        return self.layers[-1] @ self.sources[-1]

    def slopes(self) -> list[Array]:
        """Of the hidden units in the last forward pass. Ask once for each."""
        return [kind.slope(units) for kind, units in zip(self.activations, self.units, strict=True)]

    def backward(self, delta: Array, slopes: list[Array]) -> list[Array]:
        """From a derivative by the scores of the first rows to those by each layer's sums."""
        deltas, n_rows = [delta], delta.shape[1]
        for depth in reversed(range(len(slopes))):
            above, n_units = self.layers[depth + 1], len(slopes[depth])
            links = above[:, :n_units] if depth == len(slopes) - 1 else above[:, 1:]
            deltas.insert(0, back(links, deltas[0]) * slopes[depth][:, :n_rows])
        return deltas

    def differentiate(self, delta: Array, slopes: list[Array]) -> None:
        """Fill `gradient`, from a derivative by the scores of all rows."""
        deltas, (layers, curves) = self.backward(delta, slopes), self.gradients
        for each, source, layer in zip(deltas, self.sources, layers, strict=True):
            np.matmul(each, source.T, out=layer)
        if curves:
            entered = self.by_input(deltas)
            for i, curve in curves.items():
                np.matmul(self.features[i], entered[i], out=curve)

    def trained(self) -> Network:
        return replace(self.network, flat=self.flat.copy())

    def by_input(self, deltas: list[Array]) -> Array:
        """(n_inputs, n_rows): the same derivative, by what has entered."""
        found = back(self.layers[0][:, 1:], deltas[0])
        if self.units and self.network.architecture.skip:
            found += back(self.layers[-1][:, len(self.units[-1]) + 1 :], deltas[-1])
        return found


def back(links: Array, delta: Array) -> Array:
    """`links.T @ delta`. BLAS takes no product over a single term, and NumPy's own is slow."""
    return links.T * delta if len(links) == 1 else links.T @ delta
