"""The course of a search: how its candidates improved, and which inputs they kept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.report import wording
from autonn.report.axes import Chart
from autonn.results.findings import Findings
from autonn.results.fronts import EVERY_COUNT
from autonn.sampling import some_rows

MOST_COLUMNS, MOST_ROWS, MOST_DOTS = 24, 24, 400
"""What fits a figure: generations and inputs of the survival table, and candidates of a chart."""
NEAREST = 0.05
"""In percent. A logarithmic axis has to end somewhere, so smaller distances are drawn at this."""
OTHER_STAGES = ("scout", "confirm", "trim", "tune")
"""Their losses are not those of the search's own candidates."""


@dataclass(frozen=True)
class SurvivalRow:
    input: str
    selected: bool
    shares: list[float]


@dataclass(frozen=True)
class Survival:
    generations: list[int]
    rows: list[SurvivalRow]


def students(findings: Findings) -> list[int]:
    history = findings.search.history
    return [i for i, d in enumerate(history.distance) if math.isfinite(d) and history.n_inputs[i]]


def comparable(findings: Findings) -> list[int]:
    """The students, or without any the evaluations of single input sets at one fidelity."""
    history = findings.search.history
    return students(findings) or [
        i
        for i, loss in enumerate(history.loss)
        if math.isfinite(loss)
        and history.fidelity[i] == findings.search.fidelity
        and not history.per_fold[i]
        and history.stage[i] not in OTHER_STAGES
    ]


def evolution(findings: Findings) -> Chart | None:
    """Some of all students, with the front of the first population and that of the last."""
    history, rows = findings.search.history, np.array(students(findings), int)
    if len(rows) < 2:
        return None
    weights = np.array(history.parameters)[rows]
    percents = np.maximum(100 * np.array(history.distance)[rows], NEAREST)
    title = "distance from the reference, %"
    chart = Chart.of("weights", weights.tolist(), title, percents.tolist(), log=True, log_y=True)
    some = some_rows(len(rows), MOST_DOTS)
    chart.add("dots", "faint", weights[some].tolist(), percents[some].tolist())
    first = np.array(history.generation)[rows] == 0
    for style, among in (("guide", first), ("main", np.ones(len(rows), bool))):
        order = np.flatnonzero(among)[np.lexsort((percents[among], weights[among]))]
        steps = order[np.diff(np.minimum.accumulate(percents[order]), prepend=np.inf) < 0]
        chart.add("line", style, weights[steps].tolist(), percents[steps].tolist())
    return chart


def progress(findings: Findings) -> Chart | None:
    """For a search that judged its candidates by the real targets."""
    rows = comparable(findings)
    if len(rows) < 2 or students(findings):
        return None
    losses, numbers = np.array([findings.search.history.loss[i] for i in rows]), np.array(rows) + 1
    best = np.minimum.accumulate(losses)
    shown = np.unique(np.linspace(0, len(rows) - 1, MOST_DOTS).astype(int))
    near = shown[losses[shown] <= max(best[0], np.quantile(losses, 0.8))]
    title = wording.loss_title(findings)
    chart = Chart.of("evaluation", numbers.tolist(), title, [*best, *losses[near]], whole=True)
    chart.add("dots", "faint", numbers[near].tolist(), losses[near].tolist())
    return chart.add("line", "main", numbers[shown].tolist(), best[shown].tolist())


def leaders_by_generation(findings: Findings) -> dict[int, Sequence[int]]:
    """After each, the best candidate so far at each small count of inputs."""
    history, best, found = findings.search.history, dict[int, int](), dict[int, Sequence[int]]()
    for i in comparable(findings):
        count = min(history.n_inputs[i], EVERY_COUNT + 1)
        best[count] = min(best.get(count, i), i, key=history.loss.__getitem__)
        found[history.generation[i]] = list(best.values())
    return found


def survival(findings: Findings) -> Survival | None:
    """After each generation, the share of those leaders that use each input."""
    inputs, names = findings.search.history.inputs, findings.schema.columns
    if len(leaders := leaders_by_generation(findings)) < 2:
        return None
    places = np.unique(np.linspace(0, len(leaders) - 1, MOST_COLUMNS).round().astype(int))
    generations = [list(leaders)[i] for i in places]
    used = np.column_stack(
        [
            np.bincount([place for i in leaders[g] for place in inputs[i]], minlength=len(names))
            / len(leaders[g])
            for g in generations
        ]
    )
    selected = np.isin(names, findings.model.inputs)
    interest = used.mean(axis=1) + selected
    rows = [i for i in np.argsort(-interest, kind="stable")[:MOST_ROWS] if interest[i]]
    return Survival(
        generations, [SurvivalRow(names[i], selected[i], used[i].tolist()) for i in rows]
    )
