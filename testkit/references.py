"""Each family written plainly, for one network at a time, from its textbook formulas.

The tests check the stacked families against these, and `family_speed` times them side by side.
Only the random starting points are shared with the package. Each takes a stack for its data, one
member for its settings, and new rows.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from autonn.networks import lvq, modular, rbf
from autonn.networks.activations import sigmoid
from autonn.networks.losses import Squared
from autonn.networks.trainer import batch_runs


def own(stack, member, new):
    train = member.rows > 0
    return stack.X[train][:, member.features], stack.Y[train], new[:, member.features]


def kernel_mean(stack, member, new):
    X, Y, new = own(stack, member, new)
    squared = cdist(new, X, "sqeuclidean")
    kernels = np.exp(
        -(squared - squared.min(axis=1, keepdims=True)) / (2 * member.architecture.spread**2)
    )
    return kernels @ Y / kernels.sum(axis=1, keepdims=True)


def radial(stack, member, new):
    X, Y, new = own(stack, member, new)
    (first,) = rbf.first_centres(replace(stack, members=[member]), member.architecture.hidden[0])
    centres = stack.X[first][:, member.features].astype(float)
    for _ in range(rbf.PASSES):
        nearest = cdist(X, centres).argmin(axis=1)
        for j in np.unique(nearest):
            centres[j] = X[nearest == j].mean(axis=0)
    variances = np.sort(cdist(centres, centres, "sqeuclidean"), axis=1)[:, 1:3].mean(axis=1)

    def units(rows):
        return np.column_stack(
            [np.exp(-cdist(rows, centres, "sqeuclidean") / (2 * variances)), np.ones(len(rows))]
        )

    H = units(X)
    return units(new) @ np.linalg.solve(H.T @ H + rbf.RIDGE * np.eye(H.shape[1]), H.T @ Y)


def quantised(stack, member, new):
    """Returns classes. The stack's targets are one-hot."""
    X, truth, n_classes = stack.X[:, member.features], stack.Y.argmax(axis=1), stack.Y.shape[1]
    n_units = member.architecture.hidden[0]
    prototypes, labels = (
        X[lvq.first_prototypes(member, truth, n_classes, n_units)],
        np.arange(n_units) % n_classes,
    )
    order = np.resize(np.random.default_rng(stack.seed).permutation(len(X)), 4 * stack.steps)
    first, second = np.split(order, [int(5 / 7 * len(order))])
    wins = np.zeros(n_units)
    for i, row in enumerate(first):
        if member.rows[row]:
            rate, x, mine = (
                0.06 * (1 - i / len(first)),
                X[row],
                np.flatnonzero(labels == truth[row]),
            )
            distances = np.linalg.norm(prototypes - x, axis=1)
            winner, nearest = (
                mine[np.argmin(distances[mine] - (1 / len(mine) - wins[mine]))],
                distances.argmin(),
            )
            wins[mine] += 0.001 * ((mine == winner) - wins[mine])
            prototypes[winner] += rate * (x - prototypes[winner])
            if labels[nearest] != truth[row]:
                prototypes[nearest] -= rate * (x - prototypes[nearest])
    for i, row in enumerate(second):
        if member.rows[row]:
            rate, x = 0.03 * (1 - i / len(second)), X[row]
            distances = np.linalg.norm(prototypes - x, axis=1)
            wrong, right = np.argsort(distances)[:2]
            if (
                labels[wrong] != truth[row] == labels[right]
                and distances[wrong] / distances[right] > 0.8 / 1.2
            ):
                prototypes[wrong] -= rate * (x - prototypes[wrong])
                prototypes[right] += rate * (x - prototypes[right])
    return labels[cdist(new[:, member.features], prototypes).argmin(axis=1)]


def mixture(stack, member, new):
    """Three tanh experts and a gate, for one output, by plain gradient descent."""
    start = modular.Modular().train(replace(stack, members=[member], steps=0)).weights
    w0, w1, ends = (
        start["w0"][0],
        start["w1"][0],
        np.cumsum([0, *modular.widths(member.architecture)]),
    )
    modules = [
        [
            w0[a:b, :-1][:, member.features],
            w0[a:b, -1].copy(),
            w1[outs, a:b].copy(),
            w1[outs, -1].copy(),
        ]
        for a, b, outs in zip(ends, ends[1:], ([0], [1], [2], [3, 4, 5]), strict=False)
    ]

    def forward(X):
        hidden = [np.tanh(X @ W.T + b) for W, b, _, _ in modules]
        outputs = [h @ V.T + c for h, (_, _, V, c) in zip(hidden, modules, strict=True)]
        return hidden, np.hstack(outputs[:3]), softmax(outputs[3], axis=1)

    all_X, weights = (
        stack.X[:, member.features],
        member.rows / (member.rows.mean() * stack.batch_size),
    )
    runs = batch_runs(len(all_X), stack.batch_size, np.random.default_rng(stack.seed))
    batches = [batch for _ in range(0, stack.steps, 8) for batch in next(runs)]
    for rows in batches[: stack.steps]:
        X, t, step = all_X[rows], stack.Y[rows], member.training.learning_rate * weights[rows, None]
        hidden, y, gate = forward(X)
        share = gate * np.exp(-((t - y) ** 2) / 2)
        share /= share.sum(axis=1, keepdims=True)
        deltas = [*np.hsplit(step * share * (t - y), 3), step * (share - gate)]
        for (W, b, V, c), h, delta in zip(modules, hidden, deltas, strict=True):
            back = delta @ V * (1 - h**2)
            V += delta.T @ h
            c += delta.sum(axis=0)
            W += back.T @ X
            b += back.sum(axis=0)
    _, y, gate = forward(new[:, member.features])
    return (y * gate).sum(axis=1, keepdims=True)


REFERENCES = {
    "grnn": kernel_mean,
    "pnn": kernel_mean,
    "rbf": radial,
    "lvq": quantised,
    "modular": mixture,
}


class SquaredSigmoid(Squared):
    """Classic backpropagation: the squared error of sigmoid outputs."""

    def delta(self, scores, targets):
        sigmoid(scores)
        scores *= (scores - targets) * (1 - scores)
