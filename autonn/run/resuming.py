"""Records a request in a journal's header, and holds a continued run to it."""

import zlib
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from autonn import __version__, strategies
from autonn.errors import AutoNNError, listed
from autonn.execution import journal
from autonn.options import OBJECT, Roles, Settings, is_object
from autonn.problem.objective import trial_predictions
from autonn.problem.problem import Problem
from autonn.run.header import Header, Outline
from autonn.run.request import Request
from autonn.run.target import TargetRun
from autonn.storage.records import Json, as_json
from autonn.storage.run_folder import RunFolder
from autonn.strategies.space import Space, presets
from autonn.tables.reading.reader import is_path

FREE = ("n_jobs", "verbose", "run_dir", "time_limit", "generations", "patience", "test")
"""What may differ when a run is continued: none of it changes a finished task."""
BY_EFFECT = ("input_costs", "cv", "space")
"""Compared by the prices, the splits and the values that they give."""
N_ROWS, SPLITS = "the number of rows", "the splits (cv)"


def header_of(request: Request, space: Space, targets: Sequence[TargetRun]) -> Header:
    problems = [target.problem for target in targets]
    settings = Settings(
        **{f.name: plain(getattr(request.settings, f.name)) for f in fields(Settings)}
    )
    roles = Roles(**{name: plain(value) for name, value in vars(request.roles).items()})
    return Header(
        format=journal.FORMAT,
        autonn=__version__,
        search_version=strategies.VERSION,
        source=located(request.source),
        command=request.command,
        baselines=plain(request.baselines),
        settings=replace(
            settings,
            input_costs=located(settings.input_costs) or settings.input_costs,
            random_state=problems[0].spec.seed,
            run_dir=None,
        ),
        roles=replace(roles, test=located(roles.test) or roles.test),
        notation=request.notation,
        space=as_json(space.model_dump()),
        data=checksums(request, targets) if request.settings.run_dir is not None else {},
        targets=[Outline(p.target.name, p.target.task, len(p.rows)) for p in problems],
        folder=located(request.settings.run_dir),
    )


def located(source: Any) -> str | None:
    return str(Path(source).expanduser().resolve()) if is_path(source) else None


def plain(value: Any) -> Json:
    """An option as JSON. An object, such as a scorer, is recorded by its description alone."""
    if isinstance(value, dict | pd.Series):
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


def checksum(*values: Any) -> int:
    code = 0
    for value in values:
        is_array = isinstance(value, np.ndarray)
        code = zlib.crc32(
            np.ascontiguousarray(value).data if is_array else repr(value).encode(), code
        )
    return code


def checksums(request: Request, targets: Sequence[TargetRun]) -> dict[str, int]:
    dataset = targets[0].problem.dataset
    found = {N_ROWS: len(dataset.table), "the order of the columns": checksum(dataset.offered)}
    for column in dataset.columns:
        found[f"the column {column.name}"] = checksum(column.values + 0.0, column.levels)
    for target in dataset.targets:
        found[f"the target {target.name}"] = checksum(target.values, target.classes)
    for name in ("weights", "groups", "times"):
        found[f"the {name}"] = checksum(getattr(dataset, name))
    if dataset.exposure:
        found["the exposure"] = checksum(dataset.exposure.values)
    specs = [target.problem.spec for target in targets]
    found["input_costs"] = checksum([(spec.assays, spec.prices) for spec in specs])
    if callable(request.settings.scoring):
        found["the scorer"] = checksum([scorer_identity(target.problem) for target in targets])
    splits = [(s.held, s.training.data.splits["search"]) for t in targets for s in t.searches]
    found[SPLITS] = checksum(*(array for both in splits for array in both))
    return found


def scorer_identity(problem: Problem) -> object:
    """Its code, and what it says of made-up predictions. A name would not do: all lambdas share
    one, and a function may be edited, or read a variable that has changed."""
    metric = problem.objective.steering(problem.target.values)
    scorer = getattr(metric, "scorer", None)
    code = getattr(getattr(scorer, "_score_func", scorer), "__code__", None)
    trials = [
        trial_predictions(problem.target, problem.weights, problem.rows, n) for n in (0.1, 0.9)
    ]
    return code_identity(code), [f"{metric.loss(trial):.9g}" for trial in trials]


def code_identity(part: object) -> object:
    """A function's code, or a constant of it, without what changes from one run to the next."""
    if isinstance(part, CodeType):  # its file and its line numbers change in a notebook
        return part.co_code, part.co_names, [code_identity(each) for each in part.co_consts]
    if isinstance(part, frozenset):  # its order changes with the process
        return sorted(map(repr, part))
    return part


def check_same(old: Header, new: Header, folder: RunFolder) -> None:
    """Refuse to continue a run with other data or settings, and name what changed."""
    was, now = (as_json(h.settings) | as_json(h.roles) for h in (old, new))
    if old.search_version != new.search_version:
        # No task will be reused, and the defaults and the reading of columns may have changed.
        raw = [name for name in old.data if name == N_ROWS or name.startswith("the target")]
        old = replace(old, space=new.space, data=new.data | {name: old.data[name] for name in raw})
    changes = [
        f"{name} was {before.get(name)!r} and is {after.get(name)!r}"
        for before, after in ((was, now), (old.space, new.space))
        for name in differing(before, after)
        if name not in (*FREE, *BY_EFFECT)
    ]
    if not changes and (data := differing(old.data, new.data)):
        # Other rows change all else, and anything changes the splits.
        causes = [N_ROWS] if N_ROWS in data else [name for name in data if name != SPLITS] or data
        changes = [f"{listed(causes, 4)} changed".replace("'", "")]
    if changes:
        raise AutoNNError(
            f"{folder} holds a run with other data or settings: {'; '.join(changes[:4])}. "
            "Restore them to continue it, or use another folder."
        )


def differing(old: Json, new: Json) -> list[str]:
    return [name for name in dict.fromkeys([*old, *new]) if old.get(name) != new.get(name)]


def recorded_request(header: Header, folder: RunFolder, table: str | None = None) -> Request:
    """The request that a journal's header describes, for `autonn resume`.

    table : where its table is now, if the user says so
    """
    header = replace(header, source=located(table) or header.source).moved_to(folder.path)
    options = vars(header.settings) | vars(header.roles)
    if header.source is None or any(map(is_object, options.values())):
        raise AutoNNError(
            f"The run in {folder} was started from Python, with a table or an option that "
            "is in no file. Repeat that call with the same run_dir to continue it."
        )
    if not Path(header.source).exists():
        raise AutoNNError(
            f"The run's table is not at {header.source!r}. If it has moved, give its path with "
            "--table FILE."
        )
    space = header.space
    if header.search_version != strategies.VERSION and str(header.settings.space) in presets():
        space = header.settings.space  # as this version defines it
    return Request(
        source=header.source,
        settings=replace(header.settings, space=space, run_dir=folder.path),
        roles=header.roles,
        notation=header.notation,
        command=header.command,
        baselines=header.baselines,
    )
