"""Predicts another file, or validates the model on it."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from flask import Response, g, request

from autonn.answers.thresholds import at_threshold
from autonn.app import fields
from autonn.app.downloads import link_to, offered
from autonn.app.fields import Field, Mistake
from autonn.app.models import page, pages_of_a_model
from autonn.app.preparing import unread
from autonn.app.replies import Reply, part
from autonn.app.terms import by_its_name, worded
from autonn.app.workspace import workspace
from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.report import predictions, sheet_files
from autonn.report.page import write as write_page
from autonn.report.predictions import Doubts, Wanted
from autonn.results.findings import Findings
from autonn.tables.reading import reader

pages = pages_of_a_model("new_rows")

SHOWN_ROWS, SHOWN_COLUMNS = 12, 8

THRESHOLD = Field("threshold", "Threshold", "The probability from which the class is named.")
REASONS = Field("reasons", "Reasons", "How many to give for each row.")
CARRY = Field("carry", "Copy the file's own columns", kind="check")
BY = Field("by", "Subgroups", "A column, for whose labels or periods there are figures too.")
ENDINGS = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet"}
ENDING = Field("ending", "Format", kind="select", choices=ENDINGS)


@pages.get("/new-rows")
def show() -> str:
    findings = g.model.findings
    both = [THRESHOLD] * (len(findings.schema.classes) == 2)
    return page("new_rows", both=both, predicting=[ENDING, REASONS, CARRY], validating=[BY])


@pages.post("/predictions")
def predict() -> Response:
    return answered(predicted)


@pages.post("/validation")
def validate() -> Response:
    return answered(validated)


def answered(work: Callable[[Findings, Path, Notation], str]) -> Response:
    """The app's copy of the file goes as soon as it has been read."""
    if not (file := request.files.get("file")):
        return Reply(errors={"file": "Choose a file."}).sent()
    path = workspace().temporary(file.filename or "")
    try:
        file.save(path)
        with by_its_name(path):
            notation = Notation(**fields.values_of(request.form, fields.READING))
            reply = Reply(parts={"result": work(deciding(), path, notation), "question": ""})
    except AutoNNError as error:
        reply = unread(error)
        reply.parts["result"] = ""
    finally:
        shutil.rmtree(path.parent)
    return reply.sent()


def deciding() -> Findings:
    if not fields.is_set(request.form, THRESHOLD):
        return g.model.findings
    try:
        threshold = fields.parsed(THRESHOLD, request.form[THRESHOLD.name], float)
        return at_threshold(g.model.findings, threshold)
    except AutoNNError as error:
        raise Mistake(THRESHOLD.name, str(error)) from None


def predicted(findings: Findings, path: Path, notation: Notation) -> str:
    form, doubts, first = request.form, Doubts(), list[pd.DataFrame]()
    n_reasons = fields.parsed(REASONS, form.get(REASONS.name, "").strip() or "0", int)
    n_reasons = min(n_reasons, len(findings.model.inputs))
    carry = predictions.ALL if form.get(CARRY.name) else None
    wanted = Wanted(carry, findings.fronts.pick.usual_level, True, n_reasons or None)
    pieces = predictions.pieces_of(path, predictions.reading_for([findings], notation, carry))

    def frames() -> Iterator[pd.DataFrame]:
        for frame in predictions.predicted([findings], pieces, wanted, doubts):
            first.extend([] if first else [preview(frame, findings)])
            yield frame

    out = offered(f"{path.name.partition('.')[0]}-predictions{form.get(ENDING.name, '.csv')}")
    sheet_files.write(frames(), out)
    notices = map(worded, doubts.notices())
    return part(
        "lists.predictions", doubts.n_rows, notices, first[0], link_to(out), wanted.interval
    )


def preview(frame: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """With the answers before the file's own columns, where a narrow screen shows them."""
    lead = "prediction" if findings.schema.classes else findings.schema.outputs[0]
    start = np.flatnonzero(frame.columns == lead)[-1]
    shown = frame.iloc[:SHOWN_ROWS, [*range(start, frame.shape[1]), *range(start)[:SHOWN_COLUMNS]]]
    return shown.astype(object).where(shown.notna(), "")


def validated(findings: Findings, path: Path, notation: Notation) -> str:
    from autonn.assessment.new_rows import score_table

    table = reader.read(path, predictions.reading_for([findings], notation))
    by = request.form.get(BY.name, "").strip() or None
    try:
        by = by and table.names.one(by, "The column for subgroups")
    except AutoNNError as error:
        raise Mistake(BY.name, str(error)) from None
    tested = replace(findings, test=score_table(findings, table, by=by))
    out = offered(f"{path.name.partition('.')[0]}-validation.html")
    write_page([tested], out, "validation")
    return part("lists.validation", tested, link_to(out))
