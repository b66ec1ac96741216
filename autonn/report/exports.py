"""Hands the chosen model over: as a formula, or as a file that runs without autonn."""

import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from autonn import __version__
from autonn.errors import AutoNNError, listed
from autonn.model.export.describing import describe
from autonn.model.export.writing import TooLarge
from autonn.model.predictor import Predictor
from autonn.report import frames, review, terminal
from autonn.report.wording import METHODS, number, scored
from autonn.results.findings import Findings
from autonn.storage.files import replacing

T = TypeVar("T")
MODULES = {"xlsx": "workbook", "sql": "sql", "py": "python", "onnx": "onnx", "c": "c"}
"""By the ending of a file's name. Each is imported only when it is needed."""


def export(
    findings: Findings,
    path: str | os.PathLike[str],
    kind: str | None = None,
    table: str | None = None,
    dialect: str | None = None,
    carry: str | Sequence[str] | None = None,
) -> None:
    kind = kind or Path(path).suffix.lower().removeprefix(".")
    if kind not in MODULES:
        endings = listed(f".{each}" for each in MODULES)
        raise AutoNNError(f"Cannot tell the format of {str(path)!r}. End its name in {endings}.")
    if kind != "sql" and (table or dialect or carry):
        raise AutoNNError("A table, a dialect and carried columns are for SQL alone.")
    try:
        module = import_module(f"autonn.model.export.{MODULES[kind]}")
    except ModuleNotFoundError as error:
        if error.name != "onnx":
            raise
        raise AutoNNError(
            "Exporting to ONNX needs onnx. Install autonn with its extra: '.[onnx]'."
        ) from None
    render = module.render
    if kind == "sql":
        carried = [carry] if isinstance(carry, str) else carry or ()
        render = partial(render, query=module.Query(table or "data", dialect, carried))
    elif kind == "xlsx":
        render = partial(render, facts=facts(findings))
    content = rendered(findings, render, f"a .{kind} file")
    with replacing(path) as draft:
        draft.write_bytes(content)


def formula(findings: Findings) -> str:
    from autonn.model.export.formula import formula as render

    text = rendered(findings, render, "a formula")
    if not findings.coefficients:
        return text
    table = frames.coefficients(findings.coefficients)
    if findings.coefficients.has_several_outputs:
        table["term"] = table.target + ": " + table.term
    table = table.drop(columns="target")
    lines = terminal.aligned(
        [table.columns, *([term, *map(number, rest)] for term, *rest in table.to_numpy())], ""
    )
    return "\n".join([text, "", *lines, review.AFTER_SELECTION])


def rendered(findings: Findings, render: Callable[..., T], form: str) -> T:
    """A model that is too large is refused, with the best one that is not."""

    def of(model: Predictor) -> T:
        return render(describe(findings.schema, model), findings.schema, model)

    try:
        return of(findings.model)
    except TooLarge as error:
        refusal = f"The model is too large for {form}: {error}."
    sizes = {each.model.n_weights for each in findings.fronts.by_weights()}
    for size in sorted((n for n in sizes if n < findings.model.n_weights), reverse=True):
        try:
            of(findings.at(weights=size).model)
        except AutoNNError:
            continue
        raise AutoNNError(f"{refusal} One that fits is --at-weights {size}, or at(weights={size}).")
    raise AutoNNError(f"{refusal} Search again with a lower max_weights.")


def facts(findings: Findings) -> list[list[Any]]:
    """The score, and the inputs by the loss that is added without each."""
    model, score = findings.model, findings.assessment
    return [
        ["predicts", findings.name],
        ["network", model.topology],
        ["weights", f"{model.n_weights:,}"],
        ["rows", f"{findings.data.rows:,}"],
        [
            "score on unseen rows",
            f"{scored(score)}, from {METHODS[score.method]}"
            if score
            else f"none: {findings.unassessed}",
        ],
        ["exported by", f"autonn {__version__}"],
        [],
        ["input", "verdict", "loss added without it"],
        *(
            [
                row.input,
                review.plain_verdict(row),
                float(f"{row.loss_added:.3g}") if math.isfinite(row.loss_added) else None,
            ]
            for row in frames.input_rows(findings, only_selected=True)
        ),
    ]
