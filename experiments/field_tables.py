"""The shared tables, used as their fields use them. Name some checks to run only those."""

import io
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import autonn
from autonn.report import page
from experiments import entrants, records, tables
from experiments.kills import AUTONN
from testkit import forms

OPTIONS = {"random_state": 0, "n_jobs": -1}


def every_table():
    """Through the CLI, with the reloaded model's predictions set against the command's."""
    for name in (*tables.REAL, "weekly"):
        task, file = tables.task(name), tables.DATA / tables.task(name)["file"]
        target, *others = np.atleast_1d(task["target"]).tolist()
        flags = [f"--drop={column}" for column in task.get("drop", []) + others]
        flags += [f"--time={task['time']}"] if "time" in task else []
        with tempfile.TemporaryDirectory() as folder:
            search = [
                *AUTONN,
                "search",
                file,
                "--target",
                target,
                "--out",
                folder,
                "--effort=quick",
                "--json",
                "--quiet",
            ]
            result = json.loads(subprocess.check_output([*search, *flags]))
            written = subprocess.check_output(
                [*AUTONN, "predict", folder, file], stderr=subprocess.DEVNULL
            )
            model, made = (
                autonn.load(folder),
                pd.read_csv(io.BytesIO(written)),
            )
        model.report(records.RESULTS / f"{name}.html")
        ours = (
            model.predict_proba(file)
            if model.findings_.schema.classes
            else model.predict(file)[:, None]
        )
        same = np.allclose(made.iloc[:, -ours.shape[1] :], ours, rtol=1e-5, atol=1e-6)
        print(
            f"{name}: {result['topology']}, {model.assessment_}, "
            f"{model.findings_.provenance.seconds:.0f} s; reloaded the same: {same}",
            flush=True,
        )


def file_forms():
    for name in ("concrete", "german_credit", "ames"):
        frame = tables.read(name)
        for form in forms.FORMS:
            # Without a decimal anywhere, nothing says whether 1,169 is above or below a thousand.
            doubtful = name == "german_credit" and {"thousands": ".", "continental": ","}.get(form)
            with tempfile.TemporaryDirectory() as folder:
                forms.check_reads_back(frame, form, Path(folder), decimal=doubtful or None)
        print(f"{name}: {len(forms.FORMS)} forms read back equal", flush=True)


def beer():
    file, targets = tables.DATA / "beer.csv.gz", tables.task("beer")["target"]
    options = OPTIONS | {"inputs": "acetaldehyde:sulfur_sum", "effort": "quick"}
    separate = autonn.search(file, targets, **options)
    page.write([model.findings_ for model in separate.values()], records.RESULTS / "flavours.html")
    shared = autonn.search(file, targets, shared_inputs=True, max_inputs=8, **options)
    used = {name for model in separate.values() for name in model.selected_inputs_}
    print(
        f"beer, separate: {len(used)} inputs, mean R2 "
        f"{np.mean([m.metrics_['r2'] for m in separate.values()]):.3f}"
    )
    print(
        f"beer, shared: {len(shared.selected_inputs_)} inputs, mean R2 "
        f"{np.mean([m['r2'] for m in shared.metrics_.values()]):.3f}"
    )


def weekly():
    print(
        autonn.search(tables.read("weekly"), "Direction", time="Year", **OPTIONS)
        .summary()
        .splitlines()[0]
    )


def credit_costs():
    costs = np.zeros((3, 2))
    for seed in range(3):
        data = tables.split("german_credit", seed)  # class 0 is bad
        model = entrants.fitted(data, seed, error_costs={0: 5, 1: 1}, effort="quick")
        for i, labels in enumerate(
            [model.predict(data.X_test), model.predict_proba(data.X_test).argmax(axis=1)]
        ):
            costs[seed, i] = np.mean((labels != data.y_test) * np.where(data.y_test, 1, 5))
    print(
        "german_credit, test cost per row with the 5:1 costs and with a 0.5 cut:",
        costs.mean(axis=0).round(3),
    )


def tecator():
    frame = tables.read("tecator").drop(columns=["moisture", "protein"])
    models = [
        autonn.search(
            frame[:172], "fat", test=frame[172:], assessment="none", **OPTIONS | {"random_state": s}
        )
        for s in range(3)
    ]
    print(
        "tecator fat, published split:",
        [(round(m.test_score_.score, 2), m.topology_) for m in models],
    )


def madelon():
    splits = [tables.split("madelon", seed) for seed in range(3)]
    models = [
        entrants.fitted(data, seed, max_inputs=8, n_jobs=-1) for seed, data in enumerate(splits)
    ]
    print(
        "madelon, max_inputs=8:",
        [round(m.score(d.X_test, d.y_test), 3) for m, d in zip(models, splits, strict=True)],
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", autonn.AutoNNWarning)
    for check in (every_table, file_forms, beer, weekly, credit_costs, tecator, madelon):
        if check.__name__ in sys.argv[1:] or not sys.argv[1:]:
            check()
