"""The peak memory and the error of a whole quick search of 30 categories, in a process each."""

import resource
import subprocess
import sys
import time

import numpy as np
import pandas as pd

import autonn

N_ROWS, N_COLUMNS, NOISE = 200_000, 30, 0.5
LEVELS = (12, 60, 5000)


def measure(n_levels: int) -> None:
    """Two of the columns matter."""
    rng, names = np.random.default_rng(0), [f"level {i}" for i in range(n_levels)]
    codes = rng.integers(n_levels, size=(N_COLUMNS, N_ROWS), dtype=np.int16)
    table = pd.DataFrame(
        {f"c{i}": pd.Categorical.from_codes(c, names) for i, c in enumerate(codes)}
    )
    effects = rng.normal(size=(2, n_levels))
    table["y"] = effects[0, codes[0]] + effects[1, codes[1]] + rng.normal(0, NOISE, N_ROWS)
    started = time.process_time()
    model = autonn.search(table, "y", effort="quick", random_state=0)
    peak, size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, table.size * 8 / 2**20
    print(
        f"{n_levels} levels: {peak:.0f} MB for a table of {size:.0f} MB as doubles, "
        f"{time.process_time() - started:.0f} s; {model.selected_inputs_}, {model.assessment_}",
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(int(sys.argv[1]))
    else:
        for n_levels in LEVELS:
            subprocess.run([sys.executable, "-m", __spec__.name, str(n_levels)], check=True)
