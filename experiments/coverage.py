"""How often the holdout interval covers the loss on fresh rows, and how wide it is.

Each table has 1,200 rows, and each search is the default space's at quick effort.
"""

import sys
import warnings
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import bootstrap

import autonn
from experiments import records
from experiments.honesty import nothing

N_ROWS, N_FRESH, N_RUNS = 1200, 200_000, 100
TARGETS = {
    "lognormal": lambda x, rng: np.exp(0.7 * x + rng.normal(size=len(x))),
    "wrong labels": lambda x, rng: (x > 0) ^ (rng.random(len(x)) < 0.005),
    "plain numbers": lambda x, rng: 2 * x + rng.normal(size=len(x)),
    "plain classes": lambda x, rng: rng.random(len(x)) < expit(2 * x),
}


def drawn(kind: str, n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    x = rng.normal(size=n_rows)
    return pd.DataFrame({"x": x, "y": TARGETS[kind](x, rng)})


def measured(kind: str, seed: int) -> dict:
    """Beside a plain percentile bootstrap of the same held-out predictions."""
    rng = np.random.default_rng(seed)
    table, fresh = drawn(kind, N_ROWS, rng), drawn(kind, N_FRESH, rng)
    options = {"effort": "quick", "assessment": "holdout", "random_state": seed}
    with TemporaryDirectory() as folder:
        model = autonn.search(table, run_dir=folder, **options)
        held = pd.read_csv(f"{folder}/predictions.csv")
    if table.y.dtype == bool:
        truth = -np.log(model.predict_proba(fresh)[np.arange(N_FRESH), fresh.y * 1]).mean()
        rows, power = -np.log(np.where(held.actual, held.p_True, held.p_False)), 1
    else:
        truth = np.sqrt(np.mean((model.predict(fresh) - fresh.y) ** 2))
        rows, power = (held.actual - held.prediction) ** 2, 0.5
    found = bootstrap((rows,), np.mean, n_resamples=2000, method="percentile", rng=seed)
    low, high = np.array(found.confidence_interval) ** power
    ours = model.assessment_
    return {
        "kind": kind,
        "seed": seed,
        "covered": bool(ours.low <= truth <= ours.high),
        "covered by the bootstrap": bool(low <= truth <= high),
        "width": (ours.high - ours.low) / (high - low),
    }


def main():
    """Comparisons and evidence take time, and have no part in the interval."""
    warnings.simplefilter("ignore", autonn.AutoNNWarning)
    done = {(record["kind"], record["seed"]) for record in records.load("coverage")}
    with (
        patch("autonn.assessment.baselines.comparison.USUAL", ()),
        patch("autonn.run.stages.measure_evidence", nothing),
    ):
        for seed in range(N_RUNS):
            for kind in sys.argv[1:] or TARGETS:
                if (kind, seed) not in done:
                    records.save("coverage", measured(kind, seed))
    found = pd.DataFrame(records.load("coverage")).groupby("kind")
    totals = {"seed": "count", "covered": "sum", "covered by the bootstrap": "sum"}
    print(found.agg(totals | {"width": "median"}).to_string())


if __name__ == "__main__":
    main()
