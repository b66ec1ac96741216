"""Findings as DataFrames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from autonn.results.findings import Findings
from autonn.results.inputs import UNTESTED, Evidence


@dataclass(frozen=True, kw_only=True)
class InputRow(Evidence):
    input: str
    selected: bool
    note: str | None


def front(findings: Findings) -> pd.DataFrame:
    rows = [
        (len(point.inputs), point.cost, point.inputs, point.topology, point.parameters, point.loss)
        for point in findings.front
    ]
    names = ["n_inputs", "cost", "inputs", "topology", "parameters", "loss"]
    return pd.DataFrame(rows, columns=names).astype({"loss": float})


def history(findings: Findings) -> pd.DataFrame:
    lines, names = findings.search.history, findings.schema.columns
    inputs = [[names[i] for i in each] for each in lines.inputs]
    return pd.DataFrame(vars(lines) | {"inputs": inputs}).astype({"loss": float})


def comparisons(findings: Findings) -> pd.DataFrame:
    found = findings.held_out.comparisons if findings.held_out else []
    return pd.DataFrame([each.by_name() for each in found])


def input_rows(findings: Findings) -> list[InputRow]:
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
    ]

    def place(row: InputRow) -> tuple[bool, bool, bool, float, float]:
        effect = row.loss_added if row.selected else row.gain_if_added
        stands_in = row.selected or bool(row.replaceable_by)
        return (
            not row.selected,
            row.verdict == UNTESTED,
            not stands_in,
            -np.nan_to_num(np.fmax(effect, row.group_loss_added)),
            -np.nan_to_num(effect),
        )

    return sorted(rows, key=place)


def input_report(findings: Findings) -> pd.DataFrame:
    """Indexed by the column's name, which is also the first column."""
    frame = pd.DataFrame(map(vars, input_rows(findings)))
    frame = frame[["input", "selected", *vars(Evidence()), "note"]]
    return frame.set_axis(frame["input"].tolist())
