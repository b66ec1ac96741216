"""Ridge and logistic regression, solved for a whole path of penalties at once.

The path stands in for a schedule: it runs from the strongest penalty to the weakest, a member stops
on it where the members that it monitors did best, and `stop_at` says where that was.
"""

from dataclasses import replace

import numpy as np

from autonn.networks.losses import Squared, Tweedie, loss_of
from autonn.networks.stack import Member, Stack, Trained, thinned
from autonn.sampling import Array

PENALTIES = np.array([1e5, 1e4, 3e3, 1e3, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-6])
"""On the summed loss. The ends suit pure noise, and spectra, whose columns are nearly equal."""
STOPS = np.arange(1, len(PENALTIES) + 1) / len(PENALTIES)
LEAST_SCALE = 0.5
"""Numbers are standardised. No indicator spreads wider than this, so all keep one scale, and the
levels with the fewest rows are shrunk the most."""
MOST_CELLS, ROWS_PER_FEATURE = 2e7, 30
"""A table with more cells is sampled, but keeps enough rows that its coefficients hardly change."""
MOST_IN_DOUBLE = 4e6
"""Cells up to which double precision is cheap. A regression on nearly equal columns needs it."""
MOST_AXES = 1000
"""Past this, finding the principal axes costs more than the steps that they save."""
MOST_SCORES = 4e6
"""Rows times outputs times penalties that are solved together, which bounds the memory."""
MOST_STEPS, CONVERGED = 30, 1e-5
"""It stops when a step promises less than this share of the squared residuals."""
MOST_GROWTH = 4
"""Of a step from one secant to the next, where the loss is nearly flat."""
SECANTS = {Squared: 1, Tweedie: 4}
"""For each step. An exponential needs more than the two that a logistic curve does."""
WEAKEST_AWAITED = 1
"""Where a few rows can be told apart perfectly, a weaker logistic regression never converges."""


def train(stack: Stack) -> Trained:
    """A feature whose slope goes against its direction is switched off, until none does."""
    while True:
        trained = solved(stack)
        if stack.directions is None:
            return trained
        signs = np.outer(stack.directions.outputs, stack.directions.features)
        slopes = trained.weights["skip"][:, :, :-1]
        if len(signs) > 1 and stack.classify:  # only the differences between logits count
            own = stack.directions.outputs.argmax()
            slopes = slopes - slopes[:, [own]]
        if not (wrong := (slopes * signs < 0).any(axis=1)).any():
            return trained
        members = zip(stack.members, wrong, strict=True)
        stack = replace(stack, members=[replace(m, features=m.features & ~w) for m, w in members])


def solved(stack: Stack) -> Trained:
    n_features = stack.X.shape[1]
    stack = thinned(stack, int(max(MOST_CELLS / (1 + n_features), ROWS_PER_FEATURE * n_features)))
    loss, n_members = loss_of(stack), len(stack.members)
    validated = all(m.stopping is not None and m.stopping.any() for m in stack.members)
    stops = STOPS if validated else np.array([stack.stop_at])
    penalties = np.exp(np.interp(stops, STOPS, np.log(PENALTIES)))
    paths, chosen = [], np.zeros(n_members, int)
    for member in stack.members:
        stack.pace(0)
        paths.append(path_of(stack, member, loss, penalties))
    if validated:
        losses = [held_losses(stack, m, loss, p) for m, p in zip(stack.members, paths, strict=True)]
        monitored = np.eye(n_members) if stack.monitored is None else stack.monitored
        chosen = np.argmin(monitored @ np.nan_to_num(losses, nan=1e30, posinf=1e30), axis=1)
    weights = np.zeros((n_members, stack.Y.shape[1], n_features + 1), stack.X.dtype)
    for own, member, path, i in zip(weights, stack.members, paths, chosen, strict=True):
        own[:, np.append(member.features, True)] = path[:, i]
    return Trained({"skip": weights}, stops[chosen])


def held_losses(stack: Stack, member: Member, loss: Squared, path: Array) -> Array:
    """(n_penalties,): the summed loss on the member's validation rows."""
    assert member.stopping is not None
    rows = np.flatnonzero(member.stopping)
    scores = path[:, :, :-1] @ stack.X[np.ix_(rows, member.features)].T + path[:, :, -1:]
    return loss.of(scores, stack.Y[rows].T[:, None]) @ member.stopping[rows]


def path_of(stack: Stack, member: Member, loss: Squared, penalties: Array) -> Array:
    """(n_outputs, n_penalties, n_own_features + 1), with the intercept last."""
    rows = np.flatnonzero(member.rows)
    X = stack.X[np.ix_(rows, member.features)]
    X = X.astype(np.float64) if X.size <= MOST_IN_DOUBLE and not stack.classify else X
    Y, weights = stack.Y[rows].astype(X.dtype), member.rows[rows].astype(X.dtype)
    mean = weights @ X / weights.sum()
    X -= mean
    scale = np.sqrt(np.einsum("r,rf,rf->f", weights, X, X) / weights.sum()).clip(LEAST_SCALE)
    X /= scale
    regression = Regression(X, Y, weights, loss, stack.classify)
    n_parts = min(len(penalties), int(Y.size * len(penalties) / MOST_SCORES) + 1)
    parts = np.array_split(penalties.astype(X.dtype), n_parts)
    path = np.concatenate([regression.solve(part) for part in parts], axis=1)
    path[:, :, :-1] /= scale
    path[:, :, -1] -= path[:, :, :-1] @ mean
    return path


class Regression:
    """Conjugate gradients, scaled along the principal axes. A squared loss takes them one step.

    X : (n_rows, n_features), centred; Y : (n_rows, n_outputs); weights : (n_rows,)
    """

    def __init__(self, X: Array, Y: Array, weights: Array, loss: Squared, classify: bool) -> None:
        self.X, self.targets, self.weights = X, Y.T[:, None], weights
        self.loss, self.classify = loss, classify
        self.axes, self.squares = principal_axes(X * np.sqrt(weights)[:, None])

    def solve(self, penalties: Array) -> Array:
        prior = self.loss.prior(self.targets @ self.weights / self.weights.sum())
        coefficients = np.zeros((len(prior), len(penalties), self.X.shape[1] + 1), self.X.dtype)
        coefficients[:, :, -1] = prior
        shrinkage = np.outer(penalties, np.arange(self.X.shape[1] + 1) < self.X.shape[1])
        scores = self.scores(coefficients)
        direction, last_gradient = np.zeros_like(coefficients), np.zeros_like(coefficients)
        last_promise = np.full(len(penalties), np.inf, self.X.dtype)
        awaited = penalties >= min(WEAKEST_AWAITED * self.classify, penalties.max())
        for _ in range(MOST_STEPS):
            errors = self.errors(scores.copy())
            gradient = self.gradient(errors) + shrinkage * coefficients
            newton = self.scaled(gradient, errors, penalties)
            promise = dot(gradient, newton)
            left = (np.square(errors) @ self.weights).sum(axis=0)
            if (promise <= CONVERGED * left + 1e-12)[awaited].all():
                break
            carried = np.maximum(promise - dot(last_gradient, newton), 0) / last_promise
            direction = carried[:, None] * direction - newton
            last_gradient, last_promise = gradient, promise + 1e-30
            change, slope = self.scores(direction), dot(gradient, direction)
            step = np.ones_like(penalties)
            for _ in range(SECANTS.get(type(self.loss), 2)):  # secants, to where the slope is zero
                there = (self.errors(scores + step[:, None] * change) * change) @ self.weights
                pull = dot(shrinkage * (coefficients + step[:, None] * direction), direction)
                rise = np.maximum(there.sum(axis=0) + pull - slope, np.abs(slope) / MOST_GROWTH)
                step *= np.maximum(-slope, 0) / (rise + 1e-30)
            coefficients += step[:, None] * direction
            scores += step[:, None] * change
        return coefficients

    def scores(self, coefficients: Array) -> Array:
        return times(coefficients[:, :, :-1], self.X.T) + coefficients[:, :, -1:]

    def errors(self, scores: Array) -> Array:
        """In place."""
        self.loss.delta(scores, self.targets)
        return scores

    def gradient(self, errors: Array) -> Array:
        weighted = errors * self.weights
        return np.concatenate(
            [times(weighted, self.X), weighted.sum(axis=2, keepdims=True)], axis=2
        )

    def scaled(self, gradient: Array, errors: Array, penalties: Array) -> Array:
        """Newton's step, as if the loss curved alike in all rows."""
        curvature = np.ones((*gradient.shape[:2], 1), gradient.dtype)
        if self.classify:
            chances = errors + self.targets
            mean = (chances * (1 - chances)) @ self.weights / self.weights.sum()
            curvature = np.maximum(mean, 1e-7)[:, :, None]
        slopes = gradient[:, :, :-1] if self.axes is None else times(gradient[:, :, :-1], self.axes)
        slopes = slopes / (curvature * self.squares + penalties[:, None])
        slopes = slopes if self.axes is None else times(slopes, self.axes.T)
        intercept = gradient[:, :, -1:] / (curvature * self.weights.sum())
        return np.concatenate([slopes, intercept], axis=2)


def principal_axes(X: Array) -> tuple[Array | None, Array]:
    """(n_features, n_axes), and the sum of squares along each. None for the features themselves."""
    if min(X.shape) > MOST_AXES or not X.size:
        return None, np.einsum("rf,rf->f", X, X)
    wide = X.shape[1] > len(X)
    squares, axes = np.linalg.eigh((X @ X.T if wide else X.T @ X).astype(np.float64))
    real = squares > 100 * np.finfo(X.dtype).eps * squares[-1]
    squares, axes = squares[real].astype(X.dtype), axes[:, real].astype(X.dtype)
    return X.T @ axes / np.sqrt(squares) if wide else axes, squares


def times(stacked: Array, matrix: Array) -> Array:
    """`stacked @ matrix` as one product."""
    n_outputs, n_penalties, n_terms = stacked.shape
    flat = stacked.reshape(n_outputs * n_penalties, n_terms) @ matrix
    return flat.reshape(n_outputs, n_penalties, matrix.shape[1])


def dot(a: Array, b: Array) -> Array:
    """(n_penalties,)"""
    return np.einsum("opf,opf->p", a, b)
