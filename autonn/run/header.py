"""The journal's records of a whole run: what it was asked to do, and how it ended."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autonn.execution.journal import Line
from autonn.options import Notation, Roles, Settings
from autonn.results.findings import Summary
from autonn.storage.records import Json, structured


@dataclass(frozen=True)
class Outline:
    target: str
    task: str
    rows: int


@dataclass(frozen=True)
class Header:
    """search_version : of the algorithm, as in the keys of the tasks
    source         : the table's path, if it has one
    space          : every key of a space file, with its value
    data           : a checksum of each thing that the results depend on, under a name for messages
    folder         : where the run was then
    """

    format: int
    autonn: str
    search_version: int
    source: str | None
    command: str | None
    baselines: list[str] | None
    settings: Settings
    roles: Roles
    notation: Notation
    space: Json
    data: dict[str, int]
    targets: list[Outline]
    folder: str | None = None

    @property
    def files(self) -> list[str]:
        """All that the run reads."""
        named = self.source, self.roles.test, self.settings.input_costs, self.settings.space
        return [each for each in named if isinstance(each, str)]

    def moved_to(self, folder: Path) -> "Header":
        """With the paths of the files that have moved along with the run's folder."""

        def moved(path: Any) -> Any:
            if not (self.folder and isinstance(path, str)) or Path(path).exists():
                return path
            with suppress(ValueError):  # on Windows, another drive
                beside = (folder.resolve() / os.path.relpath(path, self.folder)).resolve()
                return str(beside) if beside.exists() else path
            return path

        return replace(
            self,
            source=moved(self.source),
            roles=replace(self.roles, test=moved(self.roles.test)),
            settings=replace(self.settings, input_costs=moved(self.settings.input_costs)),
        )

    @classmethod
    def read(cls, line: Line) -> "Header":
        fields = line.fields()
        if fields["format"] == 1:
            fields |= {"search_version": 1, "baselines": fields["rivals"]}
        return structured(fields, cls)


@dataclass(frozen=True)
class End:
    results: list[Summary]
