"""Times the stacked trainer beside scikit-learn, batched PyTorch and compiled JAX.

All train ReLU networks with Adam on one thread, on the same rows, batch size and epochs.
Rounds alternate between the contestants, and each keeps its best time.
"""

import argparse
import json
import os
import time
import warnings
from itertools import pairwise
from statistics import geometric_mean

import numpy as np
from threadpoolctl import threadpool_limits

from autonn.networks.mlp import Mlp
from autonn.networks.stack import Architecture, Member, Stack, Training

SHAPES = [  # rows, inputs, hidden, batch
    (1024, 24, (8,), 64),
    (1024, 24, (16,), 128),
    (1024, 24, (32, 16), 128),
    (4096, 100, (32,), 128),
    (4096, 50, (64, 64), 256),
    (2048, 500, (16,), 128),
]
MEMBERS, EPOCHS, RATE = 40, 30, 0.01


def autonn_core(X, y, hidden, batch):
    shape = Architecture(hidden=hidden)
    training = Training(learning_rate=RATE, weight_decay=0.01, batch_size=batch)
    features, rows = np.ones(X.shape[1], bool), np.ones(len(X), np.float32)
    members = [Member(shape, training, features, rows, seed) for seed in range(MEMBERS)]
    stack = Stack(X, y[:, None], False, members, steps=EPOCHS * len(X) // batch)
    return lambda: Mlp().train(stack).weights, MEMBERS


def sklearn_mlp(X, y, hidden, batch):
    from sklearn.neural_network import MLPRegressor

    model = MLPRegressor(
        hidden_layer_sizes=hidden,
        batch_size=batch,
        learning_rate_init=RATE,
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
    )
    return lambda: model.fit(X, y), 1


def starting_weights(n_inputs, hidden):
    rng, weights = np.random.default_rng(0), []
    for n_in, n_out in pairwise((n_inputs, *hidden, 1)):
        weights.append(rng.normal(0, n_in**-0.5, (MEMBERS, n_in, n_out)).astype(np.float32))
        weights.append(np.zeros((MEMBERS, 1, n_out), np.float32))
    return weights


def torch_bmm(X, y, hidden, batch):
    import torch

    torch.set_num_threads(1)
    inputs, targets = torch.from_numpy(X), torch.from_numpy(y)

    def train():
        weights = [
            torch.tensor(w, requires_grad=True) for w in starting_weights(X.shape[1], hidden)
        ]
        optimiser = torch.optim.AdamW(weights, lr=RATE, fused=True)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(X)).view(-1, batch):
                values = inputs[rows].expand(MEMBERS, -1, -1)
                for i in range(0, len(weights), 2):
                    values = torch.baddbmm(
                        weights[i + 1], values.relu() if i else values, weights[i]
                    )
                optimiser.zero_grad()
                (values[..., 0] - targets[rows]).square().mean(dim=1).sum().backward()
                optimiser.step()

    return train, MEMBERS


def jax_vmap(X, y, hidden, batch):
    import jax
    import jax.numpy as jnp

    def loss(weights, values, targets):
        for i in range(0, len(weights), 2):
            values = (jax.nn.relu(values) if i else values) @ weights[i] + weights[i + 1]
        return jnp.mean((values[:, 0] - targets) ** 2)

    def step(state, rows):
        weights, first, second = state
        grads = jax.vmap(jax.grad(loss), (0, None, None))(weights, inputs[rows], targets[rows])
        first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, grads)
        second = jax.tree.map(lambda v, g: 0.95 * v + 0.05 * g * g, second, grads)

        def move(w, m, v):
            return w - RATE * (m / (jnp.sqrt(v) + 1e-8) + 0.01 * w)

        return (jax.tree.map(move, weights, first, second), first, second), None

    inputs, targets, rng = jnp.asarray(X), jnp.asarray(y), np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(X)) for _ in range(EPOCHS)]).reshape(-1, batch)
    weights = starting_weights(X.shape[1], hidden)
    zeros = [np.zeros_like(w) for w in weights]
    whole = jax.jit(lambda state, order: jax.lax.scan(step, state, order)[0])
    return lambda: jax.block_until_ready(whole((weights, zeros, zeros), order)), MEMBERS


def best_times(contestants, rounds):
    """Seconds per network. The first round, in which JAX compiles, is never the best."""
    best = dict.fromkeys(contestants, np.inf)
    for _ in range(rounds + 1):
        for name, (train, n_networks) in contestants.items():
            start = time.perf_counter()
            train()
            best[name] = min(best[name], (time.perf_counter() - start) / n_networks)
    return best


def peak_flops():
    square = np.random.default_rng(0).random((1536, 1536), np.float32)
    return 2 * 1536**3 / best_times({"sgemm": (lambda: square @ square, 1)}, 8)["sgemm"]


def training_flops(n_rows, n_inputs, hidden):
    """Multiplications and additions in the matrix products; the inputs need no delta."""
    links = [n_in * n_out for n_in, n_out in pairwise((n_inputs, *hidden, 1))]
    return EPOCHS * n_rows * (4 * links[0] + 6 * sum(links[1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="end with a line of JSON")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # XLA sizes its thread pool by this
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore")
    makers = {"autonn": autonn_core, "sklearn": sklearn_mlp, "torch": torch_bmm, "jax": jax_vmap}
    ratios, rng = {name: [] for name in list(makers)[1:]}, np.random.default_rng(0)
    for n_rows, n_inputs, hidden, batch in SHAPES:
        X = rng.normal(size=(n_rows, n_inputs)).astype(np.float32)
        y = X[:, 0] * X[:, 1] + rng.normal(size=n_rows).astype(np.float32)
        contestants = {name: make(X, y, hidden, batch) for name, make in makers.items()}
        with threadpool_limits(1):
            times = best_times(contestants, options.rounds)
            if hidden == (64, 64):
                share = training_flops(n_rows, n_inputs, hidden) / times["autonn"] / peak_flops()
        for name, found in ratios.items():
            found.append(times[name] / times["autonn"])
        gains = ", ".join(f"{found[-1]:.2f}x {name}" for name, found in ratios.items())
        epoch = times["autonn"] / EPOCHS * 1e6
        print(f"{n_rows}, {n_inputs}, {hidden}, {batch}: {epoch:.0f} us an epoch; {gains}")
    summary = {name: round(geometric_mean(found), 2) for name, found in ratios.items()}
    summary["peak_share"] = round(share, 3)
    print(json.dumps(summary) if options.json else f"Geometric means, and peak share: {summary}")


if __name__ == "__main__":
    main()
