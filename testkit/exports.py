"""Runs an exported model on a frame. Each gives values or probabilities, and any labels."""

import ctypes
import math
import re
import runpy
import shutil
import sqlite3
import subprocess

import duckdb
import numpy as np
import onnxruntime
import openpyxl
import pandas as pd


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


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def python_predictions(model, frame, folder):
    model.export(folder / "m.py")
    module, rows = runpy.run_path(folder / "m.py"), records(frame)
    answers = [module["predict"](row) for row in rows]
    if not module["CLASSES"]:
        return np.array(answers), None
    return np.array([list(module["predict_proba"](row).values()) for row in rows]), answers


def parted(model, result):
    if model.findings_.schema.classes:
        return result.iloc[:, 1:].to_numpy(float), result["prediction"].tolist()
    return result.to_numpy(float), None


def sqlite_predictions(model, frame, folder, dialect=None):
    model.export(folder / "m.sql", dialect=dialect)
    connection = sqlite3.connect(":memory:")
    frame.to_sql("data", connection)
    result = pd.read_sql((folder / "m.sql").read_text("utf-8"), connection)
    connection.close()
    return parted(model, result)


def duckdb_predictions(model, frame, folder, dialect=None):
    model.export(folder / "m.sql", dialect=dialect)
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("data", frame)
        return parted(model, connection.sql((folder / "m.sql").read_text("utf-8")).df())


def formula_predictions(model, frame, folder):
    """Reads the text as a person would: its notes for the gaps, and then line by line."""
    raw, text = raw_inputs(model, frame), model.formula()
    for i, name in sorted(enumerate(raw), key=lambda pair: -len(pair[1])):
        written = "`" + repr(name)[1:-1] + "`"
        text = text.replace(written, f"x_{i}")
        text = re.sub(rf"(?<![\w'`]){re.escape(name)}(?![\w'`])(?! = )", f"x_{i}", text)
    lines, _, notes = re.sub(r"missing\(x_", "(gap_", text).partition("\n\n")
    fills = {int(i): float(x) for i, x in re.findall(r"x_(\d+).*, and (\S+) if missing", notes)}
    steps = [line.split(" = ", 1) for line in lines.replace("\n    ", " ").splitlines()]
    steps = [(name, compile(expression, name, "eval")) for name, expression in steps]
    functions = vars(math) | {
        "by": lambda label, amounts, other: amounts.get(label, other),
        "logistic": lambda x: 0.5 + 0.5 * math.tanh(x / 2),
    }
    schema, results = model.findings_.schema, []
    for row in zip(*raw.values(), strict=True):
        known = {}
        for i, cell in enumerate(row):
            known[f"gap_{i}"] = gap = not (isinstance(cell, str) or math.isfinite(cell))
            known[f"x_{i}"] = fills.get(i) if gap else cell
        for name, expression in steps:
            known[name] = eval(expression, functions, known)
        results.append([known[name] for name, _ in steps[-len(schema.classes or schema.targets) :]])
    return np.array(results), None


def paste_into_workbook(model, frame, path):
    """All rows into the sheet for many, and the first into the what-if sheet."""
    model.export(path)
    book, inputs = openpyxl.load_workbook(path), list(raw_inputs(model, frame))
    what_if = list(book["what if"].iter_rows())[-len(inputs) :]
    for i, row in enumerate(records(frame[inputs].replace([np.inf, -np.inf], np.nan))):
        for j, value in enumerate(row.values()):
            for cell in [book["rows"].cell(i + 2, j + 1)] + [what_if[j][1]] * (i == 0):
                cell.value = value
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(path)


def recomputed(paths, folder):
    """The workbooks as LibreOffice works them out."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *paths], check=True, capture_output=True)
    return [folder / "out" / path.name for path in paths]


def workbook_predictions(model, frame, folder):
    paste_into_workbook(model, frame, folder / "m.xlsx")
    (path,) = recomputed([folder / "m.xlsx"], folder)
    sheets = pd.read_excel(path, ["rows", "what if"], header=None, engine="calamine")
    schema, first = model.findings_.schema, len(raw_inputs(model, frame))
    count = len(schema.classes) + len(schema.targets)
    result = sheets["rows"].iloc[1 : len(frame) + 1, first : first + count]
    assert list(sheets["what if"].iloc[1 : count + 1, 1]) == list(result.iloc[0])
    return parted(model, result.set_axis(sheets["rows"].iloc[0, first : first + count], axis=1))


RUNNERS = [
    onnx_predictions,
    python_predictions,
    sqlite_predictions,
    duckdb_predictions,
    formula_predictions,
    *([c_predictions] if shutil.which("gcc") else []),
]
"""All but the workbook's, which takes seconds."""
