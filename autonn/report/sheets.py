"""Predictions as tables."""

import os
from collections.abc import Sequence

import numpy as np
import pandas as pd

from autonn.answers.rows import Answers
from autonn.model.schema import Schema
from autonn.report.sheet_files import write
from autonn.results.findings import Findings
from autonn.results.scores import HeldOutRows
from autonn.sampling import Array

DIGITS, SPARE_DIGITS = 7, 3
"""A network works in single precision, so any later digit is noise."""


def rounded(values: Array, schema: Schema) -> Array:
    """To the digits that mean something. A target far from zero needs more, for its range."""
    digits, ends = DIGITS, schema.target_range
    if len(schema.targets) > 1 or not (ends or schema.classes):  # each one's range is not known
        digits += SPARE_DIGITS
    elif ends and ends[1] > ends[0]:
        digits += max(0, int(np.log10(np.abs(ends).max() / (ends[1] - ends[0]))))
    values = values.astype(float)
    with np.errstate(all="ignore"):
        decimals = digits - 1 - np.floor(np.log10(np.abs(values)))
        up, down = (10.0 ** np.maximum(sign * decimals, 0) for sign in (1, -1))
        short = np.round(values * up / down) / up * down
    return np.where(np.isfinite(short), short, values)


def predicted(schema: Schema, values: Array, labels: Array | None) -> pd.DataFrame:
    """`prediction`, then a probability for each class; or one prediction for each output."""
    frame = pd.DataFrame(rounded(values, schema), columns=schema.outputs)
    if labels is not None:
        frame.insert(0, "prediction", schema.class_array[labels])
    return frame


def answered(
    answers: Answers, level: float | None, check: bool, n_reasons: int | None
) -> pd.DataFrame:
    """The predictions, and whatever else is asked for."""
    schema, made = answers.schema, answers.predicted
    parts = [predicted(schema, made.values, made.labels)]
    several = len(schema.targets) > 1
    suffixes = [f"_{name}" for name in schema.targets] if several else [""]
    if level is not None:
        names = [end + suffix for suffix in suffixes for end in ("low", "high")]
        parts.append(
            pd.DataFrame(
                rounded(answers.intervals(level), schema).reshape(-1, len(names)), columns=names
            )
        )
    if check:
        parts.append(answers.checked())
    if n_reasons is not None:
        for name, suffix in zip(schema.targets, suffixes, strict=True):
            parts.append(answers.reasons(n_reasons, name if several else None).add_suffix(suffix))
    return pd.concat(parts, axis=1)


def write_held_out(
    all_findings: Sequence[Findings],
    held_out: Sequence[HeldOutRows | None],
    path: str | os.PathLike[str],
) -> None:
    """A line for each held-out row: its data row counted from 1, the truth and the prediction."""
    parts = []
    for findings, held in zip(all_findings, held_out, strict=True):
        if held is None:
            continue
        schema = findings.schema
        made = predicted(schema, held.values, held.labels)
        if schema.classes:
            actual = pd.DataFrame({"actual": schema.class_array[held.truth]})
        else:
            names = made.columns.str.replace("prediction", "actual", n=1)
            actual = pd.DataFrame(held.truth, columns=names)
        rows = pd.DataFrame({"target": findings.name, "row": held.rows + 1})
        part = pd.concat([rows if len(all_findings) > 1 else rows[["row"]], actual, made], axis=1)
        parts.append(part.iloc[np.argsort(held.rows, kind="stable")])
    # As objects, so that one target's whole labels are not turned into another's floats.
    parts = [part.astype(object) for part in parts] if len(parts) > 1 else parts
    frame = (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame(columns=["row", "actual", "prediction"])
    )
    write([frame], path)
