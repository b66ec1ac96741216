"""Learning vector quantisation: LVQ1 with a conscience, then LVQ2, for all members at once."""

import numpy as np

from autonn.networks.family import Family
from autonn.networks.losses import Softmax, class_scores, one_hot
from autonn.networks.stack import Architecture, Member, Stack, Trained, Weights, thinned
from autonn.sampling import Array, keeping_rare

MOST_ROWS = 20_000
"""The features are held whole, so a longer table is sampled."""
ROWS_PER_STEP = 4
"""LVQ learns row by row. This many rows cost about what one step of descent does."""
FIRST_PHASE = 5 / 7
"""The share of the rows that LVQ1 gets. LVQ2 only adjusts the borders, and needs fewer."""
RATES = (0.06, 0.03)
"""The starting rate of each phase, which falls to zero along a line."""
WINDOW = 0.2
"""The relative width of the band around a border in which LVQ2 learns."""
CONSCIENCE, MEMORY = 1.0, 0.001
"""The distance added to a prototype that always wins, and the rate at which wins are forgotten."""
SCALES = np.geomspace(0.03, 30, 13)
"""The factors from distances to logits that are tried."""
SCALING_ROWS = 300
"""Enough to choose among those."""


class Lvq(Family):
    """Prototype i has the class i modulo the number of classes."""

    name = "lvq"
    regresses = descends = False
    genes = ("hidden",)
    depths = (1,)
    numbers = "plain"

    def train(self, stack: Stack) -> Trained:
        stack = thinned(stack, MOST_ROWS)
        Y = one_hot(stack.Y)
        book = Codebook(stack, Y.argmax(axis=1), Y.shape[1])
        rates = stack.each(lambda m: np.minimum(m.rows / (m.rows[m.rows > 0].mean()), 5)).T.copy()
        order = np.resize(
            np.random.default_rng(stack.seed).permutation(len(Y)), ROWS_PER_STEP * stack.steps
        )
        phases = np.split(order, [int(FIRST_PHASE * len(order))])
        for learn, rate, rows in zip(
            (book.first_rule, book.second_rule), RATES, phases, strict=True
        ):
            for i, row in enumerate(rows):
                if i % 256 == 0:
                    stack.pace(0)
                learn(stack.X[row], book.truth[row], rates[row] * (rate * (1 - i / len(rows))))
        weights = {"prototypes": book.prototypes, "masks": book.masks, "absent": book.absent}
        weights["classes"] = np.zeros((1, Y.shape[1]), Y.dtype)
        # Distances are no probabilities until they have a scale, which the training rows give.
        sample = keeping_rare(Y, SCALING_ROWS)
        some, row_weights = sample.rows, rates[sample.rows].T * sample.factors
        logits = nearness(weights, stack.X[some]).transpose(1, 0, 2)
        losses = [
            (Softmax().of(scale * logits, Y[some].T[:, None]) * row_weights).sum(axis=1)
            for scale in SCALES.astype(Y.dtype)
        ]
        return Trained(weights | {"scale": SCALES[np.argmin(losses, axis=0)].astype(Y.dtype)})

    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        return class_scores(nearness(weights, X) * weights["scale"][:, None, None])

    def parameters(self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int) -> int:
        return max(2, n_outputs, shape.hidden[0]) * n_features

    def work(
        self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int, n_seen: int
    ) -> float:
        return n_seen / 32 * (200 + self.parameters(shape, n_features, n_outputs, n_rows))


def nearness(weights: Weights, X: Array) -> Array:
    """(n_members, n_classes, n_rows): minus half the squared distance to each class's nearest
    prototype, but for a term that all classes share."""
    prototypes, n_classes = weights["prototypes"], weights["classes"].shape[1]
    each = (
        prototypes @ X.T - (np.square(prototypes).sum(axis=2) / 2 + weights["absent"])[:, :, None]
    )
    best = np.stack([each[:, k::n_classes].max(axis=1) for k in range(n_classes)], axis=1)
    return np.maximum(best - best.max(axis=1, keepdims=True), -1e3)


def first_prototypes(member: Member, truth: Array, n_classes: int, n_units: int) -> Array:
    """(n_units,): for each prototype a training row of its class, or -1 if there is none."""
    shuffled = np.random.default_rng(member.seed).permutation(np.flatnonzero(member.rows))
    picks = np.empty(n_units, int)
    for k in range(n_classes):
        own = shuffled[truth[shuffled] == k]
        picks[k::n_classes] = np.resize(own, len(picks[k::n_classes])) if len(own) else -1
    picks[max(n_classes, member.architecture.hidden[0]) :] = -1
    return picks


class Codebook:
    """Each rule takes one row, its class, and a learning rate for each member."""

    def __init__(self, stack: Stack, truth: Array, n_classes: int) -> None:
        n_units = max(n_classes, *(m.architecture.hidden[0] for m in stack.members))
        picks = np.array([first_prototypes(m, truth, n_classes, n_units) for m in stack.members])
        self.truth, self.n_classes, self.members = truth, n_classes, np.arange(len(picks))
        self.masks = stack.each(lambda m: m.features)
        self.prototypes = stack.X[picks] * self.masks[:, None]
        self.absent = np.where(picks < 0, 1e12, 0).astype(stack.X.dtype)
        self.lengths = np.square(self.prototypes).sum(axis=2) + self.absent
        self.wins = np.zeros_like(self.absent)

    def distances(self, x: Array) -> Array:
        products = (self.prototypes.reshape(-1, len(x)) @ x).reshape(self.lengths.shape)
        return np.sqrt(np.abs(self.lengths - 2 * products + (self.masks @ np.square(x))[:, None]))

    def move(self, units: Array, x: Array, rates: Array) -> None:
        moved = self.prototypes[self.members, units]
        moved += rates[:, None] * (x * self.masks - moved)
        self.prototypes[self.members, units] = moved
        self.lengths[self.members, units] = (
            np.einsum("mf,mf->m", moved, moved) + self.absent[self.members, units]
        )

    def first_rule(self, x: Array, label: int, rates: Array) -> None:
        """The class's own winner always learns, and its frequent winners are handicapped."""
        distances, own = self.distances(x), slice(label, None, self.n_classes)
        nearest, wins, learning = distances.argmin(axis=1), self.wins[:, own], rates > 0
        winner = (distances[:, own] + CONSCIENCE * wins).argmin(axis=1)
        wins *= 1 - MEMORY * learning[:, None]
        wins[self.members, winner] += MEMORY * learning
        self.move(winner * self.n_classes + label, x, rates)
        self.move(nearest, x, -rates * (nearest % self.n_classes != label))

    def second_rule(self, x: Array, label: int, rates: Array) -> None:
        """Moves the border if the nearest is wrong, the next is right, and the row is between."""
        distances = self.distances(x)
        nearest = distances.argmin(axis=1)
        least = distances[self.members, nearest]
        distances[self.members, nearest] = np.inf
        second = distances.argmin(axis=1)
        between = least > distances[self.members, second] * ((1 - WINDOW) / (1 + WINDOW))
        rates = rates * (
            between & (nearest % self.n_classes != label) & (second % self.n_classes == label)
        )
        self.move(nearest, x, -rates)
        self.move(second, x, rates)
