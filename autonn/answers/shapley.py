"""Shapley values of a model's inputs, against a background of rows.

A coalition's inputs take the row's values, and the others those of a background row. What an input
adds to the first layer does not depend on the others, so each coalition is one addition away from
the one before it. Few inputs go through all coalitions. More go along random orders and back, each
background row along its own, which is exact for effects of one or two inputs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import comb

import numpy as np

from autonn.model.predictor import Predictor
from autonn.networks.layers import first_layer, onward
from autonn.networks.mlp import activations
from autonn.sampling import Array

MOST_EXACT = 8
"""Inputs for which all coalitions take no longer than the orders would."""
STEPS, LEAST_ORDERS = 200, 1
"""The coalitions that each background row goes through, at the least in one order and back."""
BLOCK_CELLS, MOST_CELLS = 2**18, 2**24
"""Of the first layer's sums for all background rows, which should fit the processor's cache; and
of what all inputs add to them."""


@dataclass(frozen=True)
class Parts:
    """A model as a sum over its inputs, and all that follows the sum.

    terms  : (n_rows, n_columns) to (n_sums, n_inputs, n_rows)
    scores : (n_sums, n_rows) to (n_members, n_outputs, n_rows)
    """

    terms: Callable[[Array], Array]
    scores: Callable[[Array], Array]

    @classmethod
    def of(cls, model: Predictor) -> "Parts":
        committee, owners = model.committee, model.encoder.owners
        mixes_inputs = len(committee.basis.mixed) or committee.construction
        if committee.architecture.family != "mlp" or mixes_inputs:
            places = np.eye(len(owners), dtype=np.float32)  # the sums are the encoded columns
            return cls(lambda Z: by_input(places, Z, owners), lambda Z: committee.scores(Z.T))
        links, biases = first_layer(committee.weights)
        links = links @ committee.curves.matrix if committee.curves else links
        kinds, sources = activations(committee.architecture), owners[committee.basis.sources]
        return cls(
            lambda Z: by_input(links, committee.basis.features(Z), sources),
            lambda sums: onward(committee.weights, kinds, sums + biases[:, None]),
        )


def by_input(links: Array, X: Array, owners: Array) -> Array:
    terms = np.empty((len(links), owners.max() + 1, len(X)), np.float32)
    for i in range(terms.shape[1]):
        terms[:, i] = links[:, owners == i] @ X[:, owners == i].T
    return terms


def shapley_values(
    model: Predictor, Z: Array, background: Array, worth: Callable[[Array, Array], Array]
) -> Array:
    """(n_rows, 1 + n_inputs): the mean worth of the background, and each input's share of the rest.

    worth : from (n_background, n_some_rows, n_outputs) predictions and those rows' places, to the
            (n_background, n_some_rows) quantity that is to be shared
    """
    parts, calibration = Parts.of(model), model.committee.calibration
    usual = parts.terms(background)
    size = max(1, min(BLOCK_CELLS, MOST_CELLS // usual.shape[1]) // (len(usual) * len(background)))
    shares = np.zeros((1 + len(model.inputs), len(Z)))
    for start in range(0, len(Z), size):
        rows = np.arange(start, min(start + size, len(Z)))

        def value(sums: Array, rows: Array = rows) -> Array:
            outputs = calibration.outputs(parts.scores(sums.reshape(len(sums), -1)))
            return worth(outputs.reshape(len(background), len(rows), -1), rows)

        walk = through_all if len(model.inputs) <= MOST_EXACT else along_orders
        shares[:, rows] = walk(parts.terms(Z[rows]), usual, value)
    return shares.T


def through_all(own: Array, usual: Array, value: Callable[[Array], Array]) -> Array:
    """In the order of a Gray code, so that one input comes or goes at each step."""
    n_inputs, inside = own.shape[1], np.zeros(own.shape[1], bool)
    sums = np.repeat(usual.sum(axis=1)[:, :, None], own.shape[2], axis=2)
    changes = [own[:, i, None, :] - usual[:, i, :, None] for i in range(n_inputs)]
    means, factors = np.empty((2**n_inputs, own.shape[2])), np.empty((n_inputs, 2**n_inputs))
    for step in range(2**n_inputs):
        if step:
            i = (step & -step).bit_length() - 1
            inside[i] = not inside[i]
            (np.add if inside[i] else np.subtract)(sums, changes[i], out=sums)
        means[step], size = value(sums).mean(axis=0), int(inside.sum())
        gained, lost = (comb(n_inputs - 1, min(max(n, 0), n_inputs - 1)) for n in (size - 1, size))
        factors[:, step] = np.where(inside, 1 / gained, -1 / lost) / n_inputs
    return np.vstack([means[0], factors @ means])


def along_orders(own: Array, usual: Array, value: Callable[[Array], Array]) -> Array:
    """The inputs come in one by one, and then go in the same order, which walks it backwards."""
    (n_inputs, n_rows), n_usual = own.shape[1:], usual.shape[2]
    start, everyone = np.repeat(usual.sum(axis=1)[:, :, None], n_rows, axis=2), np.arange(n_usual)
    base, shares, n_walks = value(start), np.zeros((n_inputs, n_usual, n_rows)), 0
    for orders in random_orders(n_inputs, n_usual):
        sums, before = start.copy(), base
        changes = [own[:, inputs] - usual[:, inputs, everyone, None] for inputs in orders]
        for change in (np.add, np.subtract):
            for inputs, difference in zip(orders, changes, strict=True):
                change(sums, difference, out=sums)
                after = value(sums)
                shares[inputs, everyone] += change(0, after - before)
                before = after
            n_walks += 1
    return np.vstack([base.mean(axis=0), shares.mean(axis=1) / n_walks])


def random_orders(n_inputs: int, n_usual: int) -> Iterator[Array]:
    """(n_inputs, n_usual), and always the same."""
    rng = np.random.default_rng(0)
    for _ in range(max(LEAST_ORDERS, round(STEPS / (2 * n_inputs)))):
        yield rng.permuted(np.tile(np.arange(n_inputs)[:, None], n_usual), axis=0)
