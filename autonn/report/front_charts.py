"""The charts of the two fronts."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from autonn.report import frames, wording
from autonn.report.axes import Chart
from autonn.report.frames import PointRow
from autonn.results.findings import Findings
from autonn.results.progress import Leader, front_by

WIDE_SPAN = 40
"""Inputs from which their axis is logarithmic."""


def by_inputs(findings: Findings) -> Chart | None:
    rows, priced = frames.rows_by_inputs(findings), findings.objective.priced
    if log := not priced and rows[-1].n_inputs > WIDE_SPAN:
        rows = [row for row in rows if row.n_inputs]
    costs, title = [row.cost for row in rows], "cost" if priced else "inputs"
    return chart_of(findings, rows, costs, title, whole=not priced, log=log)


def by_weights(findings: Findings) -> Chart | None:
    rows = frames.rows_by_weights(findings)
    return chart_of(findings, rows, [row.weights for row in rows], "weights", log=True)


def so_far(leaders: Sequence[Leader], size: Literal["n_inputs", "weights"]) -> Chart | None:
    """Of a search that is still going on."""
    if not (front := front_by(leaders, size)):
        return None
    xs, ys = [getattr(each, size) for each in front], [each.loss for each in front]
    log = size == "weights" or xs[-1] > WIDE_SPAN
    chart = Chart.of(size.removeprefix("n_"), xs, "loss in the search", ys, whole=True, log=log)
    return chart.add("line", "main", xs, ys).add("dots", "main", xs, ys)


def is_scored(rows: Sequence[PointRow]) -> bool:
    return all(math.isfinite(row.score) for row in rows)


def chart_of(
    findings: Findings, rows: Sequence[PointRow], xs: Sequence[float], title: str, **x_options: Any
) -> Chart | None:
    """Of the honest scores with their intervals, or without those of the search's own losses."""
    assessment, ys = findings.assessment, [row.loss for row in rows]
    y_title, spans = wording.loss_title(findings), []
    if assessment and is_scored(rows):
        y_title, ys = wording.metric_name(assessment.metric), [row.score for row in rows]
        spans = [(x, r.low, r.high) for x, r in zip(xs, rows, strict=True) if math.isfinite(r.high)]
    if len(rows) < 2 or not all(map(math.isfinite, ys)):
        return None
    ends = [end for _, *both in spans for end in both]
    chart = Chart.of(title, xs, y_title, [*ys, *ends], **x_options)
    for x, *both in spans:
        chart.add("line", "span", [x, x], both)
    tips = [f"{row.topology}, {wording.counted(row.weights, 'weight')}" for row in rows]
    chart.add("line", "main", xs, ys).add("dots", "main", xs, ys, tips, [r.place for r in rows])
    for i in (i for i, row in enumerate(rows) if row.pick):
        chart.add("ring", "pick", [xs[i]], [ys[i]], [tips[i]])
    return chart
