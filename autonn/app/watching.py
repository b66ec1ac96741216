"""A run's page while it has no result: its progress, Stop and Resume. And runs side by side."""

import time

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autonn.app import processes
from autonn.app.models import first_page
from autonn.app.replies import Reply, part, rendered
from autonn.app.terms import title_of
from autonn.app.workspace import workspace
from autonn.cli.watching import in_common, side_by_side
from autonn.errors import AutoNNError
from autonn.execution.journal import is_live
from autonn.run.status import Status, status_of
from autonn.storage.files import writing

pages = Blueprint("watching", __name__)

STEPS = {
    "Find the inputs that matter": (),
    "Build the most accurate model": ("shape", "confirm", "trim", "tune"),
    "Evolve small networks": ("teach", "seed", "evolve", "enlarge"),
    "Pick the smallest that is as good": ("pick",),
    "Score it on unseen rows": ("finish",),
}
"""The stages of each. All others belong to the first."""


@pages.get("/runs/<run>")
def show(run: str) -> ResponseReturnValue:
    status = status_of(workspace().run(run))
    if status.state == "finished":
        return redirect(first_page(run))
    earlier = first_page(run) if status.folder.model.exists() else None
    complaint = processes.complaint(status.folder)
    return rendered("run", run=run, state=state_of(status), complaint=complaint, earlier=earlier)


def state_of(status: Status) -> str:
    return "stopping" if status.state == "running" and status.folder.stop.exists() else status.state


@pages.post("/runs/<run>/progress")
def progress(run: str) -> Response:
    status, now = status_of(workspace().run(run)), time.time()
    if state_of(status) != request.form["state"]:
        return shown_anew(run)
    targets = [each.progress for each in status.targets() if each.progress]
    stage = targets[0].stage if targets else ""
    step = next((i for i, stages in enumerate(STEPS.values()) if stage in stages), 0)
    times = (status.pace.elapsed(now), status.pace.left(now)) if status.state == "running" else None
    return Reply(parts={"progress": part("lists.progress", STEPS, step, times, targets)}).sent()


@pages.post("/runs/<run>/stop")
def stop(run: str) -> Response:
    if is_live(folder := workspace().run(run)):
        with writing(folder.stop):
            folder.stop.touch()
    return shown_anew(run)


@pages.post("/runs/<run>/resume")
def resume(run: str) -> Response:
    if not is_live(folder := workspace().run(run)):
        processes.launch(["resume", str(folder.path)], folder)
    return shown_anew(run)


def shown_anew(run: str) -> Response:
    return Reply(go=url_for(".show", run=run)).sent()


@pages.post("/comparison")
def compare() -> Response:
    if len(names := request.form.getlist("run")) < 2:
        raise AutoNNError("Tick two or more runs.")
    return Reply(go=url_for(".comparison", run=names)).sent()


@pages.get("/comparison")
def comparison() -> str:
    runs = [status_of(workspace().run(name)) for name in request.args.getlist("run")]
    if not (shown := [(run, target) for run in runs for target in run.targets()]):
        raise AutoNNError("No run was named.")
    names = [run.folder.path.name for run, _ in shown]
    own = {str(each.path.resolve()): each.path.name for each in workspace().tables().values()}
    rows = [
        [title_of(name), *(own.get(cell, cell) for cell in cells)]
        for name, *cells in side_by_side(shown)[1:]
    ]
    return rendered("comparison", names=names, rows=rows, common=in_common(shown))
