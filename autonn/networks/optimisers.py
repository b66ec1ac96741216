"""Rules that turn a stack's gradient into a step. Each may overwrite the gradient."""

import math

import numpy as np

from autonn.networks.layers import Layers
from autonn.networks.stack import Stack
from autonn.sampling import Array


class Momentum:
    """Backpropagation with momentum, and the interface of all the rules."""

    def __init__(self, layers: Layers, stack: Stack, trainable: Array) -> None:
        """`trainable` is flat: 1 where a parameter may move, and 0 where it may not."""
        self.parameters, self.gradient = layers.parameters, layers.gradient
        self.peak = trainable * layers.spread(stack.each(lambda m: m.training.learning_rate))
        self.rate = self.peak.copy()
        self.velocity = np.zeros_like(self.rate)
        self.decays = stack.training.rate_decay
        self.prepare(layers, stack)

    def prepare(self, layers: Layers, stack: Stack) -> None:
        self.momentum = layers.spread(stack.each(lambda m: m.training.momentum))

    def schedule(self, progress: float) -> None:
        """Set the rates for the next few steps; `progress` runs from 0 to 1."""
        if self.decays:
            np.multiply(self.peak, 1 - progress, out=self.rate)

    def step(self) -> None:
        self.velocity *= self.momentum
        self.velocity -= np.multiply(self.gradient, self.rate, out=self.gradient)
        self.parameters += self.velocity

    def reach(self) -> Array:
        """How far a steady gradient of 1 moves each parameter in a step."""
        return self.rate / (1 - self.momentum)

    def recover(self, astray: Array) -> bool:
        """Hear of parameters whose member has gone far above its best loss.

        Returns whether they should go back to their best values.
        """
        return False


class AdamW(Momentum):
    """Adam with a warm-up and a cosine decay. The trainer applies the weight decay.

    The two moments are kept as plain sums, without their factors (1 - beta), and what need not
    happen at every step happens in `schedule`. A step is then nine passes over the parameters.
    """

    BETA1, BETA2 = 0.9, 0.95
    """The second is lower than usual, since a training has only some hundred steps."""
    WARM_UP = 0.05
    """The share of the schedule over which the rate rises; it stands in for bias correction."""
    FLOOR = 1e-14
    """Stands in for epsilon, and keeps dead units' moments out of the slow subnormal range."""
    GAIN = (1 - BETA1) / math.sqrt(1 - BETA2)

    def prepare(self, layers: Layers, stack: Stack) -> None:
        self.squares = np.zeros_like(self.rate)

    def schedule(self, progress: float) -> None:
        share = min(1, 0.2 + progress / self.WARM_UP)
        if self.decays:
            share *= (1 + math.cos(math.pi * progress)) / 2
        np.multiply(self.peak, share * self.GAIN, out=self.rate)
        self.squares += self.FLOOR
        self.velocity += self.FLOOR**2

    def step(self) -> None:
        gradient, velocity, squares = self.gradient, self.velocity, self.squares
        velocity *= self.BETA1
        velocity += gradient
        squares *= self.BETA2
        squares += np.square(gradient, out=gradient)
        np.divide(velocity, np.sqrt(squares, out=gradient), out=gradient)
        gradient *= self.rate
        self.parameters -= gradient

    def reach(self) -> Array:
        return self.rate / ((1 - self.BETA1) * np.sqrt(self.squares))


class Edbd(Momentum):
    """Extended delta-bar-delta (Minai and Williams 1990): a rate and a momentum per weight.

    Both grow while the gradient keeps the sign of its running mean, and shrink when it does not.
    """

    SMOOTHING = 0.7
    """Of the running mean. Rates and momenta rise by a gain, and fall by a share of themselves."""
    RATE_GAIN, RATE_LOSS, MAX_RATE = 0.095, 0.1, 2.0
    MOMENTUM_GAIN, MOMENTUM_LOSS, MAX_MOMENTUM = 0.01, 0.01, 0.9

    def prepare(self, layers: Layers, stack: Stack) -> None:
        super().prepare(layers, stack)
        self.trend = np.zeros_like(self.rate)
        self.decays = False

    def step(self) -> None:
        agreement = self.trend * self.gradient
        same, opposite = agreement > 0, agreement < 0
        self.trend += (1 - self.SMOOTHING) * (self.gradient - self.trend)
        # Steps are in units of the starting rate, so a parameter that is held still stays still.
        self.rate += same * self.peak * self.RATE_GAIN - opposite * self.rate * self.RATE_LOSS
        self.momentum += same * self.MOMENTUM_GAIN - opposite * self.momentum * self.MOMENTUM_LOSS
        np.minimum(self.rate, self.MAX_RATE, out=self.rate)
        np.minimum(self.momentum, self.MAX_MOMENTUM, out=self.momentum)
        super().step()

    def recover(self, astray: Array) -> bool:
        self.rate[astray] *= 0.5
        self.momentum[astray] *= 0.5
        self.velocity[astray] = self.trend[astray] = 0
        return True


OPTIMISERS: dict[str, type[Momentum]] = {"adamw": AdamW, "momentum": Momentum, "edbd": Edbd}
