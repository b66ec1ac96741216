"""Does the search find the size of the rule that made a table: a line, or a few hidden units?"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

import autonn

N_ROWS, N_COLUMNS, N_TRUE, N_TABLES = 2000, 12, 5, 10


def made_by(n_units: int, seed: int) -> pd.DataFrame:
    """Of tanh units on the first columns; 0 gives a line. Every third table has two classes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N_ROWS, N_COLUMNS))

    def weights(*shape):
        return rng.choice([-1, 1], shape) * rng.uniform(0.4, 1.2, shape)

    units = X[:, :N_TRUE]
    if n_units:
        units = np.tanh(units @ weights(N_TRUE, n_units) + rng.normal(size=n_units) / 2)
    signal = units @ weights(units.shape[1])
    signal = (signal - signal.mean()) / signal.std()
    y = signal + 0.25 * rng.normal(size=N_ROWS)
    return pd.DataFrame(X).assign(
        y=y if seed % 3 else rng.random(N_ROWS) < special.expit(4 * signal)
    )


def found(n_units: int, seed: int) -> tuple[bool, bool, str]:
    """Whether its size is right, and whether its inputs are."""
    model = autonn.search(made_by(n_units, seed), assessment="none", random_state=seed)
    committee = model.findings_.model.committee
    small = committee.size * sum(committee.architecture.hidden) <= 2 * n_units
    right = small if n_units else model.topology_.endswith("linear")
    text = f"{n_units} units: {model.topology_}, {model.n_weights_} weights"
    return right, model.selected_inputs_ == list(map(str, range(N_TRUE))), text


def main(first_seed=100):
    seeds = range(first_seed, first_seed + N_TABLES)
    for label, sizes in (("A line", [0] * N_TABLES), ("2 to 4 units", [2, 3, 4] * N_TABLES)):
        runs = (
            delayed(found)(n, seed) for n, seed in zip(sorted(sizes[:N_TABLES]), seeds, strict=True)
        )
        right, inputs, texts = zip(*Parallel(-1)(runs), strict=True)
        print(*texts, sep="\n")
        print(f"{label}: of {N_TABLES}, the size in {sum(right)} and the inputs in {sum(inputs)}")


if __name__ == "__main__":
    main()
