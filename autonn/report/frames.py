"""Findings as DataFrames."""

from typing import Any

import pandas as pd

from autonn.assessment.evidence import UNTESTED
from autonn.model.findings import Findings

FIGURES = ("loss_added", "low", "high", "permutation", "chosen", "gain_if_added")


def front(findings: Findings) -> pd.DataFrame:
    rows = [
        (len(point.inputs), point.cost, point.inputs, point.topology, point.parameters, point.loss)
        for point in findings.front
    ]
    names = ["n_inputs", "cost", "inputs", "topology", "parameters", "loss"]
    return pd.DataFrame(rows, columns=names).astype({"loss": float})


def history(findings: Findings) -> pd.DataFrame:
    inputs = [[findings.columns[i] for i in each] for each in findings.history["inputs"]]
    frame = pd.DataFrame(findings.history | {"inputs": inputs})
    return frame.assign(loss=frame["loss"].astype(float).fillna(float("inf")))


def input_rows(findings: Findings) -> list[dict[str, Any]]:
    """The selected inputs by their worth, then the tested columns, then all others."""
    facts, selected = findings.facts, set(findings.model.inputs)
    blank = {"verdict": UNTESTED} | dict.fromkeys((*FIGURES, "signal", "replaceable_by"))
    rows = [
        {"input": name, "selected": name in selected}
        | blank
        | facts.get("evidence", {}).get(name, {})
        | {"note": "possible leak" if name in facts["leaks"] else facts["asides"].get(name)}
        for name in findings.columns
    ]

    def place(row: dict[str, Any]) -> tuple[Any, ...]:
        worth = row["loss_added"] or row["gain_if_added"] or 0
        return (
            not row["selected"],
            row["verdict"] == UNTESTED,
            not row["replaceable_by"] and not row["selected"],
            -worth,
        )

    return sorted(rows, key=place)


def input_report(findings: Findings) -> pd.DataFrame:
    """Indexed by the column's name, which is also the first column."""
    frame = pd.DataFrame(input_rows(findings)).astype(dict.fromkeys(FIGURES, float))
    return frame.set_axis(frame["input"].tolist())
