"""Whether ratios and products give smaller networks, on the benchmark tables and on made ones."""

import sys
from itertools import product
from statistics import geometric_mean

import numpy as np
import pandas as pd

import autonn
from experiments import records, smallest

SPACES = {"without": [], "with": ["ratios", "products"]}
SHAPES = {
    "tanh": lambda r: np.tanh(2 * (r - 1)),
    "saturating": lambda r: 4 * r / (1 + r),
    "straight": lambda r: r,
    "root": lambda r: 2 * np.sqrt(r),
    "step": lambda r: np.tanh(8 * (r - 1.2)),
}


def of_ratios():
    """Tables of ten columns, whose target is a function of the ratio of two."""
    for seed, (name, shape) in product(range(2), SHAPES.items()):
        rng = np.random.default_rng([seed, len(name)])
        X = pd.DataFrame(rng.uniform(1, 5, (1000, 10))).add_prefix("x")
        y = shape(X.x3 / X.x7) + 0.1 * rng.normal(size=1000)
        options = {"assessment": "none", "random_state": seed, "n_jobs": -1}
        model = autonn.search(X.assign(y=y), space={"constructed": SPACES["with"]}, **options)
        print(name, model.topology_, model.n_weights_, model.constructed_inputs_, flush=True)


def entrant(who):
    return lambda data, seed: [
        smallest.searched(who, data, seed, space={"constructed": SPACES[who]})
    ]


def of_real_tables():
    smallest.run("constructed", {who: entrant(who) for who in SPACES}, jobs=-1)


def summarise():
    found = pd.DataFrame(records.load("constructed")).set_index(["who", "table", "seed"])
    found["at"] = found["at"].map(geometric_mean)
    found = found[["weights", "loss", "kept", "at", "cpu"]].clip(lower=1e-9).sort_index()
    ratios = (
        (found.loc["with"] / found.loc["without"]).dropna().groupby("table").agg(geometric_mean)
    )
    print(ratios.round(3).to_string())
    print(ratios.agg([geometric_mean, "median", "max"]).round(3).to_string())


if __name__ == "__main__":
    for part in sys.argv[1:] or ("of_ratios", "of_real_tables", "summarise"):
        globals()[part]()
