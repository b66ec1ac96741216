"""The charts of a report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.report import wording
from autonn.report.axes import Chart
from autonn.results.findings import Findings
from autonn.results.scores import Scatter
from autonn.sampling import some_rows
from autonn.tables import dates

LEADERS = 8
"""The best candidates whose inputs the survival table counts."""
MOST_COLUMNS, MOST_ROWS, MOST_DOTS = 24, 24, 400
"""What fits a figure: generations and inputs of that table, and candidates of a chart."""
FRONT_REACH = 2.5
"""Candidates are shown up to this many times the pick's cost."""


@dataclass(frozen=True)
class SurvivalRow:
    input: str
    selected: bool
    shares: list[float]


@dataclass(frozen=True)
class Survival:
    generations: list[int]
    rows: list[SurvivalRow]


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


def loss_title(findings: Findings) -> str:
    minus = "minus " * (findings.objective.sign < 0)
    return f"{minus}{wording.metric_name(findings.objective.metric)} in the search"


def comparable(findings: Findings) -> list[int]:
    """The evaluations of single input sets at the search's own fidelity."""
    history = findings.search.history
    return [
        i
        for i, loss in enumerate(history.loss)
        if math.isfinite(loss)
        and history.fidelity[i] == findings.search.fidelity
        and not history.per_fold[i]
        and history.stage[i] not in ("scout", "confirm", "trim", "tune")
    ]


def front(findings: Findings) -> Chart | None:
    points = [
        (point.cost, point.loss, point) for point in findings.front if math.isfinite(point.loss)
    ]
    if not points:
        return None
    history, rows = findings.search.history, comparable(findings)
    costs, losses, models = zip(*points, strict=True)
    widest = FRONT_REACH * max(costs) or np.inf
    tried = [
        (history.cost[i], history.loss[i])
        for i in np.array(rows, int)[some_rows(len(rows), MOST_DOTS)]
    ]
    tried = [
        (cost, loss)
        for cost, loss in tried
        if cost <= widest and (loss <= max(losses) or len(points) == 1)
    ]
    xs, ys = [cost for cost, _ in tried], [loss for _, loss in tried]
    priced = findings.objective.priced
    chart = Chart.of(
        "cost" if priced else "inputs",
        [*costs, *xs],
        loss_title(findings),
        [*losses, *ys],
        whole=not priced,
    )
    tips = [f"{model.topology}: {wording.names(model.inputs)}" for model in models]
    chart.add("dots", "faint", xs, ys).add("line", "main", costs, losses).add(
        "dots", "main", costs, losses, tips
    )
    return chart.add("ring", "pick", costs[-1:], losses[-1:], tips[-1:])


def progress(findings: Findings) -> Chart | None:
    rows = comparable(findings)
    if len(rows) < 2:
        return None
    losses = np.array([findings.search.history.loss[i] for i in rows])
    best, shown = (
        np.minimum.accumulate(losses),
        np.unique(np.linspace(0, len(rows) - 1, MOST_DOTS).astype(int)),
    )
    near = shown[losses[shown] <= max(best[0], np.quantile(losses, 0.8))]
    numbers = np.array(rows) + 1
    chart = Chart.of(
        "evaluation", numbers.tolist(), loss_title(findings), [*best, *losses[near]], whole=True
    )
    return chart.add("dots", "faint", numbers[near].tolist(), losses[near].tolist()).add(
        "line", "main", numbers[shown].tolist(), best[shown].tolist()
    )


def survival(findings: Findings) -> Survival | None:
    """After each generation, the share of the best candidates so far that use each input."""
    history, leaders, shares = findings.search.history, list[int](), {}
    for i in comparable(findings):
        leaders = sorted([*leaders, i], key=history.loss.__getitem__)[:LEADERS]
        shares[history.generation[i]] = leaders
    if len(shares) < 2:
        return None
    generations = [
        list(shares)[i]
        for i in np.unique(np.linspace(0, len(shares) - 1, MOST_COLUMNS).round().astype(int))
    ]
    used = np.array(
        [
            np.bincount(
                [place for i in shares[g] for place in history.inputs[i]],
                minlength=len(findings.schema.columns),
            )
            / len(shares[g])
            for g in generations
        ]
    ).T
    names = findings.schema.columns
    selected = np.isin(names, findings.model.inputs)
    interest = used.mean(axis=1) + selected
    rows = [i for i in np.argsort(-interest, kind="stable")[:MOST_ROWS] if interest[i]]
    return Survival(
        generations, [SurvivalRow(names[i], selected[i], used[i].tolist()) for i in rows]
    )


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
        as_dates = {"text": lambda day: dates.written(round(day)), "count": 3}
        chart = Chart.of(
            "", x, title, span, height=210, **(as_dates if curve.kind == "date" else {})
        )
        chart.add("line", "main", x, y).add("dots", "small", x, y)
        shown.append(Response(curve.input, chart, []))
    return shown
