"""Runs every export beside `predict` on real tables, with missing cells and unseen categories."""

import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

import autonn
from experiments import tables
from testkit import exports

ENDINGS = ("xlsx", "sql", "py", "onnx", "c")


def errors(model, new, folder):
    """The largest of each export, as a share of the output's range."""
    expected = model.predict_proba(new) if model.findings_.schema.classes else model.predict(new)
    for runner in (*exports.RUNNERS, exports.workbook_predictions):
        name = runner.__name__.removesuffix("_predictions")
        try:
            values, _ = runner(model, new, folder)
        except autonn.AutoNNError as refusal:
            yield f"{name}: {refusal}"
            continue
        error = np.abs(values.reshape(expected.shape) - expected).max() / np.ptp(expected)
        yield f"{name} {error:.0e}"


def costs(model, folder):
    for ending in ENDINGS:
        path, started = folder / f"timed.{ending}", time.perf_counter()
        with suppress(autonn.AutoNNError):  # `errors` has shown the refusal
            model.export(path)
            seconds = time.perf_counter() - started
            yield f"{ending} {seconds:.2f} s, {path.stat().st_size / 1e3:.0f} KB"


def main():
    warnings.simplefilter("ignore", autonn.AutoNNWarning)
    for name in ("ames", "adult", "satellite"):
        frame, rng = tables.read(name), np.random.default_rng(0)
        options = {"effort": "quick", "assessment": "none", "random_state": 0}
        model = autonn.search(frame[:2500], tables.task(name)["target"], **options)
        new = frame[-100:].mask(rng.random((100, frame.shape[1])) < 0.1)
        new.loc[new.index[::7], model.findings_.model.categories] = "never seen"
        print(f"{name}: {model.topology_}, {model.n_weights_} weights")
        with tempfile.TemporaryDirectory() as folder:
            for measure in (errors(model, new, Path(folder)), costs(model, Path(folder))):
                print("  " + "; ".join(measure), flush=True)


if __name__ == "__main__":
    main()
