"""The names of the files in a run folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def model(self) -> Path:
        return self.path / "model.autonn"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions.csv"

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def lock(self) -> Path:
        return self.path / ".lock"

    @property
    def stop(self) -> Path:
        """Whoever makes this file stops the run, as Ctrl-C would."""
        return self.path / ".stop"

    @property
    def log(self) -> Path:
        """Of a search that the app started."""
        return self.path / "search.log"

    @property
    def chosen(self) -> Path:
        """Which model of the fronts the app opens."""
        return self.path / ".chosen.json"

    def arrays(self, task_key: str) -> Path:
        return self.path / "arrays" / f"{task_key}.npz"

    def __str__(self) -> str:
        """As a message quotes it."""
        return repr(str(self.path))
