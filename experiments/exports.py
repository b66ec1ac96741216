"""Runs both exports beside `predict` on real tables, with missing cells and unseen categories."""

import ctypes
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnxruntime

import autonn
from experiments import tables


def raw_inputs(model, frame):
    """Each selected column as an export takes it: text with "" for missing, or doubles."""
    raw = {}
    for known in model.findings_.model.encoder.inputs:
        column = frame[known.name]
        if known.kind == "category":
            raw[known.name] = column.astype(object).fillna("").map(str).str.strip().to_numpy(object)
        elif known.kind == "date":
            raw[known.name] = (column.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        else:
            raw[known.name] = column.to_numpy(float)
    return raw


def onnx_predictions(model, frame, folder):
    """Values or probabilities, and the labels if there are any."""
    model.export(folder / "m.onnx")
    first, *second = onnxruntime.InferenceSession(folder / "m.onnx").run(
        None, raw_inputs(model, frame)
    )
    return (second[0], first) if second else (first, None)


def c_predictions(model, frame, folder):
    model.export(folder / "m.c")
    strict = ["gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-O2"]
    subprocess.run(
        [*strict, "-shared", "-fPIC", "m.c", "-o", "m.so", "-lm"], cwd=folder, check=True
    )
    library, findings = ctypes.CDLL(folder / "m.so"), model.findings_
    values, best = [], []
    for row in zip(*raw_inputs(model, frame).values(), strict=True):
        numbers = (ctypes.c_double * len(row))(*(0 if isinstance(x, str) else x for x in row))
        texts = (ctypes.c_char_p * len(row))(
            *(x.encode() if x and isinstance(x, str) else None for x in row)
        )
        out = (ctypes.c_double * len(findings.classes or findings.targets))()
        best.append(library.autonn_predict(numbers, texts, out))
        values.append(list(out))
    return np.array(values), model.classes_[best] if findings.classes else None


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
        new.loc[new.index[::7], model.findings_.categories] = "never seen"
        expected = model.predict_proba(new) if model.findings_.classes else model.predict(new)
        for runner in (onnx_predictions, c_predictions):
            with tempfile.TemporaryDirectory() as folder:
                values, _ = runner(model, new, Path(folder))
            error = np.abs(values.reshape(expected.shape) - expected).max() / np.ptp(expected)
            print(f"{name}, {runner.__name__}: largest error {error:.1e} of the output's range")


if __name__ == "__main__":
    main()
