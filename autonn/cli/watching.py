"""The status command."""

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from autonn.cli import command_line
from autonn.errors import printable
from autonn.report import wording
from autonn.report.terminal import aligned
from autonn.run.status import Status, TargetStatus, status_of
from autonn.storage.records import Json
from autonn.storage.run_folder import RunFolder


def status(options: Namespace) -> None:
    runs = [status_of(RunFolder(Path(folder).expanduser())) for folder in options.runs]
    shown = [(run, target) for run in runs for target in run.targets()]
    if options.json:
        print("\n".join(json.dumps(by_name(run, target)) for run, target in shown))
        return
    lines = aligned(side_by_side(shown), "")
    if len(shown) > 1:
        lines += ["", in_common(shown)]
    lines += [
        f"Continue with: {command_line(['autonn', 'resume', str(run.folder.path)])}"
        for run in runs
        if run.state == "stopped"
    ]
    print(printable("\n".join(lines)))


def side_by_side(shown: Sequence[tuple[Status, TargetStatus]]) -> list[list[str]]:
    """A column for each, with a row for each result and for each setting in which they differ."""
    columns = [described(run, target) | settings_of(run) for run, target in shown]
    always = described(*shown[0])
    return [
        [name, *(column.get(name, "") for column in columns)]
        for name in columns[0]
        if name in always or len({column.get(name) for column in columns}) > 1
    ]


def in_common(shown: Sequence[tuple[Status, TargetStatus]]) -> str:
    first, *others = (target.summary.selected_inputs for _, target in shown)
    common = [name for name in first if all(name in other for other in others)]
    return f"Inputs in common: {', '.join(common) or 'none'}"


def by_name(run: Status, target: TargetStatus) -> Json:
    line = target.summary.by_name() | {"run": str(run.folder.path), "state": run.state}
    if (now := target.progress) is None:
        return line | {"stage": "done"}
    return line | {"stage": now.stage, "generation": now.generation, "search_loss": now.loss}


def described(run: Status, target: TargetStatus) -> dict[str, str]:
    summary, now = target.summary, target.progress
    stage, score = "done", wording.scored(summary.assessment) if summary.assessment else "none"
    if now:
        stage = now.stage + f", generation {now.generation}" * bool(now.generation)
        score = f"none; search loss so far {wording.number(now.loss)}"
    return {
        "run": str(run.folder.path),
        "target": str(summary.target),
        "state": run.state + f" ({summary.stopped_by})" * bool(summary.stopped_by),
        "stage": stage,
        "evaluations": f"{summary.evaluations:,}",
        "inputs": wording.names(summary.selected_inputs, 6) or "none",
        "topology": summary.topology or "not chosen yet",
        "weights": f"{summary.n_weights:,}" if summary.n_weights else "",
        "score": score,
    }


def settings_of(run: Status) -> dict[str, str]:
    header = run.header
    stated = vars(header.settings) | vars(header.roles)
    stated |= {"seed": header.settings.random_state, "jobs": header.settings.n_jobs}
    flags = {
        f"--{name.replace('_', '-')}": in_words(value)
        for name, value in stated.items()
        if name not in ("target", "verbose", "random_state", "n_jobs", "space")
    }
    space = {f"space.{name}": str(value) for name, value in header.space.items()}
    return {"file": str(header.source)} | space | flags


def in_words(setting: object) -> str:
    if isinstance(setting, list):
        return wording.names(list(map(str, setting)))
    return "" if setting is None else str(setting)
