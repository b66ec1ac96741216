"""Runs contestants on tables, one core each, and keeps every result."""

import logging
import time
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from experiments import records, tables

LIBRARIES = {"realmlp": "pytabkit", "lassonet": "lassonet", "genetic-opt": "sklearn_genetic"}
LIBRARIES |= {"catboost": "catboost", "ebm": "interpret.glassbox", "flaml": "flaml.automl"}


def measure(name: str, contestant: Callable | dict, table: str, seed: int) -> dict:
    data = tables.split(table, seed)
    contestant = contestant[table, seed] if isinstance(contestant, dict) else contestant
    # Nobody is charged for imports.
    for library in (LIBRARIES.get(name, "numpy"), "optuna", "autonn.run.workflow"):
        import_module(library)
    logging.disable(logging.WARNING)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        predicted, kept, size = contestant(data, seed)
        seconds = time.process_time() - start
    record = {
        "who": name,
        "table": table,
        "seed": seed,
        "cpu": round(seconds, 2),
        "loss": tables.test_loss(data, predicted),
        "kept": len(kept),
        "size": size and int(size),
        "noise": sum(column.startswith("noise_") for column in kept),
    }
    if data.classify:
        record["accuracy"] = float(np.mean(predicted.argmax(axis=1) == data.y_test))
    return record | {"inputs": kept[:40]}


def run(
    file: str,
    contestants: dict[str, Callable | dict],
    names: Iterable[str],
    seeds: Iterable[int],
    jobs: int = 1,
):
    """Measure whatever `file` does not hold yet, `jobs` at a time.

    contestants : each is a function, or one for each table and seed
    """
    done = {(record["who"], record["table"], record["seed"]) for record in records.load(file)}
    todo = [
        delayed(measure)(name, contestant, table, seed)
        for seed, table in product(seeds, names)
        for name, contestant in contestants.items()
        if (name, table, seed) not in done
    ]
    for record in Parallel(jobs, return_as="generator_unordered", batch_size=1)(todo):
        records.save(file, record)


def results(*files: str) -> pd.DataFrame:
    """Indexed by contestant, table and seed."""
    found = [record for file in files for record in records.load(file)]
    return pd.DataFrame(found).set_index(["who", "table", "seed"]).sort_index()
