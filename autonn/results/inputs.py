"""What is known of each input."""

import math
from dataclasses import dataclass
from typing import Any, Literal

UNTESTED, NEEDED, UNUSED = "not tested", "needed", "no evidence of use"
Signal = Literal["value", "being missing", "both"]


@dataclass(frozen=True)
class Evidence:
    """A row of `input_report_`, which `docs/report.md` explains. NaN stands for not measured."""

    verdict: str = UNTESTED
    loss_added: float = math.nan
    low: float = math.nan
    high: float = math.nan
    permutation: float = math.nan
    chosen: float = math.nan
    gain_if_added: float = math.nan
    signal: Signal | None = None
    replaceable_by: str | None = None
    group: str | None = None
    group_loss_added: float = math.nan


@dataclass(frozen=True)
class ResponseCurve:
    """The mean prediction `y` at each value or level `x` of one input."""

    input: str
    kind: str
    x: list[Any]
    y: list[float]
