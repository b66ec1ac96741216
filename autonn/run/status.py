"""Where a run stands, from its journal alone."""

from dataclasses import dataclass, replace
from typing import Literal

from autonn.errors import AutoNNError
from autonn.execution.journal import is_live, lines_of
from autonn.results.findings import Summary
from autonn.results.progress import Progress
from autonn.run.header import End, Header, Outline
from autonn.storage.records import structured
from autonn.storage.run_folder import RunFolder


@dataclass(frozen=True)
class TargetStatus:
    """A target's result, or as much of one as there is. `progress` is None once the run is done."""

    summary: Summary
    progress: Progress | None


@dataclass(frozen=True)
class Status:
    """state    : "stopped" is before its end
    progress : the last, by target
    results  : of the last time that it ended
    """

    folder: RunFolder
    header: Header
    state: Literal["running", "finished", "stopped"]
    progress: dict[str, Progress]
    results: list[Summary]

    def targets(self) -> list[TargetStatus]:
        if self.state == "finished":
            return [TargetStatus(summary, None) for summary in self.results]
        return [self.so_far(outline) for outline in self.header.targets]

    def so_far(self, outline: Outline) -> TargetStatus:
        unstarted = Progress(outline.target, "start", 0, 0, None, [], None)
        progress = self.progress.get(outline.target, unstarted)
        summary = Summary(
            **vars(outline),
            selected_inputs=progress.inputs,
            topology=None,
            assessment=None,
            evaluations=progress.evaluations,
            stopped_by=None,
        )
        return TargetStatus(summary, progress)


def status_of(folder: RunFolder) -> Status:
    status, progress, results = None, dict[str, Progress](), list[Summary]()
    for line in lines_of(folder):
        if line.kind == "start":
            status = Status(folder, Header.read(line), "stopped", progress, results)
        elif line.kind == "progress":
            latest = structured(line.fields(), Progress)
            progress[latest.target] = latest
        elif line.kind == "end" and status:
            results = structured(line.fields(), End).results
            status = replace(status, state="finished", results=results)
    if status is None:
        raise AutoNNError(
            f"The run in {folder} has recorded nothing. Start it with `autonn search`."
        )
    return replace(status, state="running") if is_live(folder) else status
