"""Runs an exported model on a frame, with onnxruntime or gcc."""

import ctypes
import subprocess

import numpy as np
import onnxruntime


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
    if exposure := model.findings_.schema.exposure:
        raw[exposure] = frame[exposure].to_numpy(float)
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
        out = (ctypes.c_double * len(findings.schema.classes or findings.schema.targets))()
        best.append(library.autonn_predict(numbers, texts, out))
        values.append(list(out))
    return np.array(values), model.classes_[best] if findings.schema.classes else None
