"""The charts of a report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autonn.model.findings import Findings
from autonn.report import wording
from autonn.report.axes import Chart
from autonn.tables import dates

LEADERS, MOST_COLUMNS, MOST_ROWS = 8, 24, 24


def loss_title(findings: Findings) -> str:
    minus = "minus " * (findings.facts["search_sign"] < 0)
    return f"{minus}{wording.metric_name(findings.facts['search_metric'])} in the search"


def comparable(findings: Findings) -> list[int]:
    """The evaluations of single input sets at the search's own fidelity."""
    history = findings.history
    return [
        i
        for i, loss in enumerate(history["loss"])
        if loss is not None
        and history["fidelity"][i] == findings.facts["fidelity"]
        and not history["per_fold"][i]
        and history["stage"][i] not in ("scout", "confirm", "trim", "tune")
    ]


def front(findings: Findings) -> Chart | None:
    points = [(point.cost, point.loss, point) for point in findings.front if point.loss is not None]
    if not points:
        return None
    history, rows = findings.history, comparable(findings)
    costs, losses, models = zip(*points, strict=True)
    widest = 2.5 * max(costs) or np.inf
    tried = [(history["cost"][i], history["loss"][i]) for i in rows[:: len(rows) // 400 + 1]]
    tried = [
        (cost, loss)
        for cost, loss in tried
        if cost <= widest and (loss <= max(losses) or len(points) == 1)
    ]
    xs, ys = [cost for cost, _ in tried], [loss for _, loss in tried]
    priced = findings.facts["priced"]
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
    losses = np.array([findings.history["loss"][i] for i in rows])
    best, shown = np.minimum.accumulate(losses), np.arange(0, len(rows), len(rows) // 400 + 1)
    near = shown[losses[shown] <= max(best[0], np.quantile(losses, 0.8))]
    numbers = np.array(rows) + 1
    chart = Chart.of(
        "evaluation", numbers.tolist(), loss_title(findings), [*best, *losses[near]], whole=True
    )
    return chart.add("dots", "faint", numbers[near].tolist(), losses[near].tolist()).add(
        "line", "main", numbers[shown].tolist(), best[shown].tolist()
    )


def survival(findings: Findings) -> dict[str, Any] | None:
    """After each generation, the share of the best candidates so far that use each input."""
    history, leaders, shares = findings.history, list[int](), {}
    for i in comparable(findings):
        leaders = sorted([*leaders, i], key=history["loss"].__getitem__)[:LEADERS]
        shares[history["generation"][i]] = leaders
    if len(shares) < 2:
        return None
    generations = [
        list(shares)[i]
        for i in np.unique(np.linspace(0, len(shares) - 1, MOST_COLUMNS).round().astype(int))
    ]
    used = np.array(
        [
            np.bincount(
                [place for i in shares[g] for place in history["inputs"][i]],
                minlength=len(findings.columns),
            )
            / len(shares[g])
            for g in generations
        ]
    ).T
    interest = used.mean(axis=1) + np.isin(np.arange(len(used)), findings.positions)
    rows = [i for i in np.argsort(-interest, kind="stable")[:MOST_ROWS] if interest[i]]
    return {
        "generations": generations,
        "rows": [(findings.columns[i], i in findings.positions, used[i].tolist()) for i in rows],
    }


def diagonal(x_title: str, y_title: str, span: Sequence[float]) -> Chart:
    ends = [min(span), max(span)]
    return Chart.of(x_title, ends, y_title, ends, height=320).add("line", "guide", ends, ends)


def held_out(findings: Findings) -> list[tuple[str, Chart]]:
    """Each chart, with its caption."""
    found = findings.facts.get("held_out", {})
    if "actual" in found:
        return [
            (
                f"{name}: each dot is a held-out row. A perfect model would lie on the diagonal.",
                diagonal("actual", "predicted", actual + made).add("dots", "soft", actual, made),
            )
            for name, actual, made in zip(
                findings.targets, found["actual"], found["predicted"], strict=True
            )
        ]
    if not found or not findings.model.inputs or None in found["roc"][0] + found["roc"][1]:
        return []
    label = findings.classes[findings.facts["positive"]]
    calibration = diagonal("predicted probability", "share that it was", [0, 1])
    return [
        (
            f"ROC for {label}: the further above the diagonal, the better the ranking.",
            diagonal("false alarm rate", "hit rate", [0, 1]).add("line", "main", *found["roc"]),
        ),
        (
            f"Calibration for {label}: on the diagonal, a probability means what it says.",
            calibration.add("line", "main", *found["calibration"]).add(
                "dots", "main", *found["calibration"]
            ),
        ),
    ]


def responses(findings: Findings) -> list[dict[str, Any]]:
    """A chart for a number or a date, and bars for a category. All share one scale."""
    curves = [curve for curve in findings.facts.get("curves", []) if curve["x"]]
    span = [y for curve in curves for y in curve["y"]]
    shown = []
    for curve in curves:
        x, y = curve["x"], curve["y"]
        if curve["kind"] == "category":
            low, width = min(span), (max(span) - min(span)) or 1
            shown.append(
                curve
                | {
                    "bars": [
                        (level, value, 4 + 96 * (value - low) / width)
                        for level, value in zip(x, y, strict=True)
                    ]
                }
            )
            continue
        options = (
            {"text": lambda day: dates.written(round(day)), "count": 3}
            if curve["kind"] == "date"
            else {}
        )
        chart = Chart.of(
            "", x, "probability" if findings.classes else "prediction", span, height=210, **options
        )
        shown.append(curve | {"chart": chart.add("line", "main", x, y).add("dots", "small", x, y)})
    return shown
