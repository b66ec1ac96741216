"""Radial basis function networks, with an optional ordinary layer after the radial one.

A radial unit is exp(-|x - c|^2 / 2s^2), and that exponent is linear in x and its squares. So the
radial layer is a dense layer on [x, x^2] that is set by k-means and then held still.
"""

from dataclasses import replace

import numpy as np

from autonn.networks import mlp
from autonn.networks.activations import Exponential, Linear
from autonn.networks.family import Family
from autonn.networks.layers import scores_of
from autonn.networks.losses import loss_of
from autonn.networks.stack import Architecture, Stack, Trained, Weights, thinned, with_ones
from autonn.networks.trainer import descend
from autonn.sampling import Array

MOST_ROWS = 20_000
"""The features and their squares are held whole, so a longer table is sampled."""
CLUSTERED_ROWS, PASSES = 1024, 5
"""Centres need only be about right, so k-means gets few rows and few passes."""
RIDGE = 1e-2
"""Keeps the output layer solvable where two radial units overlap."""
BLOCK = 2**18
"""Unit outputs that are made at once; this many stay in the cache."""
OUTPUT_RATE = 5
"""Radial outputs are small, so the weights after them learn this many times faster."""


class Rbf(Family):
    name = "rbf"
    genes = ("hidden", "activation")
    depths = (1, 2)
    numbers = "plain"

    def train(self, stack: Stack) -> Trained:
        stack = thinned(stack, MOST_ROWS)
        radial = radial_layer(thinned(stack, CLUSTERED_ROWS))
        X = with_squares(stack.X)
        if not stack.classify and len(stack.architecture.hidden) == 1:
            return Trained({"w0": radial, "w1": ridge(radial, X, stack)})
        members = [replace(m, features=np.tile(m.features, 2)) for m in stack.members]
        stack = replace(stack, X=X, members=members, owners=None, detail=None)
        layers, trainable = mlp.initial(stack, activations(stack.architecture), stack.Y.shape[1])
        layers.views(layers.parameters)["w0"][...] = radial
        layers.views(trainable)["w0"][...] = 0
        layers.views(trainable)["w1"][...] *= OUTPUT_RATE
        return descend(layers, trainable, stack, loss_of(stack))

    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        return scores_of(weights, activations(architecture), with_squares(X))

    def parameters(self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int) -> int:
        return mlp.Mlp().parameters(shape, n_features, n_outputs, n_rows)

    def normal(self, shape: Architecture) -> Architecture:
        return super().normal(shape if len(shape.hidden) > 1 else replace(shape, activation="relu"))


def activations(shape: Architecture) -> list[type[Linear]]:
    return [Exponential, *mlp.activations(shape)[1:]]


def with_squares(X: Array) -> Array:
    return np.concatenate([X, np.square(X)], axis=1)


def first_centres(stack: Stack, n_units: int) -> Array:
    """(n_members, n_units): some of each member's own training rows."""
    picks = [
        np.resize(np.random.default_rng(m.seed).permutation(np.flatnonzero(m.rows)), n_units)
        for m in stack.members
    ]
    return np.array(picks)


def radial_layer(stack: Stack) -> Array:
    """(n_members, n_units, 2 n_features + 1). A unit's width is the RMS distance to its two
    nearest neighbours. Padding units, which a narrower member does not own, give 0."""
    X, masks = stack.X, stack.each(lambda m: m.features)[:, None]
    counts = np.array([m.architecture.hidden[0] for m in stack.members])
    absent = np.arange(counts.max()) >= counts[:, None]
    centres, rows = X[first_centres(stack, counts.max())] * masks, stack.each(lambda m: m.rows)
    step = max(1, BLOCK // (counts.max() * len(X)))
    for part in (slice(i, i + step) for i in range(0, len(counts), step)):
        k_means(centres[part], absent[part], masks[part], rows[part], X)

    lengths = np.square(centres).sum(axis=2)
    apart = lengths[:, :, None] + lengths[:, None] - 2 * centres @ centres.transpose(0, 2, 1)
    apart = np.sort(np.where(absent[:, None] | (apart < 1e-4), np.inf, apart), axis=2)[:, :, :2]
    variances = np.where(np.isfinite(apart), apart, 1).mean(axis=2, keepdims=True)
    layer = (
        np.concatenate(
            [centres, np.broadcast_to(-masks / 2, centres.shape), -lengths[:, :, None] / 2], axis=2
        )
        / variances
    )
    layer[absent] = 0
    layer[absent, -1] = -100
    return layer


def k_means(centres: Array, absent: Array, masks: Array, rows: Array, X: Array) -> None:
    """Lloyd's passes, in place, for several members at once. A centre without rows stays put."""
    X, by_unit = with_ones(X), centres.transpose(1, 0, 2)
    n_units, n_members, _ = by_unit.shape
    for _ in range(PASSES):
        bias = np.where(absent.T, -1e30, -np.square(by_unit).sum(axis=2) / 2)[:, :, None]
        links = np.concatenate([by_unit, bias], axis=2, dtype=X.dtype).reshape(-1, X.shape[1])
        nearness = (links @ X.T).reshape(n_units, n_members, -1)
        np.copyto(nearness, nearness == nearness.max(axis=0))
        nearness *= rows
        sums = (nearness.reshape(-1, len(X)) @ X).reshape(n_units, n_members, -1)
        np.divide(
            sums[:, :, :-1] * masks[:, 0], sums[:, :, -1:], out=by_unit, where=sums[:, :, -1:] > 0
        )


def ridge(radial: Array, X: Array, stack: Stack) -> Array:
    """(n_members, n_outputs, n_units + 1): the least-squares output layer, in blocks of members."""
    X, (n_members, n_units, _) = with_ones(X), radial.shape
    roots, step = np.sqrt(stack.each(lambda m: m.rows)), max(1, BLOCK // (n_units * len(X)))
    grams = []
    for part in (slice(i, i + step) for i in range(0, n_members, step)):
        columns = np.ones((len(radial[part]), n_units + 1 + stack.Y.shape[1], len(X)), X.dtype)
        units = np.matmul(radial[part], X.T, out=columns[:, :n_units])
        np.exp(units, out=units)
        columns[:, n_units + 1 :] = stack.Y.T
        columns *= roots[part, None]
        grams.append(columns[:, : n_units + 1] @ columns.transpose(0, 2, 1))
    gram = np.concatenate(grams, dtype=np.float64)
    solved = np.linalg.solve(
        gram[:, :, : n_units + 1] + RIDGE * np.eye(n_units + 1), gram[:, :, n_units + 1 :]
    )
    return solved.transpose(0, 2, 1).astype(X.dtype)
