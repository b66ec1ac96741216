"""Time limits, memory over 2,000 generations, and the time to resume 100,000 evaluations."""

import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

import autonn
from experiments import tables
from experiments.scaling import timed_search


def limits(limits=(5, 20, 120)):
    """Both tables at once, on a core each."""
    for seconds in limits:
        endless = ["--generations=99999", "--patience=99999", f"--time-limit={seconds}", "--jobs=1"]
        with ThreadPoolExecutor() as pool:
            runs = {
                name: pool.submit(timed_search, name, *endless) for name in ("adult", "madelon")
            }
        for name, run in runs.items():
            print(f"{name}, limit {seconds} s: took {run.result()[0]:.1f} s", flush=True)


def generations():
    """With the smallest trainings that make sense, so that all else counts the most."""
    X, y, _ = tables.generated("friedman", 200, np.random.default_rng(0), 25)
    space = {
        "depths": [1],
        "widths": [4],
        "activations": ["relu"],
        "numbers": ["plain"],
        "skips": [False],
    }
    options = {
        "space": space | {"training": {"epochs": 20}},
        "assessment": "none",
        "random_state": 0,
        "trials": 0,
    }
    sizes, done = [], threading.Event()

    def watch():
        while not done.wait(0.5):
            sizes.append(psutil.Process().memory_info().rss / 2**20)

    with tempfile.TemporaryDirectory() as folder:
        model = autonn.AutoNNRegressor(
            population=50, generations=2000, patience=2000, run_dir=folder, **options
        )
        threading.Thread(target=watch).start()
        times = []
        for _ in range(2):
            start = time.perf_counter()
            model.fit(X, y)
            times.append(time.perf_counter() - start)
            done.set()
    marks = ", ".join(f"{sizes[int(share * len(sizes))]:.0f}" for share in (0.1, 0.5, 0.9))
    print(
        f"{len(model.history_):,} evaluations in {times[0]:.0f} s; "
        f"MB at 10, 50 and 90% of it: {marks}"
    )
    print(f"Resuming took {times[1]:.1f} s, {times[1] / times[0]:.0%} of that")


if __name__ == "__main__":
    for part in (limits, generations):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
