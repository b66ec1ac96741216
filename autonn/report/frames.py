"""Findings as DataFrames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from autonn.results.findings import Findings
from autonn.results.fronts import Point
from autonn.results.inputs import UNTESTED, Evidence
from autonn.results.review import Coefficients


@dataclass(frozen=True, kw_only=True)
class InputRow(Evidence):
    input: str
    selected: bool
    note: str | None


@dataclass(frozen=True)
class PointRow:
    """parameters : of one member; weights : of all
    loss       : the search's own; `score`, `low` and `high` are the honest score and its interval
    place      : among the points of the fronts
    """

    n_inputs: int
    cost: float
    inputs: list[str]
    topology: str
    parameters: int
    loss: float
    weights: int
    score: float
    low: float
    high: float
    pick: bool
    reference: bool
    place: int


def point_rows(findings: Findings, points: Sequence[Point]) -> list[PointRow]:
    def row(point: Point) -> PointRow:
        model, scored = point.model, point.assessment
        return PointRow(
            n_inputs=point.n_inputs,
            cost=model.cost,
            inputs=model.inputs,
            topology=model.topology,
            parameters=model.parameters,
            loss=float(model.loss),
            weights=model.n_weights,
            score=scored.score if scored else math.nan,
            low=scored.low if scored else math.nan,
            high=scored.high if scored else math.nan,
            pick=point is findings.fronts.pick,
            reference=point is findings.fronts.reference,
            place=findings.fronts.points.index(point),
        )

    return [row(point) for point in points]


def rows_by_inputs(findings: Findings) -> list[PointRow]:
    return point_rows(findings, findings.fronts.by_inputs(findings.objective.priced))


def rows_by_weights(findings: Findings) -> list[PointRow]:
    return point_rows(findings, findings.fronts.by_weights())


def pareto_front(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(map(vars, rows_by_inputs(findings))).drop(columns="place")


def size_front(findings: Findings) -> pd.DataFrame:
    frame = pd.DataFrame(map(vars, rows_by_weights(findings)))
    first = ["weights", "topology", "score", "low", "high"]
    return frame[[*first, *frame.columns.drop([*first, "place"])]]


def history(findings: Findings) -> pd.DataFrame:
    lines, names = findings.search.history, findings.schema.columns
    inputs = [[names[i] for i in each] for each in lines.inputs]
    return pd.DataFrame(vars(lines) | {"inputs": inputs}).astype({"loss": float})


def comparisons(findings: Findings) -> pd.DataFrame:
    found = findings.held_out.comparisons if findings.held_out else []
    return pd.DataFrame([each.by_name() for each in found])


def input_rows(findings: Findings, only_selected: bool = False) -> list[InputRow]:
    """The selected inputs by the loss added without them or their group; those tested; the rest."""
    data, selected, untested = findings.data, set(findings.model.inputs), Evidence()
    rows = [
        InputRow(
            **vars(findings.evidence.get(name, untested)),
            input=name,
            selected=name in selected,
            note="possible leak" if name in data.leaks else data.set_aside.get(name),
        )
        for name in findings.schema.columns
        if name in selected or not only_selected
    ]

    def place(row: InputRow) -> tuple[bool, bool, bool, float, float]:
        effect = row.loss_added if row.selected else row.gain_if_added
        stands_in = row.selected or bool(row.replaceable_by)
        return (
            not row.selected,
            row.verdict == UNTESTED and bool(np.isnan(effect)),
            not stands_in,
            -np.nan_to_num(np.fmax(effect, row.group_loss_added)),
            -np.nan_to_num(effect),
        )

    return sorted(rows, key=place)


def coefficients(found: Coefficients) -> pd.DataFrame:
    """Indexed by the term. Under a link there are also ratios: of the odds, or of the rate."""
    rows = [(e.target, e.term, e.own, *vars(e.unpenalised).values()) for e in found.terms]
    frame = pd.DataFrame(
        rows, columns=["target", "term", "coefficient", "unpenalised", "low", "high"]
    )
    if ratio := found.ratio:
        with np.errstate(over="ignore"):
            ratios = np.exp(frame[["coefficient", "low", "high"]].to_numpy())
        frame[[ratio, f"{ratio}_low", f"{ratio}_high"]] = ratios
    return frame.set_axis(frame["term"].tolist())


def input_report(findings: Findings) -> pd.DataFrame:
    """Indexed by the column's name, which is also the first column."""
    frame = pd.DataFrame(map(vars, input_rows(findings)))
    frame = frame[["input", "selected", *vars(Evidence()), "note"]]
    return frame.set_axis(frame["input"].tolist())
