"""Does the search stay quiet on shuffled targets, and does its interval cover the true loss?"""

import sys
import warnings
from dataclasses import replace
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from experiments import entrants, peers, tables

SHUFFLED = (
    "wine_red",
    "beer",
    "tecator",
    "german_credit",
    "concrete",
    "colon",
    "ames",
    "adult",
    "spambase",
    "cpu_act",
)


def inputs_kept_by_chance(name: str, seed: int) -> int:
    data = tables.split(name, seed)
    data = replace(data, X=data.X[:1000], y=np.random.default_rng(seed).permutation(data.y[:1000]))
    return len(entrants.fitted(data, seed).selected_inputs_)


def nothing(*_):
    yield from ()
    return {}


def coverage(seed: int) -> tuple[bool, float]:
    """Whether the interval holds the loss on fresh rows, and its width over the plain one's."""
    rng, name = np.random.default_rng(seed), tables.GENERATED[seed % 3]
    X, y, classify = tables.generated(name, rng.integers(100, 400), rng, n_noise=5)
    data = tables.Split(X, y, *tables.generated(name, 20_000, rng, n_noise=5))
    # Comparisons and evidence take time, and have no part in the interval.
    no_baselines = patch("autonn.assessment.baselines.comparison.USUAL", ())
    no_evidence = patch("autonn.run.stages.measure_evidence", nothing)
    with (
        warnings.catch_warnings(action="ignore"),
        TemporaryDirectory() as folder,
        no_baselines,
        no_evidence,
    ):
        model = entrants.fitted(data, seed, effort="quick", assessment="auto", run_dir=folder)
        held = pd.read_csv(f"{folder}/predictions.csv")
        true_loss = tables.test_loss(data, peers.predictions(model, data.X_test, classify))
    found = model.assessment_
    if classify:
        error = np.log(np.where(held.actual, held.p_1, held.p_0)).std() / np.sqrt(len(held))
    else:
        error = ((held.actual - held.prediction) ** 2).sem() / (2 * found.score)
    return found.low <= true_loss <= found.high, (found.high - found.low) / (2 * 1.96 * error)


def shuffled():
    runs = (delayed(inputs_kept_by_chance)(name, seed) for seed, name in enumerate(SHUFFLED))
    kept = Parallel(-1)(runs)
    print(f"Shuffled targets: no inputs in {kept.count(0)} of {len(kept)} runs", flush=True)


def intervals():
    """Seeds below 100 set the interval's width, so they cannot judge it."""
    found = []
    runs = (delayed(coverage)(seed) for seed in range(100, 200))
    for result in Parallel(-1, return_as="generator", batch_size=1)(runs):
        found.append(result)
        covered, widths = zip(*found, strict=True)
        width = f"median {np.median(widths):.2f}, most {max(widths):.2f}"
        print(f"Covered {sum(covered)} of {len(found)}; width over plain: {width}", flush=True)


if __name__ == "__main__":
    for part in (shuffled, intervals):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
