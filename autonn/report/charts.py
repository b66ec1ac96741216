"""The charts of a finished model: its held-out predictions, and how each input acts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autonn.answers.thresholds import at_each_threshold
from autonn.answers.tracing import Trace
from autonn.report.axes import Chart
from autonn.report.wording import number
from autonn.results.findings import Findings
from autonn.results.inputs import ResponseCurve
from autonn.results.scores import ClassCurves, Scatter
from autonn.results.thresholds import THRESHOLDS, Tallies
from autonn.tables import dates

ROUND_THRESHOLDS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
RARELY_FLAGGED, HIGHEST_THRESHOLD = 0.002, 0.9
"""Past either, a threshold's figures rest on a handful of rows."""


@dataclass(frozen=True)
class Bar:
    level: str
    value: float
    percent: float
    is_current: bool = False


@dataclass(frozen=True)
class Response:
    """A chart for a number or a date, or else bars for a category."""

    input: str
    chart: Chart | None
    bars: list[Bar]


def diagonal(x_title: str, y_title: str, span: Sequence[float]) -> Chart:
    ends = [min(span), max(span)]
    return Chart.of(x_title, ends, y_title, ends, height=320).add("line", "guide", ends, ends)


def of_predictions(
    findings: Findings, plot: Scatter | ClassCurves | None
) -> list[tuple[str, Chart]]:
    """Each chart, with its caption."""
    positive = findings.objective.positive
    if plot is None:
        return []
    if isinstance(plot, Scatter):
        outputs = zip(findings.schema.targets, plot.actual, plot.predicted, strict=True)
        return [
            (
                f"{name}: each dot is a row. A perfect model would lie on the diagonal.",
                diagonal("actual", "predicted", actual + made).add("dots", "soft", actual, made),
            )
            for name, actual, made in outputs
        ]
    rates = plot.false_positive_rates, plot.true_positive_rates
    if positive is None or not findings.model.inputs or np.isnan(rates).any():
        return []
    label, shares = (
        findings.schema.classes[positive],
        (plot.mean_probabilities, plot.observed_shares),
    )
    calibration = diagonal("predicted probability", "observed share", [0, *shares[0], *shares[1]])
    return [
        (
            f"ROC for {label}: the further above the diagonal, the better the ranking.",
            diagonal("1 - specificity", "sensitivity", [0, 1]).add("line", "main", *rates),
        ),
        (
            f"Calibration for {label}: on the diagonal, a probability means what it says.",
            calibration.add("line", "main", *shares).add("dots", "main", *shares),
        ),
    ]


def decision_curve(tallies: Tallies) -> Chart | None:
    """Net benefit (Vickers and Elkin 2006), as far as the model flags any row."""
    table, prevalence = at_each_threshold(tallies), tallies.positives.total
    table = table[(table.flagged > RARELY_FLAGGED) & (table.threshold <= HIGHEST_THRESHOLD)]
    if len(table) < 2:
        return None
    x, floor = table.threshold.to_numpy(), -prevalence / 10
    of_all = prevalence - (1 - prevalence) * x / (1 - x)
    chart = Chart.of("threshold", [0, x[-1]], "net benefit", [floor, prevalence], height=320)
    chart.add("line", "guide", [0, x[-1]], [0, 0])
    chart.add("line", "guide", x[of_all >= floor].tolist(), of_all[of_all >= floor].tolist())
    return chart.add("line", "main", x.tolist(), table.net_benefit.clip(floor).tolist())


def some_thresholds(tallies: Tallies) -> list[Any]:
    """Rows of the table of thresholds: round ones at which some rows are flagged, and not all."""
    table = at_each_threshold(tallies)[np.isin(THRESHOLDS, ROUND_THRESHOLDS)]
    return list(table[table.flagged.between(RARELY_FLAGGED, 0.95)].itertuples())


def responses(findings: Findings, order: Sequence[str]) -> list[Response]:
    """All share one scale."""
    curves = sorted((c for c in findings.curves if c.x), key=lambda c: order.index(c.input))
    span = [y for curve in curves for y in curve.y]
    return [response(findings, curve, span) for curve in curves]


def profiles(findings: Findings, traces: Sequence[Trace]) -> list[Response]:
    """Of one case, which is marked. The dashed lines are its interval."""
    lines = [line for each in traces for line in (each.curve.y, *each.ends)]
    span = [end(line) for line in lines if len(line) for end in (min, max)]
    shown = [response(findings, each.curve, span, each.x) for each in traces]
    for trace, chart in zip(traces, (each.chart for each in shown), strict=True):
        if chart is None:
            continue
        for end in trace.ends:
            chart.add("line", "guide", trace.curve.x, end)
        if trace.x is not None:
            chart.add("ring", "pick", [trace.x], [trace.y], ["this case"])
    return shown


def response(
    findings: Findings, curve: ResponseCurve, span: Sequence[float], current: Any = None
) -> Response:
    """A number with two values has no points between them to draw."""
    x, y = curve.x, curve.y
    if curve.kind == "category" or (curve.kind == "number" and len(x) <= 2):
        low, width = min(span), (max(span) - min(span)) or 1
        bars = [
            Bar(
                level=each if isinstance(each, str) else number(each),
                value=value,
                percent=4 + 96 * (value - low) / width,
                is_current=each == current,
            )
            for each, value in zip(x, y, strict=True)
        ]
        return Response(curve.input, None, bars)
    as_dates: dict[str, Any] = {"text": lambda day: dates.written(round(day)), "count": 3}
    title = "probability" if findings.schema.classes else "prediction"
    chart = Chart.of("", x, title, span, height=210, **(as_dates if curve.kind == "date" else {}))
    chart.add("line", "main", x, y)
    return Response(
        curve.input, chart if current is not None else chart.add("dots", "small", x, y), []
    )
