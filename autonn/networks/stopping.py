"""Early stopping that leaves a member's own validation rows unspent.

The folds of one candidate overfit at about the same step. So each can stop where the others did
best, which costs no rows and keeps its own loss free of the luck of picking its best moment.
"""

import numpy as np

from autonn.networks.layers import Layers
from autonn.networks.losses import Squared
from autonn.networks.optimisers import Momentum
from autonn.networks.stack import Stack, with_ones
from autonn.sampling import Array, keeping_rare

LOOKS = (0.03, 0.06, 0.11, 0.18, 0.28, 0.42, 0.62)
"""Shares of the schedule at which the losses are measured. Overfitting sets in on a log scale."""
FIRST_LOOK = 16
"""Steps before which no network has learnt enough to be kept."""
MAX_ROWS = 5000
"""Validation rows that are enough to rank checkpoints."""
ASTRAY = 1.5
"""A loss this many times its best means that the training is diverging."""


class Stopping:
    """Keeps the checkpoint of each member at which the losses that it monitors were lowest.

    With a patience it looks after every epoch, and otherwise at a few points of the schedule.
    """

    def __init__(self, layers: Layers, stack: Stack, loss: Squared) -> None:
        assert stack.monitored is not None
        self.layers, self.loss, self.monitored = layers, loss, stack.monitored
        weights = stack.each(lambda m: 0 * m.rows if m.stopping is None else m.stopping)
        judged = np.flatnonzero(weights.any(axis=0))
        sample = keeping_rare(stack.Y[judged], MAX_ROWS)
        judged = judged[sample.rows]
        n_batches = max(1, -(-len(judged) // stack.batch_size))
        padded = np.resize(judged, n_batches * stack.batch_size)
        weights = weights[:, padded] * np.pad(sample.factors, (0, len(padded) - len(judged)))
        self.batches = np.split(with_ones(stack.X[padded]), n_batches)
        self.targets, self.weights = stack.Y[padded].T[:, None], weights
        self.patience = stack.each(lambda m: m.training.patience or np.inf)
        self.looks = (
            None if stack.training.patience else [x for x in LOOKS if x * stack.steps >= FIRST_LOOK]
        )
        self.member_of = layers.spread(np.arange(len(stack.members)))
        self.best = np.full_like(layers.parameters, np.nan)
        self.best_loss = np.full(len(stack.members), np.inf)
        self.best_epoch = np.zeros(len(stack.members))
        self.stop_at = np.ones(len(stack.members))
        self.epoch = self.progress = 0.0

    def look(self) -> Array:
        """Keep the weights that are their member's best, and say which members are far worse."""
        scores = np.concatenate([self.layers.forward(X).copy() for X in self.batches], axis=2)
        own = (self.loss.of(scores, self.targets) * self.weights).sum(axis=1)
        sound = np.isfinite(own)
        losses = np.where(sound, self.monitored @ np.where(sound, own, 1e30), np.nan)
        better = (losses <= self.best_loss) & self.patient()
        self.best_loss[better], self.best_epoch[better] = losses[better], self.epoch
        self.stop_at[better] = min(1, self.progress)
        np.copyto(self.best, self.layers.parameters, where=better[self.member_of])
        return ~(losses <= ASTRAY * self.best_loss)

    def patient(self) -> Array:
        return self.epoch - self.best_epoch <= self.patience

    def due(self, progress: float, epoch: float) -> bool:
        if self.looks is None:
            return epoch >= self.epoch + 1
        waiting, self.looks = self.looks, [look for look in self.looks if look > progress]
        return len(self.looks) < len(waiting)

    def ends(self, progress: float, epoch: float, optimiser: Momentum) -> bool:
        """Look if it is time to, and say whether every member has run out of patience."""
        self.progress = progress
        if self.due(progress, epoch):
            self.epoch = epoch
            astray = self.look()[self.member_of]
            if optimiser.recover(astray):
                np.copyto(self.layers.parameters, self.best, where=astray)
        return not self.patient().any()

    def restore(self) -> Array:
        """Put the best weights back, and say where in the schedule each was."""
        self.look()
        self.layers.parameters[...] = self.best
        return self.stop_at
