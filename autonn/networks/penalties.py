"""Weight decay, and the group lasso that switches useless inputs off."""

import numpy as np

from autonn.networks.layers import Layers
from autonn.networks.optimisers import Momentum
from autonn.networks.stack import Stack
from autonn.sampling import Array


class Penalties:
    """Shrinks the weights after each run of steps, which costs far less than at every step.

    The input penalty is the length of all the weights that leave an input. It is given in units
    of the gradient's sampling noise, the residual over the root of the row count, so that one
    value suits clean and noisy, long and short tables (the square-root lasso).
    """

    def __init__(self, layers: Layers, stack: Stack) -> None:
        self.layers = layers
        self.decay = layers.spread(stack.each(lambda m: m.training.weight_decay))
        for view in layers.views(self.decay).values():
            view[..., -1] = 0
        self.strength = stack.each(
            lambda m: m.training.input_penalty / np.sqrt(np.count_nonzero(m.rows) or 1)
        )
        self.decays, self.selects = self.decay.any(), self.strength.any() and stack.X.shape[1]
        owners = stack.input_of
        self.order = np.argsort(owners, kind="stable")
        _, self.starts = np.unique(owners[self.order], return_index=True)
        self.groups = np.unique(owners, return_inverse=True)[1]
        self.pull = np.zeros_like(self.decay)
        self.first_pull = layers.split(self.pull)[0]
        self.first = layers.split(layers.parameters)[0][..., :-1]
        self.variance = np.full_like(self.strength, stack.Y.var(axis=0).sum())

    def apply(self, optimiser: Momentum, n_steps: int, rows: Array) -> None:
        """`rows` is (n_members, batch_size): the weights in the last backward pass."""
        parameters = self.layers.parameters
        if self.decays:
            parameters /= 1 + n_steps * optimiser.rate * self.decay
        if not self.selects:
            return
        deltas = self.layers.scores
        seen = np.einsum("omb,omb->m", deltas, deltas) / (np.einsum("mb,mb->m", rows, rows) + 1e-12)
        self.variance += 0.2 * (seen - self.variance)
        strength = (n_steps * self.strength * np.sqrt(self.variance))[:, None]
        squares = np.einsum("umf,umf->mf", self.first, self.first)
        lengths = np.sqrt(np.add.reduceat(squares[:, self.order], self.starts, axis=1))
        self.first_pull[..., :-1] = (strength / (lengths + 1e-6))[:, self.groups]
        # An implicit step: however strong the pull, no weight overshoots zero.
        shrink = optimiser.reach()
        shrink *= self.pull
        shrink += 1
        parameters /= shrink
