"""The HTML report: one file that opens offline, and has no script."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autonn.assessment.evidence import UNTESTED
from autonn.model.files import replacing
from autonn.model.findings import Findings
from autonn.report import charts, drawing, frames, wording
from autonn.runs.settings import Settings


@cache
def templates() -> Environment:
    loader = PackageLoader("autonn.report", ".")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "wording": wording,
        "charts": charts,
        "drawing": drawing,
        "evidence": evidence,
        "call": call,
    }
    environment.filters["number"] = wording.number
    return environment


def write(all_findings: Sequence[Findings], path: str | os.PathLike[str]) -> None:
    page = templates().get_template("page.html.jinja").render(all_findings=all_findings)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", "replace")


def card(findings: Findings) -> str:
    """The top of the report, for a notebook."""
    return templates().get_template("card.html.jinja").render(findings=findings)


def evidence(findings: Findings) -> dict[str, Any]:
    rows = frames.input_rows(findings)
    selected = [row for row in rows if row["selected"]]
    return {
        "selected": selected,
        "tried": [row for row in rows if not row["selected"] and row["verdict"] != UNTESTED],
        "untested": [
            row["input"] for row in rows if not row["selected"] and row["verdict"] == UNTESTED
        ],
        "largest": max((abs(row["high"] or 0) for row in selected), default=0) or 1,
        "gaps": any(row["signal"] not in (None, "value") for row in selected),
    }


def call(findings: Findings) -> str:
    """The Python call that repeats a run which no command started."""
    facts, defaults = findings.facts, vars(Settings())
    options = {
        k: v
        for k, v in facts["settings"].items()
        if v != defaults[k] and k not in ("verbose", "n_jobs")
    }
    options = {k: v for k, v in facts["roles"].items() if v} | options
    if not options.get("target"):
        options = {
            "target": findings.targets[0] if len(findings.targets) == 1 else list(findings.targets)
        } | options
    words = [
        f"{name}={'...' if '$object' in repr(value) else repr(value)}"
        for name, value in options.items()
    ]
    return f"autonn.search(table, {', '.join(words)})"
