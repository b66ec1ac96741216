"""How small the delivered model is, and at what loss, beside autonn 0.1.0 and the controls.

Run the part `released` in an environment that has autonn 0.1.0, and the others in this one. Results
are kept, so a run can stop and go on.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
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
CHOSEN_ON = (
    "wine_red", "tecator", "german_credit", "adult", "ames", "concrete", "cpu_act", "satellite",
    "colon", "churn", "lending", "sacramento",
)  # fmt: skip
"""The half on which the defaults were chosen."""
MANY_COLUMNS = 20


def loss_of(model, data: tables.Split) -> float:
    return tables.test_loss(data, peers.predictions(model, data.X_test, data.classify))


def searched(who: str, data: tables.Split, seed: int, **settings) -> dict:
    start = time.process_time()
    model = fitted(data, seed, **settings)
    seconds, delivered = time.process_time() - start, model.findings_.model
    return {
        "who": who,
        "cpu": seconds,
        "loss": loss_of(model, data),
        "kept": len(model.selected_inputs_),
        "weights": delivered.parameters * delivered.committee.size,
        "topology": model.topology_,
        "at": [loss_of(model.at(n), data) for n in COUNTS],
        "reference": loss_of(getattr(model, "reference_", model), data),
        "evaluations": len(model.history_),
    }


def whole(who: str, data: tables.Split, seed: int) -> Iterator[dict]:
    """With the default assessment, and a report."""
    with TemporaryDirectory() as folder:
        yield searched(f"{who} whole", data, seed, assessment="auto", run_dir=folder)


def released(data: tables.Split, seed: int) -> Iterator[dict]:
    yield searched("released", data, seed)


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


PARTS = {  # what a part measures, under the name of its first record, and with which seeds
    "released": {
        "released": (released, SEEDS),
        "released whole": (lambda *split: whole("released", *split), [0]),
    },
    "peers": {
        "linear": (lambda *split: peer("linear", *split), SEEDS),
        "catboost": (lambda *split: peer("catboost", *split), SEEDS),
    },
    "autonn": {"autonn": (autonn, SEEDS)},
    "whole": {"autonn whole": (lambda *split: whole("autonn", *split), [0])},
}


def measured(entrant, table: str, seed: int) -> list[dict]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        found = entrant(tables.split(table, seed), seed)
        return [{"table": table, "seed": seed} | record for record in found]


def run(part: str, jobs: int) -> None:
    done = {(r["who"], r["table"], r["seed"]) for r in records.load("smallest")}
    todo = [
        delayed(measured)(entrant, table, seed)
        for who, (entrant, seeds) in PARTS[part].items()
        for seed, table in product(seeds, TABLES)
        if (who, table, seed) not in done
    ]
    for found in Parallel(jobs, return_as="generator_unordered", batch_size=1)(todo):
        for record in found:
            records.save("smallest", record)


def summarise() -> None:
    found = pd.DataFrame(records.load("smallest")).set_index(["who", "table", "seed"]).sort_index()
    found["at"] = found["at"].map(geometric_mean, na_action="ignore")
    found["kept"] = found.kept.clip(lower=1)  # a geometric mean takes no zero
    present, ratios = set(found.index.unique("who")), {}
    for label, ours, measure, theirs, their_measure in (
        ("weights", "autonn", "weights", "released", "weights"),
        ("loss", "autonn", "loss", "released", "loss"),
        ("inputs", "autonn", "kept", "released", "kept"),
        ("at", "autonn", "at", "released", "at"),
        ("at/random", "autonn", "at", "random genomes", "at"),
        ("at/greedy", "autonn", "at", "greedy", "at"),
        ("reference", "autonn", "reference", "released", "loss"),
        ("ref/catboost", "autonn", "reference", "catboost", "loss"),
        ("loss/linear", "autonn", "loss", "linear", "loss"),
        ("cpu", "autonn whole", "cpu", "released whole", "cpu"),
    ):
        if {ours, theirs} <= present:
            each = (found.loc[ours, measure] / found.loc[theirs, their_measure]).dropna()
            ratios[label] = each.groupby("table").agg(geometric_mean)
    table = pd.DataFrame(ratios)
    sizes = found.loc["autonn", ["weights", "kept", "cpu", "evaluations"]].groupby("table").median()
    print(table.join(sizes.add_prefix("median ")).round(3).to_string())
    chosen = table.index.isin(CHOSEN_ON)
    for label, some in (("All", table), ("Chosen on", table[chosen]), ("Others", table[~chosen])):
        spread = some.agg([lambda s: geometric_mean(s.dropna()), "median", "max"])
        print(label, spread.set_axis(["geometric mean", "median", "worst"]).round(4).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {list(PARTS)}; none for the summary alone")
    parser.add_argument("--jobs", type=int, default=1, help="searches at a time")
    options = parser.parse_args()
    for part in options.parts:
        run(part, options.jobs)
    if any(record["who"] == "autonn" for record in records.load("smallest")):
        summarise()


if __name__ == "__main__":
    main()
