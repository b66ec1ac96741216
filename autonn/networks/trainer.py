"""The one training loop: minibatch descent on a stack of dense layers."""

from collections.abc import Iterator

import numpy as np

from autonn.networks.layers import Layers
from autonn.networks.losses import Squared
from autonn.networks.monotone import stack_bounds
from autonn.networks.optimisers import OPTIMISERS
from autonn.networks.penalties import Penalties
from autonn.networks.stack import Stack, Trained
from autonn.networks.stopping import Stopping
from autonn.sampling import Array

RUN = 8
"""Steps between two looks at the schedule, the penalties and the clock."""


def descend(layers: Layers, trainable: Array, stack: Stack, loss: Squared) -> Trained:
    """Train `layers` from their present values. A member that diverges harms no other."""
    X, size = stack.X, stack.batch_size
    Y = np.ascontiguousarray(stack.Y.T)
    rows = stack.each(lambda m: m.rows / (size * m.rows.mean() + 1e-30))
    optimiser = OPTIMISERS[stack.training.optimiser](layers, stack, trainable)
    penalties = Penalties(layers, stack)
    bounds = stack.directions and stack_bounds(layers, stack.directions)
    stopping = Stopping(layers, stack, loss) if stack.monitored is not None else None
    rng = np.random.default_rng(stack.seed)
    batches = batch_runs(len(X), size, rng)
    run_X = np.ones((RUN, size, X.shape[1] + 1), X.dtype)
    temperature = stack.each(lambda m: m.training.temperature)[:, None]
    noisy = temperature.any()
    offset = stack.each(lambda m: m.training.offset)[:, None]
    layers.offset = offset if offset.any() else None

    with np.errstate(all="ignore"):
        for done in range(0, stack.steps, RUN):
            progress = stack.pace(done / stack.steps)
            if progress >= stack.stop_at and done:
                break
            optimiser.schedule(progress)
            run = next(batches)[: stack.steps - done]
            run_rows = rows.take(run, axis=1).transpose(1, 0, 2).copy()
            run_targets = Y.take(run, axis=1).transpose(1, 0, 2)[:, :, None]
            run_X[: len(run), :, :-1] = X[run.ravel()].reshape(*run.shape, X.shape[1])
            for batch_X, targets, weights in zip(run_X, run_targets, run_rows, strict=False):
                if noisy:
                    layers.noise = annealing_noise(layers, temperature, progress, rng)
                layers.forward(batch_X)
                layers.backward(batch_X, targets, weights, loss)
                optimiser.step()
                if bounds:
                    bounds.enforce(layers.parameters)
            layers.noise = None
            reached = progress + RUN / stack.steps
            penalties.apply(optimiser, len(run), run_rows[-1])
            if stopping and stopping.ends(reached, (done + RUN) * size / len(X), optimiser):
                break
        stop_at = stopping.restore() if stopping else np.full(len(rows), stack.stop_at)
    return Trained(layers.views(layers.parameters), stop_at)


def batch_runs(n_rows: int, size: int, rng: np.random.Generator) -> Iterator[Array]:
    """(RUN, size) row numbers, without end. Each epoch takes every row once, in a new order."""
    needed, queue = RUN * size, np.empty(0, int)
    while True:
        if len(queue) < needed:
            epochs = [rng.permutation(n_rows) for _ in range(needed // n_rows + 1)]
            queue = np.concatenate([queue, *epochs])
        yield queue[:needed].reshape(RUN, size)
        queue = queue[needed:]


def annealing_noise(
    layers: Layers, temperature: Array, progress: float, rng: np.random.Generator
) -> Array:
    """Uniform within 0.01 T of zero, with T cooling to a thousandth over the training."""
    n_units = max((len(layer.units) for layer in layers.hidden), default=0)
    uniform = rng.random((n_units, 1, layers.scores.shape[2]), layers.scores.dtype)
    return (2 * uniform - 1) * (0.01 * temperature * 0.001**progress)
