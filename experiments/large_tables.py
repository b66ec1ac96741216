"""A quick search of very long and very wide Friedman tables beside a boosting fit, on one core."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

from experiments import entrants, peers, tables

SHAPES = [(100_000, 100), (1_000_000, 100), (200, 2000), (200, 20_000)]


def measure(who: str, n_rows: int, n_columns: int) -> str:
    """In a process of its own, whose peak memory includes the table."""
    rng = np.random.default_rng(0)
    X, y, _ = tables.generated("friedman", n_rows, rng, n_columns - 5)
    data = tables.Split(X, y, *tables.generated("friedman", 500, rng, n_columns - 5))
    contestant = partial(entrants.autonn, effort="quick") if who == "autonn" else peers.boosting
    with threadpool_limits(1):
        start = time.process_time()
        predicted, kept = contestant(data, 0)
    seconds, peak = (
        time.process_time() - start,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    )
    allowed = 3 * X.size * 8 / 2**20 + 700
    found = f"{seconds:.1f} s, RMSE {tables.test_loss(data, predicted):.3f}, {len(kept)} inputs"
    return f"{n_rows} x {n_columns}, {who}: {found}, {peak:.0f} of {allowed:.0f} MB"


if __name__ == "__main__":
    for shape in SHAPES:
        with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool:
            for line in [pool.submit(measure, who, *shape) for who in ("autonn", "boosting")]:
                print(line.result(), flush=True)
