import numpy as np

from autonn.networks.stack import Member, Stack, Training


def problem(task, n_rows=200, seed=0):
    """Four features, of which the first two matter."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    signal = X[:, 0] + np.abs(X[:, 1])
    Y = {
        "number": signal[:, None],
        "numbers": np.column_stack([signal, X[:, 0]]),
        "two classes": (signal > 0.8)[:, None],
        "three classes": np.eye(3)[np.searchsorted([0.3, 1.3], signal)],
    }[task]
    return X, Y.astype(float), "classes" in task


def member(shape, features=(1, 1, 1, 1), fold=None, seed=0, n_rows=200, **training):
    out = np.arange(n_rows) % 4 == fold
    return Member(
        shape, Training(**training), np.array(features, bool), 1.0 * ~out, seed, 1.0 * out
    )


def stack_of(task, members, steps=200, **more):
    return Stack(*problem(task, len(members[0].rows)), members, steps, **more)
