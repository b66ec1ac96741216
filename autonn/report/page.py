"""The HTML report: one file that opens offline, and has no script."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined

from autonn.options import Settings, is_object
from autonn.report import (
    charts,
    course,
    drawing,
    frames,
    front_charts,
    review,
    sentences,
    weights,
    wording,
)
from autonn.results.findings import Findings
from autonn.results.inputs import UNTESTED
from autonn.storage.files import replacing


@cache
def templates() -> Environment:
    return environment_for(PackageLoader("autonn.report", "."))


def environment_for(loader: BaseLoader) -> Environment:
    """The app has its own, where a front is `choosable` and flags are `worded` as its fields."""
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "wording": wording,
        "sentences": sentences,
        "review": review,
        "charts": charts,
        "front_charts": front_charts,
        "course": course,
        "frames": frames,
        "drawing": drawing,
        "weights": weights,
        "evidence": evidence,
        "call": call,
        "choosable": False,
    }
    environment.filters |= {"number": wording.number, "worded": str}
    environment.tests["measured"] = math.isfinite
    return environment


def write(
    all_findings: Sequence[Findings], path: str | os.PathLike[str], body: str = "target"
) -> None:
    """body : the template for each target; "validation" has only what its `test` table shows"""
    page = templates().get_template("page.html.jinja").render(all_findings=all_findings, body=body)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", "replace")


def card(findings: Findings) -> str:
    """The top of the report, for a notebook."""
    return templates().get_template("card.html.jinja").render(findings=findings)


@dataclass(frozen=True)
class EvidenceTables:
    """largest : the scale of the bars; gaps : whether any input's signal is in being missing"""

    selected: list[frames.InputRow]
    tried: list[frames.InputRow]
    untested: list[str]
    largest: float
    gaps: bool


def evidence(findings: Findings) -> EvidenceTables:
    rows = frames.input_rows(findings)
    selected = [row for row in rows if row.selected]
    others = [row for row in rows if not row.selected]
    return EvidenceTables(
        selected=selected,
        tried=[row for row in others if row.verdict != UNTESTED],
        untested=[row.input for row in others if row.verdict == UNTESTED],
        largest=max((abs(r.high) for r in selected if math.isfinite(r.high)), default=0) or 1,
        gaps=any(row.signal not in (None, "value") for row in selected),
    )


def call(findings: Findings) -> str:
    """The Python call that repeats a run which no command started."""
    provenance, targets, defaults = findings.provenance, findings.schema.targets, vars(Settings())
    options = {"target": targets[0] if len(targets) == 1 else targets}
    options |= {name: value for name, value in vars(provenance.roles).items() if value}
    options |= {
        name: value
        for name, value in vars(provenance.settings).items()
        if value != defaults[name] and name not in ("verbose", "n_jobs")
    }
    words = [f"{name}={'...' if is_object(each) else repr(each)}" for name, each in options.items()]
    return f"autonn.search(table, {', '.join(words)})"
