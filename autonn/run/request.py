"""What a run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from autonn.options import Notation, Roles, Settings
from autonn.problem.dataset import FitArguments


@dataclass(frozen=True)
class Request:
    """source    : a path, a frame or an array
    command   : the command line, if one started it
    baselines : their names, if not the usual ones
    fresh     : whether to refuse a folder that already holds a run, and not continue that
    started   : the moment from which the time limit counts, if not now
    """

    source: Any
    settings: Settings
    roles: Roles = field(default_factory=Roles)
    notation: Notation = field(default_factory=Notation)
    given: FitArguments | None = None
    command: str | None = None
    baselines: Sequence[str] | None = None
    fresh: bool = False
    started: float | None = None
