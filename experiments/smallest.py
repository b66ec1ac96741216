"""How small the delivered model is on the development tables, beside peers and two controls."""

import argparse
import time
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from experiments import peers, records, tables
from experiments.entrants import fitted

SEEDS, COUNTS = (0, 1, 2), range(1, 7)
TABLES = tables.REAL + tables.FIELD
MANY_COLUMNS = 20


def loss_of(model, data: tables.Split) -> float:
    return tables.test_loss(data, peers.predictions(model, data.X_test, data.classify))


def searched(who: str, data: tables.Split, seed: int, **settings) -> dict:
    start = time.process_time()
    model = fitted(data, seed, **settings)
    seconds = time.process_time() - start
    return {
        "who": who,
        "cpu": seconds,
        "loss": loss_of(model, data),
        "kept": len(model.selected_inputs_),
        "weights": model.n_weights_,
        "topology": model.topology_,
        "at": [loss_of(model.at(n), data) for n in COUNTS],
        "reference": loss_of(model.reference_, data),
        "evaluations": len(model.history_),
    }


def autonn(data: tables.Split, seed: int) -> Iterator[dict]:
    """The controls continue its run folder, so they have the very same reference."""
    from experiments import controls

    with TemporaryDirectory() as folder:
        yield searched("autonn", data, seed, run_dir=folder)
        if data.X.shape[1] >= MANY_COLUMNS:
            for name, control in controls.in_place_of_evolution(folder).items():
                with control:
                    yield searched(name, data, seed, run_dir=folder, generations=0)


def peer(who: str, data: tables.Split, seed: int) -> Iterator[dict]:
    yield {"who": who, "loss": tables.test_loss(data, getattr(peers, who)(data, seed)[0])}


ENTRANTS = {  # under the name of the first record that each gives
    "linear": partial(peer, "linear"),
    "catboost": partial(peer, "catboost"),
    "autonn": autonn,
}


def measured(entrant, table: str, seed: int) -> list[dict]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        found = entrant(tables.split(table, seed), seed)
        return [{"table": table, "seed": seed} | record for record in found]


def run(file: str, entrants: dict, jobs: int) -> None:
    done = {(r["who"], r["table"], r["seed"]) for r in records.load(file)}
    todo = [
        delayed(measured)(entrant, table, seed)
        for who, entrant in entrants.items()
        for seed, table in product(SEEDS, TABLES)
        if (who, table, seed) not in done
    ]
    for found in Parallel(jobs, return_as="generator_unordered", batch_size=1)(todo):
        for record in found:
            records.save(file, record)


def summarise() -> None:
    found = pd.DataFrame(records.load("smallest")).set_index(["who", "table", "seed"]).sort_index()
    found["at"] = found["at"].map(geometric_mean, na_action="ignore")
    ratios = {}
    for label, measure, theirs, their_measure in (
        ("loss/reference", "loss", "autonn", "reference"),
        ("loss/catboost", "loss", "catboost", "loss"),
        ("loss/linear", "loss", "linear", "loss"),
        ("at/random", "at", "random genomes", "at"),
        ("at/greedy", "at", "greedy", "at"),
    ):
        each = (found.loc["autonn", measure] / found.loc[theirs, their_measure]).dropna()
        ratios[label] = each.groupby("table").agg(geometric_mean)
    table = pd.DataFrame(ratios)
    table = table.join(found.loc["autonn", ["weights", "kept"]].groupby("table").median())
    print(table.round(3).to_string())
    spread = table.agg(["median", lambda s: geometric_mean(s.dropna()), "max"])
    print(spread.set_axis(["median", "geometric mean", "worst"]).round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="searches at a time")
    run("smallest", ENTRANTS, parser.parse_args().jobs)
    summarise()


if __name__ == "__main__":
    main()
