"""Where a run stands, from its journal alone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autonn.errors import AutoNNError
from autonn.runs.journal import is_live, lines_of


@dataclass
class Status:
    """state : "running", "finished", or "stopped" before its end; progress : the last, by target"""

    folder: Path
    state: str = "stopped"
    header: dict[str, Any] = field(default_factory=dict)
    progress: dict[str, dict[str, Any]] = field(default_factory=dict)
    results: list[dict[str, Any]] = field(default_factory=list)

    def summaries(self) -> list[dict[str, Any]]:
        """For each target its result, or as much of one as there is so far."""
        place = {"run": str(self.folder), "state": self.state}
        if self.state == "finished":
            return [result | place | {"stage": "done"} for result in self.results]
        found = []
        for target in self.header["targets"]:
            last = self.progress.get(target["target"], {})
            so_far = {
                "selected_inputs": last.get("inputs", []),
                "topology": None,
                "assessment": None,
            }
            so_far |= {"evaluations": last.get("evaluations", 0), "stopped_by": None}
            more = {
                "stage": last.get("stage", "start"),
                "generation": last.get("generation", 0),
                "search_loss": last.get("loss"),
            }
            found.append(target | so_far | place | more)
        return found


def status_of(folder: Path) -> Status:
    status = Status(folder)
    for record, _ in lines_of(folder):
        if record["kind"] == "start":
            status.header, status.state = record, "stopped"
        elif record["kind"] == "progress":
            status.progress[record["target"]] = record
        elif record["kind"] == "end":
            status.results, status.state = record["results"], "finished"
    if not status.header:
        raise AutoNNError(
            f"The run in {str(folder)!r} has recorded nothing. Start it with `autonn search`."
        )
    if is_live(folder):
        status.state = "running"
    return status
