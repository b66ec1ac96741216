"""Small tables and small budgets that all tests share."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd

import autonn

SMALL_SPACE = {
    "depths": [1, 0],
    "widths": [8, 4],
    "activations": ["relu", "tanh"],
    "numbers": ["plain"],
    "training": {"length": 0.5, "learning_rate": 0.03},
}
TINY = {
    "effort": "quick",
    "population": 4,
    "generations": 1,
    "trials": 0,
    "space": SMALL_SPACE,
    "assessment": "none",
    "random_state": 0,
}
FLAGS = ["--effort", "quick", "--generations", "1", "--trials", "0", "--jobs", "1", "--quiet"]


def mixed_table(n_rows=300, seed=0):
    """`y` follows a, b and colour; `label` is whether y is high; the rest is noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(3), columns=["a", "b", "n1", "n2"])
    frame["colour"] = rng.choice(["red", "green", "blue"], n_rows)
    signal = 2 * frame.a + 2 * frame.b.abs() + 2 * (frame.colour == "red")
    frame["y"] = (signal + 0.3 * rng.normal(size=n_rows)).round(3)
    frame["label"] = np.where(frame.y > 3.5, "high", "low")
    return frame


def numbers_table(n_rows=300, seed=0):
    return mixed_table(n_rows, seed).drop(columns="label")


def classes_table(n_rows=300, seed=0):
    return mixed_table(n_rows, seed).drop(columns="y")


def command(*arguments):
    return [sys.executable, "-m", "autonn", *map(str, arguments)]


def in_new_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def answer(table, target="y", **options):
    """A short search in the default space."""
    brief = {"effort": "quick", "generations": 0, "trials": 0, "random_state": 0}
    return autonn.search(table, target, **brief | {"assessment": "none"} | options)


def normal_table(n_rows, names, seed=0):
    """Independent standard normal columns, and the generator that made them."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n_rows, len(names))), columns=list(names)), rng


def rmse(model, table):
    with warnings.catch_warnings(action="ignore", category=autonn.AutoNNWarning):
        return float(np.sqrt(np.mean((model.predict(table) - table.y) ** 2)))


def first_sentences(model):
    return model.summary().partition("\n\n")[0]
