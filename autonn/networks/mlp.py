"""The multilayer perceptron, with optional links from the inputs straight to the outputs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from autonn.networks import linear
from autonn.networks.activations import ACTIVATIONS, Linear
from autonn.networks.family import Family
from autonn.networks.layers import Layers, scores_of
from autonn.networks.losses import loss_of
from autonn.networks.stack import Architecture, Member, Stack, Trained, Weights
from autonn.networks.trainer import descend
from autonn.sampling import Array, some_rows

DRAWS = 257
"""Random columns drawn for a layer. Past that many inputs some start alike, which does no harm."""
RELEVANCE_ROWS = 1000
"""Enough to know how much each feature varies."""


class Mlp(Family):
    name = "mlp"
    genes = ("hidden", "activation", "skip")
    depths = (0, 1, 2, 3)

    def train(self, stack: Stack) -> Trained:
        if stack.architecture.is_solved:
            return linear.train(stack)
        layers, trainable = initial(stack, activations(stack.architecture), stack.Y.shape[1])
        return descend(layers, trainable, stack, loss_of(stack))

    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        return scores_of(weights, activations(architecture), X)

    def parameters(self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int) -> int:
        widths = (n_features, *shape.hidden, n_outputs)
        links = sum((n_in + 1) * n_out for n_in, n_out in pairwise(widths))
        return links + shape.skip * n_features * n_outputs

    def normal(self, shape: Architecture) -> Architecture:
        return super().normal(
            shape if shape.hidden else replace(shape, activation="relu", skip=False)
        )

    def checkpoint(self, weights: Weights, index: int, member: Member) -> Weights:
        """Hidden units are sorted by relevance, the product of the lengths of their incoming and
        outgoing weights, so a narrower network that starts from here drops the least relevant.
        """
        hidden = member.architecture.hidden
        columns = np.append(np.flatnonzero(member.features), -1)
        blocks = {}
        if member.architecture.skip or not hidden:
            blocks["skip"] = weights["skip"][index][:, columns]
        for i, width in enumerate(hidden):
            incoming = weights[f"w{i}"][index][:width, columns]
            outgoing = weights[f"w{i + 1}"][index][:, :width]
            relevance = np.linalg.norm(incoming[:, :-1], axis=1) * np.linalg.norm(outgoing, axis=0)
            order = np.argsort(-relevance, kind="stable")
            blocks[f"w{i}"], columns = incoming[order], np.append(order, -1)
        if hidden:
            blocks[f"w{len(hidden)}"] = weights[f"w{len(hidden)}"][index][:, columns]
        return blocks

    def relevance(self, weights: Weights, stack: Stack, n_inputs: int) -> Array:
        """How much each input moves the first layer's units, each counted by its way onward."""
        parts = [weights["skip"]] if "skip" in weights else []
        if "w0" in weights:
            onward = np.linalg.norm(weights["w1"][:, :, :-1], axis=1)
            parts.append(weights["w0"] * onward[:, :, None])
        first = np.nan_to_num(np.concatenate(parts, axis=1)[:, :, :-1])
        X, owners = stack.X[some_rows(len(stack.X), RELEVANCE_ROWS)], stack.input_of
        X = X - X.mean(axis=0)
        spread = np.zeros((len(first), n_inputs))
        alone = np.bincount(owners, minlength=n_inputs)[owners] == 1
        spread[:, owners[alone]] = np.square(first[:, :, alone]).sum(axis=1) * X[:, alone].var(
            axis=0
        )
        for owner in np.unique(owners[~alone]):
            links, features = first[:, :, owners == owner], X[:, owners == owner]
            spread[:, owner] = (links @ (features.T @ features / len(X)) * links).sum(axis=(1, 2))
        return np.sqrt(np.maximum(spread, 0))


def activations(shape: Architecture) -> list[type[Linear]]:
    return [ACTIVATIONS[shape.activation]] * len(shape.hidden)


def initial(stack: Stack, kinds: Sequence[type[Linear]], n_outputs: int) -> tuple[Layers, Array]:
    """Layers as wide as the widest member, and a flat mask of the parameters that members own.

    A member's random weights depend on its seed and shape alone, never on its companions.
    """
    shapes = [member.architecture for member in stack.members]
    widest = [max(widths) for widths in zip(*(shape.hidden for shape in shapes), strict=True)]
    widths = [stack.X.shape[1], *widest, n_outputs]
    skip = any(shape.skip for shape in shapes)
    layers = Layers(len(shapes), widths, kinds, skip, stack.batch_size, stack.X.dtype)
    trainable = np.zeros_like(layers.parameters)
    weights, owned = layers.views(layers.parameters), layers.views(trainable)
    for i, member in enumerate(stack.members):
        for name, block in drawn(stack, member, n_outputs).items():
            columns = own_columns(name, block.shape[1] - 1, member.features)
            weights[name][i][: len(block), columns] = block
            owned[name][i][: len(block), columns] = 1
    return layers, trainable


def own_columns(name: str, n_inputs: int, features: Array) -> Array:
    """Where a member's own inputs to a layer lie among the stack's, and then the bias."""
    inputs = np.flatnonzero(features) if name in ("w0", "skip") else np.arange(n_inputs)
    return np.append(inputs, -1)


def drawn(stack: Stack, member: Member, n_outputs: int) -> Weights:
    """One member's starting weights, each layer (n_units, n_inputs + 1) without any padding."""
    rng, hidden = np.random.default_rng(member.seed), member.architecture.hidden
    owners = stack.input_of[member.features]
    blocks: Weights = {}
    for i, (n_in, n_out) in enumerate(
        pairwise((len(owners), *hidden, n_outputs)) if hidden else ()
    ):
        live = np.ones(n_in) if i or stack.detail is None else ~stack.detail[member.features]
        gain = 0.3 if i == len(hidden) else 1.0
        bounds = np.append(gain * live * np.sqrt(3 / max(1, live.sum())), 0.5)
        columns = np.append(np.arange(n_in) if i else identities(owners), -1)
        blocks[f"w{i}"] = rng.uniform(-1, 1, (n_out, DRAWS))[:, columns % DRAWS] * bounds
    if member.architecture.skip or not hidden:
        blocks["skip"] = np.zeros((n_outputs, len(owners) + 1))
    mean = member.rows @ stack.Y / (member.rows.sum() + 1e-30)
    prior = loss_of(stack).prior(mean)
    blocks[f"w{len(hidden)}" if hidden else "skip"][:, -1] = np.resize(prior, n_outputs)
    for name, old in (member.start or {}).items():
        new = blocks[name]
        n_out, n_in = min(len(old), len(new)), min(old.shape[1], new.shape[1]) - 1
        new[:n_out, n_in:-1] *= 0.1
        new[:n_out, :n_in], new[:n_out, -1] = old[:n_out, :n_in], old[:n_out, -1]
    return blocks


def identities(owners: Array) -> Array:
    """A number for each feature that does not depend on which other inputs are on.

    An input then always starts from the same weights, so the losses of two input sets differ by
    their inputs and less by their luck.
    """
    places = np.arange(len(owners))
    firsts = np.maximum.accumulate(places * (np.diff(owners, prepend=-1) != 0))
    return owners + 17 * (places - firsts)
