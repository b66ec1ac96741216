"""Training losses over raw scores. The first axis is always the output."""

from functools import cache

import numpy as np

from autonn.networks.activations import sigmoid
from autonn.networks.stack import Stack
from autonn.sampling import Array

SIGNED_ROWS = 2**14
"""The most rows whose curvature can be asked for at once."""
LARGEST_LOG = 15
"""Of a mean, over that of all rows. A bound keeps a wild step within single precision."""


class Squared:
    """Half the squared error, and the interface of all losses."""

    def of(self, scores: Array, targets: Array) -> Array:
        """The loss, with the output axis summed away."""
        return 0.5 * np.square(scores - targets).sum(axis=0)

    def delta(self, scores: Array, targets: Array) -> None:
        """Replace `scores` with the derivative of the loss by them."""
        scores -= targets

    def prior(self, mean: Array) -> Array:
        """The constant scores that fit targets with this mean."""
        return mean

    def least(self, targets: Array) -> Array:
        """The loss of a perfect fit."""
        return np.zeros(targets.shape[1:], targets.dtype)

    def outputs(self, scores: Array) -> Array:
        """The values or probabilities that scores stand for."""
        return scores

    def curvature_root(self, outputs: Array) -> Array:
        """For each row of (n_outputs, n_rows) values or probabilities, a vector whose outer product
        is on average the loss's second derivative. With one output it is so exactly."""
        return signs(len(outputs))[:, : outputs.shape[1]]


class Logistic(Squared):
    def of(self, scores: Array, targets: Array) -> Array:
        # `logaddexp` would take about three times as long.
        soft = np.log(1 + np.exp(-np.abs(scores))) + np.maximum(scores, 0)
        return (soft - scores * targets).sum(axis=0)

    def least(self, targets: Array) -> Array:
        return entropy(targets) + entropy(1 - targets)

    def outputs(self, scores: Array) -> Array:
        sigmoid(chances := scores.copy())
        return chances

    def curvature_root(self, outputs: Array) -> Array:
        return np.sqrt(np.abs(outputs * (1 - outputs)))

    def delta(self, scores: Array, targets: Array) -> None:
        sigmoid(scores)
        scores -= targets

    def prior(self, mean: Array) -> Array:
        return np.log((mean + 1e-4) / (1 - mean + 1e-4))


class Softmax(Squared):
    def of(self, scores: Array, targets: Array) -> Array:
        return log_sum_exp(scores) - (scores * targets).sum(axis=0)

    def delta(self, scores: Array, targets: Array) -> None:
        softmax(scores)
        scores -= targets

    def prior(self, mean: Array) -> Array:
        return np.log(mean + 1e-4)

    def least(self, targets: Array) -> Array:
        return entropy(targets)

    def outputs(self, scores: Array) -> Array:
        return softmax(scores.copy())

    def curvature_root(self, outputs: Array) -> Array:
        roots = np.sqrt(np.abs(outputs)) * super().curvature_root(outputs)
        return roots - outputs * roots.sum(axis=0)


class Tweedie(Squared):
    """For targets that are never negative, whose variance grows as this power of their mean. A
    score is the logarithm of that mean. The power 1 is Poisson's."""

    def __init__(self, power: float) -> None:
        self.power = power

    def of(self, scores: Array, targets: Array) -> Array:
        scores, p = np.clip(scores, -LARGEST_LOG, LARGEST_LOG), self.power
        pull = scores if p == 1 else np.exp((1 - p) * scores) / (1 - p)
        whole = np.exp((2 - p) * scores) / (2 - p) - targets * pull
        return (whole - self.at_best(targets)).sum(axis=0)

    def at_best(self, targets: Array) -> Array:
        """What `of` leaves out, so that it is half the deviance."""
        p = self.power
        if p == 1:
            return targets * (1 - np.log(np.maximum(targets, 1e-30)))
        return targets ** (2 - p) / ((2 - p) * (p - 1))

    def delta(self, scores: Array, targets: Array) -> None:
        means = self.outputs(scores)
        scores[...] = (means - targets) * means ** (1 - self.power)

    def prior(self, mean: Array) -> Array:
        return np.log(mean + 1e-6)

    def outputs(self, scores: Array) -> Array:
        return np.exp(np.clip(scores, -LARGEST_LOG, LARGEST_LOG))

    def curvature_root(self, outputs: Array) -> Array:
        return outputs ** (1 - self.power / 2)


@cache
def signs(n_outputs: int) -> Array:
    """(n_outputs, SIGNED_ROWS), random and always the same."""
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (n_outputs, SIGNED_ROWS))


def entropy(chances: Array) -> Array:
    return -(chances * np.log(np.maximum(chances, 1e-30))).sum(axis=0)


def softmax(scores: Array) -> Array:
    """In place, over the first axis."""
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
    return scores


def log_sum_exp(scores: Array) -> Array:
    top = scores.max(axis=0)
    return top + np.log(np.exp(scores - top).sum(axis=0))


def loss_of(stack: Stack) -> Squared:
    return loss_for(stack.classify, stack.Y.shape[1], stack.power)


def loss_for(classify: bool, n_outputs: int, power: float = 0) -> Squared:
    if not classify:
        return Tweedie(power) if power else Squared()
    return Logistic() if n_outputs == 1 else Softmax()


def probabilities(scores: Array) -> Array:
    """(n_outputs, ...) scores to (n_classes, ...) probabilities. One output means two classes."""
    logits = np.concatenate([np.zeros_like(scores), scores]) if len(scores) == 1 else scores
    return softmax(logits.astype(np.float64))


def one_hot(Y: Array) -> Array:
    """(n_rows, n_outputs) class targets with a column for every class, also where there are two."""
    return np.hstack([1 - Y, Y]) if Y.shape[1] == 1 else Y


def class_scores(logits: Array) -> Array:
    """(n_members, n_classes, n_rows) logits as a network would give them: one for two classes."""
    return logits[:, 1:] - logits[:, :1] if logits.shape[1] == 2 else logits
