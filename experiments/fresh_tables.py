"""autonn and its peers on tables that chose no default: loss, size, inputs and CPU time.

autonn runs as its users get it, with the assessment, the comparison models and the evidence.
"""

import argparse
from functools import partial
from statistics import geometric_mean

import pandas as pd

from experiments import contest, entrants, peers, records
from experiments.tables import FRESH

PEERS = ("linear", "lasso", "boosting", "catboost", "ebm", "realmlp")
OURS = {
    "standard": partial(entrants.autonn, assessment="auto"),
    "quick": partial(entrants.autonn, assessment="auto", effort="quick"),
}
NEAR = 0.01
"""Losses within this share count as level."""


def run_peers(seeds, jobs):
    contest.run(records.PEERS, {name: peers.PEERS[name] for name in PEERS}, FRESH, seeds, jobs)


def run_ours(seeds, jobs):
    """FLAML gets the time that `standard` took on the same table."""
    contest.run("fresh", OURS, FRESH, seeds, jobs)
    times = contest.results("fresh").loc["standard"].cpu
    flaml = {key: partial(peers.flaml, seconds=seconds) for key, seconds in times.items()}
    contest.run("fresh", {"flaml": flaml}, FRESH, seeds, jobs)


def summarise(seeds, jobs):
    found = contest.results(records.PEERS, "fresh").query("table in @FRESH and seed in @seeds")
    figures = found[["loss", "size", "kept", "cpu"]].astype(float).clip(lower=1e-3)
    by_table = figures.groupby(["who", "table"]).agg(geometric_mean)
    losses = by_table.loss.unstack("who")
    ours = losses.rdiv(losses["standard"], axis=0)
    summary = {
        "ours over it, median": ours.median(),
        "geometric mean": ours.agg(geometric_mean),
        "worst": ours.max(),
        "ahead": (ours < 1 - NEAR).sum(),
        "behind": (ours > 1 + NEAR).sum(),
    }
    print(
        pd.DataFrame(summary)
        .join(by_table.groupby("who").median().iloc[:, 1:])
        .round(3)
        .to_string()
    )
    print(ours.drop(columns="standard").join(by_table.loc["standard"]).round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["run_peers", "run_ours", "summarise"])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=1, help="contestants at a time")
    options = parser.parse_args()
    for part in options.parts:
        globals()[part](range(options.seeds), options.jobs)


if __name__ == "__main__":
    main()
