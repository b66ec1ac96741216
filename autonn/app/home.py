"""The first page: open a table, or an earlier run."""

import io
from dataclasses import dataclass
from datetime import datetime

from flask import Blueprint, Response, abort, request, url_for

from autonn.app.replies import Reply, part, rendered
from autonn.app.terms import worded
from autonn.app.workspace import StoredTable, workspace
from autonn.cli.watching import described
from autonn.errors import AutoNNError
from autonn.run.status import status_of
from autonn.storage.run_folder import RunFolder
from autonn.tables.examples import EXAMPLES, example

pages = Blueprint("home", __name__)


@dataclass(frozen=True)
class Listed:
    """targets : of each, what `autonn status` shows; problem : why the run cannot be read"""

    name: str
    changed: datetime
    targets: list[dict[str, str]]
    problem: str = ""


@pages.get("/")
def show() -> str:
    return rendered("home", examples=EXAMPLES, tables=workspace().tables())


@pages.post("/runs")
def runs() -> Response:
    """Apart from the page, since many long journals take a while."""
    found = [listed(name, folder) for name, folder in workspace().runs().items()]
    return Reply(controls={"runs": part("lists.runs", found)}).sent()


def listed(name: str, folder: RunFolder) -> Listed:
    changed = datetime.fromtimestamp(folder.journal.stat().st_mtime)
    try:
        status = status_of(folder)
    except AutoNNError as error:
        return Listed(name, changed, [], worded(str(error)))
    return Listed(name, changed, [described(status, each) for each in status.targets()])


@pages.post("/tables")
def upload() -> Response:
    if not (file := request.files.get("file")):
        return Reply(errors={"file": "Choose a file."}).sent()
    return opened(workspace().store(file.filename or "", file.stream))


@pages.post("/examples")
def open_example() -> Response:
    if (name := request.form["example"]) not in EXAMPLES:
        abort(404, "There is no such example.")
    content = io.BytesIO(example(name).to_csv(index=False).encode())
    return opened(workspace().store(f"{name}.csv", content))


def opened(table: StoredTable) -> Response:
    return Reply(go=url_for("preparing.show", key=table.key)).sent()
