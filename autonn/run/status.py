"""Where a run stands, from its journal alone."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from autonn.errors import AutoNNError
from autonn.execution.journal import is_live, lines_of
from autonn.results.findings import Summary
from autonn.results.progress import Progress
from autonn.run.header import End, Header, Outline
from autonn.run.pace import Pace
from autonn.storage.records import structured
from autonn.storage.run_folder import RunFolder

KEPT = 256
"""Runs that are not read again until they change, for a caller that keeps asking."""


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
    pace     : how long it has taken to come this far
    """

    folder: RunFolder
    header: Header
    state: Literal["running", "finished", "stopped"]
    progress: dict[str, Progress]
    results: list[Summary]
    pace: Pace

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
    is_running = is_live(folder)  # first, or a run that ends meanwhile would seem to have stopped
    written = folder.journal.stat() if folder.journal.is_file() else None
    status = recorded(folder, written and (written.st_mtime_ns, written.st_size))
    return replace(status, state="running") if is_running else status


@lru_cache(KEPT)
def recorded(folder: RunFolder, version: object) -> Status:
    """version : changes when the journal does"""
    status, progress, results, pace = None, dict[str, Progress](), list[Summary](), Pace()
    for line in lines_of(folder):
        if line.kind == "start":
            status = Status(folder, Header.read(line), "stopped", progress, results, pace)
            pace.start(line.fields()["time"])
        elif line.kind == "progress":
            latest = structured(fields := line.fields(), Progress)
            progress[latest.target] = latest
            if latest.target == next(iter(progress)):  # all targets advance together
                pace.note(fields["time"], latest)
        elif line.kind == "end" and status:
            results = structured(line.fields(), End).results
            status = replace(status, state="finished", results=results)
    if status is None:
        raise AutoNNError(
            f"The run in {folder} has recorded nothing. Start it with `autonn search`."
        )
    return status
