"""A table's page: how it is read, the roles of its columns, the options, and the start."""

import shutil
import zlib
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from flask import Blueprint, Response, request, url_for

from autonn.app import columns, fields, processes
from autonn.app.draft import PREFIXES, ROLE, TABLE_OPTIONS, Draft
from autonn.app.fields import Field, Mistake
from autonn.app.paging import Page
from autonn.app.replies import Reply, part, rendered
from autonn.app.terms import options_in, worded
from autonn.app.workspace import StoredTable, remember, remembered, workspace
from autonn.cli import command_line
from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.report.inspection import UNLIKELY, Inspection
from autonn.storage.run_folder import RunFolder
from autonn.strategies.catalogue import STRATEGIES
from autonn.strategies.space import presets
from autonn.tables.text import folded

pages = Blueprint("preparing", __name__, url_prefix="/tables/<key>")

PAGE_COLUMNS = 40

PASSING = ("drawn", "turn", "all")
"""Fields that say what the page shows or which button was pressed, and are no choice to keep."""


@pages.get("")
def show(key: str) -> str:
    table = workspace().table(key)
    form = remembered(table.form)
    more = {title: [offered(f, table) for f in group] for title, group in fields.MORE.items()}
    return rendered("table", table=table, form=form, more=more, unseen=unseen(form, set()))


def offered(field: Field, table: StoredTable) -> Field:
    """With the choices that only the library or the workspace knows."""
    if field.name in TABLE_OPTIONS:
        others = {k: t.path.name for k, t in workspace().tables().items() if k != table.key}
        return replace(field, kind="select", choices={"": "none"} | others)
    choices = {"strategy": list(STRATEGIES), "space": sorted(presets())}.get(field.name)
    return field.offering(choices) if choices else field


def unseen(form: Mapping[str, str], seen: set[str]) -> dict[str, str]:
    """The choices for columns that are not on the page, which go along as hidden fields."""
    return {
        name: value
        for name, value in form.items()
        if value and name.startswith(PREFIXES) and name.partition(":")[2] not in seen
    }


def read(table: StoredTable, form: Mapping[str, str]) -> tuple[Draft, Inspection]:
    notation = Notation(**fields.values_of(form, fields.READING))
    draft = Draft(form, columns.names_in(table.path, notation))
    return draft, columns.inspection_for(draft, table.path, notation)


@pages.post("/draft")
def update(key: str) -> Response:
    table, form = workspace().table(key), request.form.to_dict()
    try:
        reply = redrawn(table, form)
    except AutoNNError as error:
        reply = unread(error)
        reply.parts |= dict.fromkeys(("size", "command", "flags"), "")
        reply.controls["columns"] = part("columns.waiting", form.get("target"), unseen(form, set()))
    remember(table.form, {name: v for name, v in form.items() if v and name not in PASSING})
    return reply.sent()


def unread(error: AutoNNError) -> Reply:
    """For a file that cannot be read as things stand: a question, or else the message."""
    if error.question:
        return Reply(parts={"question": part("forms.question", error.question)})
    named = [error.name] if isinstance(error, Mistake) else options_in(str(error))
    named += [name for name in ("sheet", "encoding") if f"no {name} '" in str(error)]
    field = next((name for name in named if request.form.get(name)), "file")
    return Reply(parts={"question": ""}, errors={field: worded(str(error))})


def redrawn(table: StoredTable, form: dict[str, str]) -> Reply:
    draft, inspection = read(table, form)
    pattern = f"*{folded(form.get('find', ''))}*".replace("[", "[[]")
    found = [name for name in draft.names.names if fnmatchcase(folded(name), pattern)]
    if "all" in form:
        form |= {ROLE + name: form["all"] for name in found}
    page = Page.of(found, PAGE_COLUMNS, form)
    rows = columns.rows_of(inspection, page.shown)
    refusals = (e for name, e in inspection.refusals.items() if form.get(ROLE + name) != "drop")
    question = next(filter(None, (each.question for each in refusals)), None)
    reply = Reply(then=url_for(".flags", key=table.key))
    reply.parts["question"] = part("forms.question", question)
    reply.parts["size"] = part("columns.size", inspection)
    for row in rows:
        reply.parts[f"use-{row.place}"] = part(
            "columns.use", columns.use(inspection, draft, row.name)
        )
    drawn = str(zlib.crc32(repr((rows, draft.target, len(found), draft.names.names)).encode()))
    if drawn != form.get("drawn") or "all" in form:
        hidden = unseen(form, set(page.shown) - {draft.target}) | {"drawn": drawn}
        reply.controls["columns"] = part("columns.table", draft, rows, page, hidden)
    try:
        words = arguments(table, draft, workspace().next_run(table))
        reply.parts["command"] = part("forms.text", command_line(["autonn", *words]))
    except AutoNNError as error:
        reply.parts["command"], reply.errors = "", {draft.field_of(error): worded(str(error))}
    return reply


def arguments(table: StoredTable, draft: Draft, folder: RunFolder) -> list[str]:
    return ["search", str(table.path), *draft.arguments(), "--out", str(folder.path)]


@pages.post("/flags")
def flags(key: str) -> Response:
    """Those of the whole table. Each column's unlikely values stand beside it."""
    _, inspection = read(workspace().table(key), request.form)
    found = {t: lines for t, lines in inspection.flags.items() if lines and t != UNLIKELY}
    return Reply(parts={"flags": part("columns.flags", found)}).sent()


@pages.post("/search")
def start(key: str) -> Response:
    table = workspace().table(key)
    try:
        draft, _ = read(table, request.form)
    except AutoNNError as error:
        reply = unread(error)
        reply.errors = reply.errors or {"file": "Answer the question below first."}
        return reply.sent()
    folder = workspace().new_run(table)
    try:
        processes.launch(arguments(table, draft, folder), folder)
    except AutoNNError as error:
        shutil.rmtree(folder.path, ignore_errors=True)
        return Reply(errors={draft.field_of(error): worded(str(error))}).sent()
    return Reply(go=url_for("watching.show", run=folder.path.name)).sent()
