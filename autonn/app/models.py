"""A finished run's report, and which of its models is in use. Each page's address names that."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, g, request, url_for

from autonn.app.replies import Reply, rendered
from autonn.app.workspace import StoredTable, remember, remembered, workspace
from autonn.errors import AutoNNError
from autonn.results import archive
from autonn.results.findings import Findings
from autonn.storage.files import digest_of
from autonn.storage.run_folder import RunFolder


@dataclass(frozen=True)
class Result:
    """digest : of the model file, since a choice does not hold for that of a resumed run"""

    targets: list[Findings]
    digest: str


@dataclass(frozen=True)
class Model:
    """target, point : places among the run's targets, and among the points of that one's fronts"""

    run: str
    folder: RunFolder
    result: Result
    target: int
    point: int

    @property
    def as_searched(self) -> Findings:
        return self.result.targets[self.target]

    @property
    def findings(self) -> Findings:
        if self.point == self.as_searched.fronts.pick_at:
            return self.as_searched
        return self.as_searched.at_point(self.point)

    @property
    def table(self) -> StoredTable | None:
        """The one that was searched, if the app holds it."""
        files = self.as_searched.provenance.files[:1]
        return next((t for t in workspace().tables().values() if digest_of(t.path) in files), None)

    def chosen(self, target: int) -> int:
        """The point that the user last chose, or else the search's own."""
        point = remembered(self.folder.chosen).get(f"{self.result.digest} {target}")
        return int(point) if point else self.result.targets[target].fronts.pick_at


def result_in(folder: RunFolder) -> Result:
    if folder.model.is_symlink() or not folder.model.is_file():
        raise AutoNNError("This run has no model file of its own.")
    return loaded(folder.model, folder.model.stat().st_mtime_ns)


@lru_cache(4)
def loaded(path: Path, version: int) -> Result:
    return Result(archive.load(path), hashlib.sha1(path.read_bytes()).hexdigest())


def first_page(run: str) -> str:
    folder = workspace().run(run)
    point = Model(run, folder, result_in(folder), 0, 0).chosen(0)
    return url_for("models.report", run=run, target=0, point=point)


def pages_of_a_model(name: str) -> Blueprint:
    """Its views find the model in `g.model`, and its links lead to the same one."""
    made = Blueprint(name, __name__, url_prefix="/runs/<run>/<int:target>/<int:point>")

    @made.url_value_preprocessor
    def find(_: object, values: Any) -> None:
        run, target, point = (values.pop(key) for key in ("run", "target", "point"))
        result = result_in(folder := workspace().run(run))
        if target >= len(result.targets) or point >= len(result.targets[target].fronts.points):
            abort(404, "The run has no such model.")
        g.model = Model(run, folder, result, target, point)

    @made.url_defaults
    def fill(_: str, values: dict[str, Any]) -> None:
        for key in {"run", "target", "point"} - values.keys():
            values[key] = getattr(g.model, key)

    return made


def page(name: str, /, **context: Any) -> str:
    return rendered(
        name, chosen=g.model, findings=g.model.findings, tab=request.endpoint, **context
    )


pages = pages_of_a_model("models")


@pages.get("/report")
def report() -> str:
    return page("report")


@pages.post("/choice")
def choose() -> Response:
    model, point = g.model, request.form.get("point", -1, int)
    if point not in range(len(model.as_searched.fronts.points)):
        abort(404, "The run has no such model.")
    choice = {f"{model.result.digest} {model.target}": str(point)}
    remember(model.folder.chosen, remembered(model.folder.chosen) | choice)
    return Reply(go=url_for(".report", point=point)).sent()
