"""Runs contestants on tables, one core each, and keeps every result."""

import logging
import time
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module

import numpy as np
from threadpoolctl import threadpool_limits

from experiments import records, tables

LIBRARIES = {"realmlp": "pytabkit", "lassonet": "lassonet", "genetic-opt": "sklearn_genetic"}


def measure(name: str, contestant: Callable, table: str, seed: int) -> dict:
    data = tables.split(table, seed)
    # Nobody is charged for imports.
    for library in (LIBRARIES.get(name, "numpy"), "optuna"):
        import_module(library)
    logging.disable(logging.WARNING)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        predicted, kept = contestant(data, seed)
        seconds = time.process_time() - start
    record = {
        "who": name,
        "table": table,
        "seed": seed,
        "cpu": round(seconds, 2),
        "loss": tables.test_loss(data, predicted),
        "kept": len(kept),
        "noise": sum(column.startswith("noise_") for column in kept),
    }
    if data.classify:
        record["accuracy"] = float(np.mean(predicted.argmax(axis=1) == data.y_test))
    return record | {"inputs": kept[:40]}


def run(file: str, name: str, contestant: Callable, names: Iterable[str], seeds: Iterable[int]):
    """Measure whatever `file` does not hold yet."""
    for seed in seeds:
        for table in names:
            done = {(r["who"], r["table"], r["seed"]) for r in records.load(file)}
            if (name, table, seed) not in done:
                records.save(file, measure(name, contestant, table, seed))
