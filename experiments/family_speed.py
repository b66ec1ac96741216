"""Each family scoring 100 input subsets as one stack, beside a plain NumPy loop over them."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from autonn.networks.families import FAMILIES
from autonn.networks.stack import Architecture, Member, Stack, Training
from experiments.core_speed import best_times
from testkit.references import REFERENCES

N_ROWS, N_INPUTS, N_SUBSETS = 1000, 20, 100
WIDTHS = {"rbf": (32,), "lvq": (30,), "modular": (8,)}


def contestants(name: str) -> dict:
    rng, family = np.random.default_rng(0), FAMILIES[name]
    X, train = rng.normal(size=(N_ROWS, N_INPUTS)), np.arange(N_ROWS) % 5 > 0
    signal = X[:, 0] + X[:, 1] * X[:, 2]
    Y = signal[:, None] if family.regresses else np.eye(3)[np.searchsorted([-0.5, 0.5], signal)]
    shape, training = (
        Architecture(name, WIDTHS.get(name, ()), "tanh"),
        Training("momentum", 0.05, momentum=0, rate_decay=False),
    )
    members = [
        Member(shape, training, rng.random(N_INPUTS) < 0.5, 1.0 * train, i)
        for i in range(N_SUBSETS)
    ]
    stack, new = Stack(X, Y, not family.regresses, members, 200), X[~train]
    single = replace(stack, X=X.astype(np.float32), Y=Y.astype(np.float32))
    return {
        "stack": (lambda: family.predict(family.train(single).weights, shape, single.X[~train]), 1),
        "loop": (lambda: [REFERENCES[name](stack, member, new) for member in members], 1),
    }


if __name__ == "__main__":
    for name in REFERENCES:
        with threadpool_limits(1):
            times = best_times(contestants(name), 1)
        print(
            f"{name}: {times['stack']:.3f} s, {times['loop'] / times['stack']:.1f}x the loop",
            flush=True,
        )
