"""Runs both exports beside `predict` on real tables, with missing cells and unseen categories."""

import tempfile
import warnings
from pathlib import Path

import numpy as np

import autonn
from experiments import tables
from testkit.exports import c_predictions, onnx_predictions


def main():
    warnings.simplefilter("ignore", autonn.AutoNNWarning)
    for name in ("ames", "adult", "satellite"):
        frame, rng = tables.read(name), np.random.default_rng(0)
        model = autonn.search(
            frame[:2500],
            tables.task(name)["target"],
            effort="quick",
            assessment="none",
            random_state=0,
        )
        new = frame[-400:].mask(rng.random((400, frame.shape[1])) < 0.1)
        new.loc[new.index[::7], model.findings_.model.categories] = "never seen"
        expected = (
            model.predict_proba(new) if model.findings_.schema.classes else model.predict(new)
        )
        for runner in (onnx_predictions, c_predictions):
            with tempfile.TemporaryDirectory() as folder:
                values, _ = runner(model, new, Path(folder))
            error = np.abs(values.reshape(expected.shape) - expected).max() / np.ptp(expected)
            print(f"{name}, {runner.__name__}: largest error {error:.1e} of the output's range")


if __name__ == "__main__":
    main()
