"""Levenberg-Marquardt: trains a small network in a few steps, each one Cholesky solve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from autonn.networks.losses import SIGNED_ROWS, Squared
from autonn.networks.monotone import Bounds
from autonn.networks.student import Network, Passes
from autonn.sampling import Array

FIRST_DAMPING, LEAST_DAMPING = 1e-3, 1e-7
"""Shares of the mean curvature. Below the second, single precision has lost the curvature."""
EASED, STIFFENED, RETRIES = 0.2, 8, 6
"""The factors on the damping after a step that gains and one that does not, and how often."""
LEAST_GAIN = 0.003
"""The share of the excess loss that a step has to gain to count."""
CURVED_ROWS, CURVED_PER_WEIGHT = 300, 4
"""The curvature takes most of the time, and needs only so many of the rows: the first, and the
second for each weight. The gradient and the loss are those of all."""
CALLS_NS, PRODUCT_NS, PASS_NS, OUTPUT_NS = 1e5, 0.025, 1.5, 30
"""Estimates: a step's calls, a term of the curvature, and for each row a weight and an output."""


@dataclass(frozen=True)
class Examples:
    """What a network is fitted to, in random order.

    targets : (n_outputs, n_rows), values or probabilities
    weights : (n_rows,), which sum to 1
    least   : the loss of a perfect fit
    """

    targets: Array
    weights: Array
    loss: Squared
    least: float

    @classmethod
    def of(cls, targets: Array, weights: Array, loss: Squared) -> "Examples":
        targets, weights = targets.astype(np.float32), (weights / weights.sum()).astype(np.float32)
        return cls(targets, weights, loss, float(loss.least(targets) @ weights))

    def excess(self, scores: Array) -> float:
        """Half the mean squared difference or deviance, or the Kullback-Leibler divergence."""
        return float(self.loss.of(scores, self.targets) @ self.weights) - self.least


class Marquardt:
    """decay : the penalty on each squared weight, beside the mean loss"""

    def __init__(
        self,
        network: Network,
        features: Sequence[Array],
        examples: Examples,
        decay: float,
        bounds: Bounds | None = None,
    ) -> None:
        self.bounds = bounds
        self.passes = Passes(network, features, len(examples.weights))
        self.examples, self.damping, size = examples, FIRST_DAMPING, len(network.flat)
        n_curved = curved_rows(size, len(examples.weights))
        self.jacobian = np.empty((size, n_curved), np.float32)
        self.jacobians, self.decay = network.parts(self.jacobian), decay
        weights = examples.weights[:n_curved]
        self.roots = np.sqrt(weights / (weights.sum() + 1e-30))
        self.loss = self.evaluate()

    def evaluate(self) -> float:
        self.scores, flat = self.passes.forward(), self.passes.flat
        return self.examples.excess(self.scores) + 0.5 * self.decay * float(flat @ flat)

    def run(self, most_steps: int, pace: Callable[[float], float]) -> Network:
        """Until two steps in a row gain little."""
        slow = 0
        with np.errstate(all="ignore"):
            for done in range(most_steps):
                before = self.loss
                if slow == 2 or pace(done / most_steps) >= 1 or not self.step():
                    break
                slow = slow + 1 if before - self.loss < LEAST_GAIN * before else 0
        return self.passes.trained()

    def step(self) -> bool:
        """Whether it found weights with a lower loss. If not, no later step would."""
        self.differentiate()
        flat, start, size = self.passes.flat, self.passes.flat.copy(), len(self.jacobian)
        if self.bounds:
            held = self.bounds.holding(flat, self.passes.gradient)
            self.jacobian[held], self.passes.gradient[held] = 0, 0
        curvature = self.jacobian @ self.jacobian.T
        diagonal = np.einsum("ii->i", curvature)
        plain, scale = diagonal + self.decay, float(diagonal.sum()) / size
        for _ in range(RETRIES):
            diagonal[:] = plain + self.damping * scale
            _, change, failed = lapack.sposv(curvature.T, self.passes.gradient, lower=True)
            np.subtract(start, change, out=flat)
            if self.bounds:
                self.bounds.enforce(flat)
            if not failed and (loss := self.evaluate()) < self.loss:
                self.loss, self.damping = loss, max(LEAST_DAMPING, self.damping * EASED)
                return True
            self.damping *= STIFFENED
        flat[:] = start
        return False

    def differentiate(self) -> None:
        """Fill the gradient, and a Jacobian whose square is the Gauss-Newton curvature."""
        passes, examples, n_curved = self.passes, self.examples, len(self.roots)
        slopes, errors = passes.slopes(), self.scores
        root = examples.loss.curvature_root(examples.loss.outputs(errors[:, :n_curved]))
        examples.loss.delta(errors, examples.targets)
        passes.differentiate(errors * examples.weights, slopes)
        passes.gradient += self.decay * passes.flat
        roots = passes.backward(root * self.roots, slopes)
        layers, curves = self.jacobians
        for root, source, layer in zip(roots, passes.sources, layers, strict=True):
            np.multiply(root[:, None], source[:, :n_curved], out=layer)
        if curves:
            entered = passes.by_input(roots)
            for i, curve in curves.items():
                np.multiply(passes.features[i][:, :n_curved], entered[i], out=curve)


def curved_rows(n_weights: int, n_rows: int) -> int:
    return min(n_rows, CURVED_ROWS + CURVED_PER_WEIGHT * n_weights, SIGNED_ROWS)


def step_work(n_weights: int, n_rows: int, n_outputs: int) -> float:
    """About the nanoseconds of one step."""
    n_curved = curved_rows(n_weights, n_rows)
    products = n_weights * (PRODUCT_NS * n_weights * n_curved + PASS_NS * n_rows)
    return CALLS_NS + products + OUTPUT_NS * n_outputs * n_rows
