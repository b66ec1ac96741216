"""The journal's records of a whole run: what it was asked to do, and how it ended."""

from dataclasses import dataclass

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

    @classmethod
    def read(cls, line: Line) -> "Header":
        fields = line.fields()
        if fields["format"] == 1:
            fields |= {"search_version": 1, "baselines": fields["rivals"]}
        return structured(fields, cls)


@dataclass(frozen=True)
class End:
    results: list[Summary]
