"""Every export of a model, and the files that the app offers for download."""

import shutil
from pathlib import Path

from flask import Blueprint, Response, abort, g, request, send_from_directory, url_for

from autonn.app.fields import Field
from autonn.app.models import page, pages_of_a_model
from autonn.app.replies import Reply, part
from autonn.app.terms import worded
from autonn.app.workspace import workspace
from autonn.errors import AutoNNError
from autonn.report import exports
from autonn.report.page import write as write_page
from autonn.results import archive

pages = Blueprint("downloads", __name__)
of_model = pages_of_a_model("exports")

KINDS = {
    "xlsx": (
        "Workbook",
        "Live formulas and no macros: a what-if sheet, and one to paste rows into.",
    ),
    "html": ("Report", "One page that opens offline."),
    "txt": ("Formula", "The whole model as text, in the columns' own names and units."),
    "sql": ("SQL", "One SELECT over a table in your database."),
    "py": ("Python module", "It needs only the standard library."),
    "onnx": ("ONNX", "For ONNX Runtime and its like."),
    "c": ("C", "One C99 file."),
    "autonn": ("Model file", "For autonn's own commands and Python, with this model as the pick."),
    "csv": ("Held-out predictions", "Of the search's own pick, for rows that it never saw."),
}
"""By the ending of its name, the title of each file and what it is."""

FOR_SQL = [
    Field("table", "Table", default="data"),
    Field("dialect", "Dialect", "Such as postgres.", default="SQLite and DuckDB"),
    Field("carry", "Columns to copy", "One on each line, such as an id.", kind="lines"),
]

SHOWN_CHARACTERS = 20_000
"""Of a formula on the page."""


def offered(name: str) -> Path:
    """Where to write a file for download."""
    return workspace().temporary(name)


def link_to(path: Path) -> str:
    return url_for("downloads.send", path=path.relative_to(workspace().scratch).as_posix())


@pages.get("/downloads/<path:path>")
def send(path: str) -> Response:
    return send_from_directory(workspace().scratch, path, as_attachment=True)


@of_model.get("/exports")
def show() -> str:
    return page("exports", kinds=KINDS, for_sql=FOR_SQL)


@of_model.post("/formula")
def formula() -> Response:
    try:
        text = exports.formula(g.model.findings)
    except AutoNNError as error:
        text = worded(str(error))
    text = text if len(text) <= SHOWN_CHARACTERS else "It is too long to show. Download it above."
    return Reply(parts={"formula": part("forms.text", text)}).sent()


@of_model.post("/exports")
def export() -> Response:
    if (kind := request.form["kind"]) not in KINDS:
        abort(404, "There is no such export.")
    path = offered(f"{g.model.run}.{kind}")
    try:
        write(kind, path)
    except AutoNNError as error:
        field = "dialect" if "Unknown dialect" in str(error) else kind
        return Reply(errors={field: worded(str(error))}).sent()
    return Reply(go=link_to(path)).sent()


def write(kind: str, path: Path) -> None:
    findings, held_out = g.model.findings, g.model.folder.predictions
    if kind == "html":
        write_page([findings], path)
    elif kind == "txt":
        path.write_text(exports.formula(findings) + "\n", "utf-8", "replace")
    elif kind == "autonn":
        archive.save([findings], path)
    elif kind == "csv":
        if held_out.is_symlink() or not (held_out.is_file() and g.model.as_searched.held_out):
            raise AutoNNError("This run has no held-out predictions.")
        shutil.copyfile(held_out, path)
    elif kind == "sql":
        table, dialect, carry = (request.form.get(each.name, "").strip() for each in FOR_SQL)
        exports.export(
            findings, path, kind, table, dialect.lower() or None, FOR_SQL[2].value(carry)
        )
    else:
        exports.export(findings, path)
