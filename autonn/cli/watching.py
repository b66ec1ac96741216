"""The status command."""

import json
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from autonn.report import wording
from autonn.report.terminal import aligned, printable
from autonn.runs.status import Status, status_of


def status(options: Namespace) -> None:
    runs = [status_of(Path(folder).expanduser()) for folder in options.runs]
    if options.json:
        print("\n".join(json.dumps(each) for run in runs for each in run.summaries()))
        return
    shown = [(run, each) for run in runs for each in run.summaries()]
    columns = [described(each) | settings_of(run) for run, each in shown]
    always = described(shown[0][1])
    rows = [
        [name, *(column[name] for column in columns)]
        for name in columns[0]
        if name in always or len({column[name] for column in columns}) > 1
    ]
    lines = aligned(rows, "")
    if len(shown) > 1:
        first, *others = (each["selected_inputs"] for _, each in shown)
        common = [name for name in first if all(name in other for other in others)]
        lines += ["", f"Inputs in common: {', '.join(common) or 'none'}"]
    lines += [
        f"Continue with: autonn resume {shlex.quote(str(run.folder))}"
        for run in runs
        if run.state == "stopped"
    ]
    print(printable("\n".join(lines)))


def described(summary: dict[str, Any]) -> dict[str, str]:
    generation = f", generation {summary['generation']}" if summary.get("generation") else ""
    stopped = f" ({summary['stopped_by']})" if summary["stopped_by"] else ""
    score = (
        f"none; search loss so far {wording.number(summary.get('search_loss'))}"
        if "search_loss" in summary
        else "none"
    )
    return {
        "run": summary["run"],
        "target": str(summary["target"]),
        "state": summary["state"] + stopped,
        "stage": summary["stage"] + generation,
        "evaluations": f"{summary['evaluations']:,}",
        "inputs": wording.names(summary["selected_inputs"], 6) or "none",
        "topology": summary["topology"] or "not chosen yet",
        "score": wording.scored(summary["assessment"]) if summary["assessment"] else score,
    }


def settings_of(run: Status) -> dict[str, str]:
    header = run.header
    stated = header["settings"] | header["roles"]
    stated |= {"seed": stated["random_state"], "jobs": stated["n_jobs"]}
    space = {f"space.{name}": str(value) for name, value in header["space"].items()}
    return (
        {"file": str(header["source"])}
        | space
        | {
            f"--{name.replace('_', '-')}": str(value)
            for name, value in stated.items()
            if name not in ("target", "verbose", "random_state", "n_jobs", "space")
        }
    )
