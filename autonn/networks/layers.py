"""The forward and backward pass of a stack of dense networks.

Activations are (n_units, n_members, batch_size). In that order the first layer of the whole stack
is one matrix product, every elementwise step runs over one contiguous block, and a last row of
ones turns each bias into a weight.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from autonn.networks.activations import Linear
from autonn.networks.losses import Squared
from autonn.networks.stack import Weights
from autonn.sampling import Array


class Layers:
    """Parameters and their gradient as flat buffers, with all that a pass needs allocated once.

    `views` names the parts of a flat buffer, each (n_members, n_units, n_inputs + 1): "w0" and on
    are the layers, and "skip" links the features straight to the outputs. A network with no
    hidden layer is a skip link alone.
    """

    def __init__(
        self,
        n_members: int,
        widths: Sequence[int],
        activations: Sequence[type[Linear]],
        skip: bool,
        batch_size: int,
        dtype: DTypeLike,
    ) -> None:
        """`widths` counts the features, the units of each hidden layer, and the outputs."""
        n_features, *hidden, n_outputs = widths
        self.n_skip = n_skip = n_outputs if skip or not hidden else 0
        n_first = n_skip + sum(hidden[:1])
        self.shapes = [(n_first, n_members, n_features + 1)]
        self.shapes += [(n_members, n_out, n_in + 1) for n_in, n_out in pairwise(widths[1:])]
        self.parameters = np.zeros(sum(map(prod, self.shapes)), dtype)
        self.gradient = np.zeros_like(self.parameters)
        self.offset: Array | None = None
        self.noise: Array | None = None

        def buffers(n_units: int) -> Array:
            return np.ones((n_units + 1, n_members, batch_size), dtype)

        first, first_delta = buffers(n_first), buffers(n_first)
        values = [first[n_skip:], *map(buffers, widths[2:])]
        deltas = [first_delta[n_skip:], *map(buffers, hidden[1:]), values[-1]]
        self.scores = values[-1][:-1] if hidden else first[:-1]
        self.skipped, self.skipped_delta = first[:n_skip], first_delta[:n_skip]
        self.first = first[:-1].reshape(-1, batch_size)
        self.first_delta = first_delta[:-1].reshape(-1, batch_size)
        weights, gradients = self.split(self.parameters), self.split(self.gradient)
        self.first_weights = weights[0].reshape(-1, n_features + 1)
        self.first_gradient = gradients[0].reshape(-1, n_features + 1)
        self.hidden = [
            Hidden(kind, values[i : i + 2], deltas[i : i + 2], weights[i + 1], gradients[i + 1])
            for i, kind in enumerate(activations)
        ]

    def split(self, flat: Array) -> list[Array]:
        parts = np.split(flat, np.cumsum([prod(shape) for shape in self.shapes[:-1]], dtype=int))
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def views(self, flat: Array) -> Weights:
        first, *later = self.split(flat)
        first = first.transpose(1, 0, 2)
        layers = [first[:, self.n_skip :], *later] if later else []
        named = {f"w{i}": layer for i, layer in enumerate(layers)}
        return named | ({"skip": first[:, : self.n_skip]} if self.n_skip else {})

    def spread(self, values: Array) -> Array:
        """A flat buffer that holds each member's value at each of its parameters."""
        flat = np.empty(self.parameters.shape, values.dtype)
        for view in self.views(flat).values():
            view[...] = values[:, None, None]
        return flat

    def forward(self, X: Array) -> Array:
        """(batch_size, n_features + 1) rows to (n_outputs, n_members, batch_size) scores."""
        np.matmul(self.first_weights, X.T, out=self.first)
        for layer in self.hidden:
            layer.forward(self.noise)
        if self.n_skip and self.hidden:
            self.scores += self.skipped
        return self.scores

    def backward(self, X: Array, targets: Array, rows: Array, loss: Squared) -> None:
        """Fill `gradient` with that of the weighted sum of the losses of the last `forward`.

        targets : (n_targets, 1, batch_size)
        rows    : (n_members, batch_size), the weight of each row
        """
        loss.delta(self.scores, targets)
        self.scores *= rows
        if self.n_skip:
            self.skipped_delta[...] = self.scores
        for layer in reversed(self.hidden):
            layer.backward(self.offset)
        np.matmul(self.first_delta, X, out=self.first_gradient)


class Hidden:
    """A hidden layer and the weights that lead on from it."""

    def __init__(
        self,
        activation: type[Linear],
        values: Sequence[Array],
        deltas: Sequence[Array],
        weights: Array,
        gradient: Array,
    ) -> None:
        """`values` and `deltas` are the buffers of this layer and of the next."""
        self.units, self.delta = values[0][:-1], deltas[0][:-1]
        self.activation = activation(self.units)
        self.weights, self.gradient = weights, gradient
        self.source, self.sums = values[0].transpose(1, 0, 2), values[1][:-1].transpose(1, 0, 2)
        self.source_t = values[0].transpose(1, 2, 0)
        self.incoming = deltas[1][:-1].transpose(1, 0, 2)
        self.outgoing = self.delta.transpose(1, 0, 2)
        self.back, self.carried = weights[:, :, :-1].transpose(0, 2, 1), self.incoming
        # BLAS takes no product over a single term, and NumPy's own is slow. So pad the one output
        # to two: the row of ones, under weights of zero.
        self.padded: Array | None = None
        if weights.shape[1] == 1:
            self.padded = np.zeros((*self.back.shape[:2], 2), weights.dtype)
            self.carried = deltas[1].transpose(1, 0, 2)

    def forward(self, noise: Array | None) -> None:
        if noise is not None:
            self.units += noise[: len(self.units)]
        self.activation.forward(self.units)
        np.matmul(self.weights, self.source, out=self.sums)

    def backward(self, offset: Array | None) -> None:
        np.matmul(self.incoming, self.source_t, out=self.gradient)
        back = self.back
        if self.padded is not None:
            self.padded[:, :, :1] = back
            back = self.padded
        np.matmul(back, self.carried, out=self.outgoing)
        slope = self.activation.slope(self.units)
        self.delta *= slope if offset is None else slope + offset


def scores_of(weights: Weights, activations: Sequence[type[Linear]], X: Array) -> Array:
    """What trained layers give: (n_rows, n_features) to (n_members, n_outputs, n_rows)."""

    def affine(layer: Array) -> Array:
        sums = layer[:, :, :-1].reshape(prod(layer.shape[:2]), X.shape[1]) @ X.T
        sums = sums.reshape(*layer.shape[:2], len(X))
        sums += layer[:, :, -1:]
        return sums

    if not activations:
        skip = weights["skip"]
        return skip[:, :, :-1] @ X.T + skip[:, :, -1:]
    values = later_layers(weights, activations, affine(weights["w0"]))
    return values + affine(weights["skip"]) if "skip" in weights else values


def first_layer(weights: Weights) -> tuple[Array, Array]:
    """All that reads the features, over all members: (n_sums, n_features), and (n_sums,) biases."""
    layers = [weights[name] for name in ("w0", "skip") if name in weights]
    both = np.concatenate([layer.reshape(-1, layer.shape[2]) for layer in layers])
    return both[:, :-1], both[:, -1]


def onward(weights: Weights, activations: Sequence[type[Linear]], sums: Array) -> Array:
    """`scores_of`, from the (n_sums, n_rows) sums of `first_layer`, which it overwrites."""
    n_members, n_rows = max(map(len, weights.values())), sums.shape[1]
    n_units = prod(weights["w0"].shape[:2]) if activations else 0
    skipped = sums[n_units:].reshape(n_members, -1, n_rows) if "skip" in weights else 0
    if not activations:
        return np.asarray(skipped)
    return (
        later_layers(weights, activations, sums[:n_units].reshape(n_members, -1, n_rows)) + skipped
    )


def later_layers(weights: Weights, activations: Sequence[type[Linear]], values: Array) -> Array:
    for i, activation in enumerate(activations):
        activation(values).forward(values)
        layer = weights[f"w{i + 1}"]
        values = layer[:, :, :-1] @ values
        values += layer[:, :, -1:]
    return values
