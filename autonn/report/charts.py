"""The charts of a finished model: its held-out predictions, and how each input acts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autonn.report.axes import Chart
from autonn.results.findings import Findings
from autonn.results.scores import Scatter
from autonn.tables import dates


@dataclass(frozen=True)
class Bar:
    level: str
    value: float
    percent: float


@dataclass(frozen=True)
class Response:
    """A chart for a number or a date, or else bars for a category."""

    input: str
    chart: Chart | None
    bars: list[Bar]


def diagonal(x_title: str, y_title: str, span: Sequence[float]) -> Chart:
    ends = [min(span), max(span)]
    return Chart.of(x_title, ends, y_title, ends, height=320).add("line", "guide", ends, ends)


def held_out(findings: Findings) -> list[tuple[str, Chart]]:
    """Each chart, with its caption."""
    assert findings.held_out
    plot, positive = findings.held_out.plot, findings.objective.positive
    if isinstance(plot, Scatter):
        outputs = zip(findings.schema.targets, plot.actual, plot.predicted, strict=True)
        return [
            (
                f"{name}: each dot is a held-out row. A perfect model would lie on the diagonal.",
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
    calibration = diagonal("predicted probability", "share that it was", [0, 1])
    return [
        (
            f"ROC for {label}: the further above the diagonal, the better the ranking.",
            diagonal("false alarm rate", "hit rate", [0, 1]).add("line", "main", *rates),
        ),
        (
            f"Calibration for {label}: on the diagonal, a probability means what it says.",
            calibration.add("line", "main", *shares).add("dots", "main", *shares),
        ),
    ]


def responses(findings: Findings) -> list[Response]:
    """All share one scale."""
    curves = [curve for curve in findings.curves if curve.x]
    span = [y for curve in curves for y in curve.y]
    title, shown = "probability" if findings.schema.classes else "prediction", []
    for curve in curves:
        x, y = curve.x, curve.y
        if curve.kind == "category":
            low, width = min(span), (max(span) - min(span)) or 1
            pairs = zip(x, y, strict=True)
            bars = [Bar(level, value, 4 + 96 * (value - low) / width) for level, value in pairs]
            shown.append(Response(curve.input, None, bars))
            continue
        as_dates: dict[str, Any] = {"text": lambda day: dates.written(round(day)), "count": 3}
        chart = Chart.of(
            "", x, title, span, height=210, **(as_dates if curve.kind == "date" else {})
        )
        chart.add("line", "main", x, y).add("dots", "small", x, y)
        shown.append(Response(curve.input, chart, []))
    return shown
