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

    def arrays(self, task_key: str) -> Path:
        return self.path / "arrays" / f"{task_key}.npz"

    def __str__(self) -> str:
        """As a message quotes it."""
        return repr(str(self.path))
