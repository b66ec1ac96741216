"""What each input does for a trained network."""

import numpy as np

from autonn.networks.families import FAMILIES
from autonn.networks.losses import loss_of
from autonn.networks.stack import Member, Stack, Weights
from autonn.sampling import Array, keeping_rare
from autonn.strategies.messages import InputEffect
from autonn.training.folds import Folds

NOISE_FLOOR = 0.01
"""The share of the target's variance below which a network cannot get. Without it, in a noiseless
table any speck would matter."""
LINE_ROWS = 5000
"""Enough rows to tell a real line from a chance one."""


def losses_without(stack: Stack, weights: Weights, member: Member) -> list[float]:
    """The summed loss on a member's validation rows: as it is, then with each input at its mean."""
    assert member.stopping is not None
    rows, family = np.flatnonzero(member.stopping), FAMILIES[stack.architecture.family]
    X, Y, owners = stack.X[rows], stack.Y[rows].T, stack.input_of
    loss, switched_off = loss_of(stack), (-1, *np.unique(owners[member.features]))
    scores = (family.predict(weights, stack.architecture, X * (owners != i)) for i in switched_off)
    return [float(loss.of(each[0], Y) @ member.stopping[rows]) for each in scores]


def gains_alone(stack: Stack, member: Member, n_rows: int) -> list[float]:
    """For each of a member's inputs, the log likelihood that a line on its best feature gains.

    n_rows : those of the table. Any further ones are filled by their class.
    """
    rows = np.arange(n_rows)[keeping_rare(stack.Y[:n_rows], LINE_ROWS).rows]
    X, Y = (each - each.mean(axis=0) for each in (stack.X[rows], stack.Y[rows]))
    shared = np.square(Y.T @ X) / (np.outer(Y.var(axis=0), X.var(axis=0)) * len(X) + 1e-9)
    gains, owners = shared.max(axis=0) / 2, stack.input_of
    return [float(gains[owners == i].max()) for i in np.unique(owners[member.features])]


def input_effects(folds: Folds, stack: Stack, member: Member, losses: Array) -> list[InputEffect]:
    """`losses` is `losses_without`, summed over the folds."""
    n_rows, (level, *without) = sum(map(len, folds.valid)), losses.tolist()
    effects = []
    for loss, alone in zip(without, gains_alone(stack, member, len(folds.weights)), strict=True):
        if stack.classify:
            effects.append(InputEffect(loss - level, (loss - level) / (level + 1e-9), alone))
        else:  # squared errors become a log likelihood by way of their own variance
            share = (loss - level) / (2 * level + NOISE_FLOOR * n_rows)
            effects.append(InputEffect(share * n_rows, share, alone))
    return effects
