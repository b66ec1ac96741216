"""Trains a student by whichever method is the cheaper for its size."""

from collections.abc import Callable, Sequence

from autonn.networks import adam
from autonn.networks.marquardt import Examples, Marquardt, step_work
from autonn.networks.monotone import Bounds
from autonn.networks.student import Network
from autonn.sampling import Array

MOST_SOLVED = 250
"""The most weights for Levenberg-Marquardt, whose step grows with their cube."""
BATCHES_PER_STEP = 120
"""Of Adam, in place of one step of Levenberg-Marquardt."""
BATCH_NS, WEIGHT_NS = 5e4, 80
"""Estimates: one of Adam's batches, and each weight in it."""
DECAY = 0.3
"""On the squared weights, over the number of rows and in units of the noise."""


def fit(
    network: Network,
    features: Sequence[Array],
    examples: Examples,
    noise: float,
    steps: int,
    pace: Callable[[float], float],
    bounds: Bounds | None = None,
) -> Network:
    """noise : the loss that the real targets have, however good the fit"""
    if len(network.flat) > MOST_SOLVED:
        return adam.descend(network, features, examples, steps * BATCHES_PER_STEP, pace, bounds)
    decay = DECAY * noise / len(examples.weights)
    return Marquardt(network, features, examples, decay, bounds).run(steps, pace)


def work_of(n_weights: int, n_rows: int, n_outputs: int) -> float:
    """About the nanoseconds of one step."""
    if n_weights > MOST_SOLVED:
        return BATCHES_PER_STEP * (BATCH_NS + WEIGHT_NS * n_weights)
    return step_work(n_weights, n_rows, n_outputs)
