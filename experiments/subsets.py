"""The genetic search against all 4,095 subsets of 12 inputs, under one fixed network.

The subsets are scored once, and the search then looks its losses up, so both see the same
landscape. It is run without the scout, so that evolution alone has to find the way. The control
is as many subsets, drawn at random.
"""

from dataclasses import replace

import numpy as np

from autonn.strategies import space
from autonn.strategies.classic.switches import Switches
from autonn.strategies.effort import EFFORTS
from autonn.strategies.messages import Result
from autonn.strategies.spec import SearchSpec
from experiments import entrants, tables

ONE_NETWORK = {
    "depths": [1], "widths": [8], "activations": ["tanh"], "skips": [False], "numbers": ["plain"],
    "scout": False, "training": {"epochs": 30},
}  # fmt: skip
ALLOWED = 4095 // 20


def best_found(losses: dict, seed: int) -> float:
    effort = replace(EFFORTS["standard"], generations=99, patience=99, work=np.inf)
    search, seen = Switches(SearchSpec(12, space.load(ONE_NETWORK), effort, seed)), []
    while len(seen) < ALLOWED:
        found = [losses[candidate.genome.inputs] for candidate in search.ask()]
        search.tell([Result(loss) for loss in found])
        seen += found
    return min(seen[:ALLOWED])


def best_drawn(losses: dict, seed: int) -> float:
    return np.random.default_rng(seed).choice(list(losses.values()), ALLOWED, replace=False).min()


def main():
    for name in ("cpu_act", "german_credit", "spambase"):
        data = tables.split(name, 0)
        data = replace(data, X=data.X.iloc[:600, :12], y=data.y[:600])
        history = entrants.fitted(
            data, 0, strategy="exhaustive", space=ONE_NETWORK, trials=0, n_jobs=-1
        ).history_
        places = {column: i for i, column in enumerate(data.X)}
        losses = {
            tuple(map(places.get, row.inputs)): row.loss
            for row in history.query("stage == 'search'").itertuples()
        }
        for way in (best_found, best_drawn):
            excess = np.array([way(losses, seed) for seed in range(20)]) / min(losses.values()) - 1
            print(
                f"{name}, {way.__name__}: of 20 seeds, best in {np.sum(excess == 0)} and within "
                f"1% in {np.sum(excess <= 0.01)}; median excess {np.median(excess):.2%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
