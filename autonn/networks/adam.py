"""Adam, for a student with too many weights for Levenberg-Marquardt."""

from collections.abc import Callable, Sequence

import numpy as np

from autonn.networks.marquardt import Examples
from autonn.networks.monotone import Bounds
from autonn.networks.student import Network, Passes
from autonn.sampling import Array

BATCH, RATE, WARMING = 256, 0.02, 0.05
"""The rate rises over the first share of the steps, and then falls along a line to zero."""
FIRST, SECOND = 0.9, 0.99
"""What the two moments keep at each step."""


def descend(
    network: Network,
    features: Sequence[Array],
    examples: Examples,
    steps: int,
    pace: Callable[[float], float],
    bounds: Bounds | None = None,
) -> Network:
    """The rows are in random order already, so a batch is a run of them."""
    n_rows, size = len(examples.weights), min(BATCH, len(examples.weights))
    passes, weights = Passes(network, features, size), examples.weights * n_rows / size
    first, second = np.zeros_like(passes.flat), np.zeros_like(passes.flat)
    starts = np.random.default_rng(0).integers(n_rows - size + 1, size=steps).tolist()
    for step, start in enumerate(starts, 1):
        if (progress := pace(step / (steps + 1))) >= 1:
            break
        rows = slice(start, start + size)
        passes.read(features, rows)
        errors = passes.forward()
        examples.loss.delta(errors, examples.targets[:, rows])
        passes.differentiate(errors * weights[rows], passes.slopes())
        first += (1 - FIRST) * (passes.gradient - first)
        second += (1 - SECOND) * (np.square(passes.gradient) - second)
        rate = RATE * min(progress / WARMING, 1 - progress) * (1 - SECOND**step) ** 0.5
        passes.flat -= rate * first / (np.sqrt(second) + 1e-9)
        if bounds:
            bounds.enforce(passes.flat)
    return passes.trained()
