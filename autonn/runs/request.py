"""What a run was asked to do, as its journal records it and as a resumed run has to match."""

import platform
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from autonn import __version__
from autonn.errors import AutoNNError, listed
from autonn.model.trees import as_stored
from autonn.runs import journal
from autonn.runs.cast import Given
from autonn.runs.settings import Roles, Settings
from autonn.runs.study import Study
from autonn.strategies.space import Space
from autonn.tables.notation import Notation
from autonn.tables.reader import is_path

FREE = ("n_jobs", "verbose", "run_dir", "time_limit", "generations", "patience", "test")
"""What may differ when a run is continued: none of it changes a finished task."""
BY_EFFECT = ("input_costs", "cv")
"""Compared by the prices and the splits that they give."""
OBJECT = "$object"


@dataclass(frozen=True)
class Request:
    """source : a path, a frame or an array; rivals : the comparison models"""

    source: Any
    settings: Settings
    roles: Roles = field(default_factory=Roles)
    notation: Notation = field(default_factory=Notation)
    given: Given | None = None
    command: str | None = None
    rivals: Sequence[str] | None = None

    def header(self, space: Space, seed: int) -> dict[str, Any]:
        """The journal's first record, but for the fingerprints of the data."""
        settings = {f.name: plain(getattr(self.settings, f.name)) for f in fields(Settings)}
        roles = {f.name: plain(getattr(self.roles, f.name)) for f in fields(Roles)}
        for options, name in ((settings, "input_costs"), (roles, "test")):
            options[name] = located(options[name]) or options[name]
        settings |= {"random_state": seed, "run_dir": None}
        return as_stored(
            {
                "format": journal.FORMAT,
                "autonn": __version__,
                "source": located(self.source),
                "command": self.command,
                "rivals": self.rivals,
                "settings": settings,
                "roles": roles,
                "notation": asdict(self.notation),
                "space": space.model_dump(),
            }
        )


def located(source: Any) -> str | None:
    return str(Path(source).expanduser().resolve()) if is_path(source) else None


def plain(value: Any) -> Any:
    """A setting as JSON. An object, such as a scorer, is recorded by its description alone."""
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if is_path(value):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple | set):
        return [plain(each) for each in (sorted(value) if isinstance(value, set) else value)]
    if value is None or isinstance(value, int | float):
        return value
    return {OBJECT: getattr(value, "__qualname__", None) or repr(value).partition(" at 0x")[0]}


def digest(*values: Any) -> int:
    code = 0
    for value in values:
        data = (
            np.ascontiguousarray(value).data
            if isinstance(value, np.ndarray)
            else repr(value).encode()
        )
        code = zlib.crc32(data, code)
    return code


def fingerprints(studies: Sequence[Study]) -> dict[str, int]:
    """A checksum of each thing that the results depend on, under a name for messages."""
    cast = studies[0].problem.cast
    found = {
        "the number of rows": len(cast.table),
        "the order of the columns": digest(cast.offered),
    }
    found |= {f"the column {c.name}": digest(c.values + 0.0, c.levels) for c in cast.columns}
    found |= {f"the target {t.name}": digest(t.values, t.classes) for t in cast.targets}
    found |= {f"the {name}": digest(getattr(cast, name)) for name in ("weights", "groups", "times")}
    briefs = [study.problem.brief for study in studies]
    found["input_costs"] = digest([(brief.assays, brief.prices) for brief in briefs])
    scopes = [scope for study in studies for scope in study.searches]
    found["the splits (cv)"] = digest(
        *(a for s in scopes for a in (s.held, s.data.splits["search"]))
    )
    return found


def check_same(old: dict[str, Any], new: dict[str, Any], folder: Path) -> None:
    """Refuse to continue a run with other data or settings, and name what changed."""

    def changed(part: str) -> list[str]:
        names = dict.fromkeys([*old[part], *new[part]])
        return [name for name in names if old[part].get(name) != new[part].get(name)]

    changes = [
        f"{name} was {old[part].get(name)!r} and is {new[part].get(name)!r}"
        for part in ("settings", "roles", "space")
        for name in changed(part)
        if name not in (*FREE, *BY_EFFECT, "space")
    ]
    data = changed("data")
    if not changes and data:
        causes = data[:1] if data[0] == "the number of rows" else data[:-1] or data
        changes = [f"{listed(causes, 4)} changed".replace("'", "")]
    if changes:
        raise AutoNNError(
            f"{str(folder)!r} holds a run with other data or settings: {'; '.join(changes[:4])}. "
            "Restore them to continue it, or use another folder."
        )


def recorded(header: dict[str, Any], folder: Path) -> Request:
    """The request that a journal's header describes, for `autonn resume`."""
    options = {**header["settings"], **header["roles"]}
    if header["source"] is None or any(OBJECT in repr(value) for value in options.values()):
        raise AutoNNError(
            f"The run in {str(folder)!r} was started from Python, with a table or an option that "
            "is in no file. Repeat that call with the same run_dir to continue it."
        )
    settings = Settings(**header["settings"] | {"space": header["space"], "run_dir": folder})
    roles, notation = Roles(**header["roles"]), Notation(**header["notation"])
    return Request(
        header["source"], settings, roles, notation, None, header["command"], header["rivals"]
    )


def versions() -> dict[str, str]:
    libraries = {
        name: version(name) for name in ("numpy", "pandas", "deap", "optuna", "scikit-learn")
    }
    return {"autonn": __version__, "python": platform.python_version()} | libraries
