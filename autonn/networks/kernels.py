"""GRNN and PNN: a kernel-weighted mean of the training rows' targets. Neither has to be trained."""

import numpy as np

from autonn.networks.family import Family
from autonn.networks.losses import class_scores, one_hot
from autonn.networks.stack import Architecture, Stack, Trained, Weights, thinned, with_ones
from autonn.sampling import Array

MOST_UNITS = 4096
"""Each prediction visits every unit, so a longer table is sampled."""
BLOCK = 2**16
"""Kernel values in one block, whatever the numbers of members and rows."""
UNDERFLOW = 1e-20
"""A sum of kernels below this is about to vanish in single precision."""
FLOOR = 1e-4
"""Added to each class's share, so that no logit is minus infinity."""


class Grnn(Family):
    name = "grnn"
    classifies = descends = False
    genes = ("spread",)
    numbers = "plain"

    def train(self, stack: Stack) -> Trained:
        stack = thinned(stack, MOST_UNITS)
        weights = {
            "units": stack.X[None],
            "targets": (one_hot(stack.Y) if stack.classify else stack.Y)[None],
            "mass": stack.each(lambda m: m.rows),
            "precision": stack.each(lambda m: m.features / m.architecture.spread**2),
        }
        return Trained(weights)

    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        used = weights["mass"].any(axis=0)
        units, targets = weights["units"][0, used], with_ones(weights["targets"][0, used])
        log_mass, precision = (
            np.log(weights["mass"][:, used].clip(0)).clip(-1e30),
            weights["precision"],
        )
        means = np.empty((len(precision), len(X), targets.shape[1] - 1), X.dtype)
        n_rows = max(1, min(len(X), BLOCK // len(units)))
        n_members = max(1, BLOCK // (n_rows * len(units)))
        for part in (slice(i, i + n_members) for i in range(0, len(precision), n_members)):
            # The exponent, log mass - |x - unit|^2 / 2 spread^2, as one product over the
            # features that these members read.
            read = precision[part].any(axis=0)
            own, x, u = precision[part][:, None, read], X[:, read], units[:, read]
            left = with_ones(
                np.concatenate([x * own, -(own @ np.square(x).T).transpose(0, 2, 1) / 2], axis=2)
            )
            right = np.ones((len(own), u.shape[1] + 2, len(u)), X.dtype)
            right[:, :-2], right[:, -1] = u.T, log_mass[part] - (own @ np.square(u).T)[:, 0] / 2
            for rows in (slice(i, i + n_rows) for i in range(0, len(X), n_rows)):
                means[part, rows] = kernel_means(left[:, rows], right, targets)
        return means.transpose(0, 2, 1)

    def parameters(self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int) -> int:
        return self.units(shape, n_rows)[0] * (n_features + n_outputs) + 1

    def units(self, shape: Architecture, n_rows: int) -> tuple[int, ...]:
        return (min(n_rows, MOST_UNITS),)

    def work(
        self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int, n_seen: int
    ) -> float:
        return n_rows / 5 * self.units(shape, n_rows)[0] * (2 + n_features / 40)


class Pnn(Grnn):
    """The mean of one-hot targets is each class's share of the Parzen density."""

    name = "pnn"
    classifies, regresses = True, False

    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        return class_scores(np.log(super().scores(weights, architecture, X) + FLOOR))


def kernel_means(left: Array, right: Array, targets: Array) -> Array:
    """`left @ right` are the exponents; the last column of `targets` is ones."""
    kernels = left @ right
    sums = np.exp(kernels, out=kernels) @ targets
    if sums[:, :, -1].min() < UNDERFLOW:  # a row far from every unit: measure from its nearest
        kernels = left @ right
        kernels -= kernels.max(axis=2, keepdims=True)
        sums = np.exp(kernels, out=kernels) @ targets
    return sums[:, :, :-1] / sums[:, :, -1:]
