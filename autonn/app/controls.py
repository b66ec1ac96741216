"""A control for each input of a model, and the case that they hold between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from autonn.answers.rows import Answers
from autonn.answers.settings import DIGITS, cells_of
from autonn.app.fields import Mistake
from autonn.errors import AutoNNError
from autonn.model.domain import Input
from autonn.report import sentences
from autonn.report.axes import round_ticks
from autonn.results.findings import Findings
from autonn.sampling import Array
from autonn.tables import times
from autonn.tables.columns import Column
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number
from autonn.tables.label_order import in_order
from autonn.tables.reading.table import Table
from autonn.tables.showing import shown

STOPS, BARS = 60, 8
"""The most of a slider and its curve, and the labels whose predictions are shown."""

EXPOSURE = "exposure"


@dataclass(frozen=True)
class Control:
    """place : among the model's inputs; is_whole : whether it had only whole numbers"""

    place: int
    known: Input
    is_whole: bool

    @property
    def field(self) -> str:
        return f"input-{self.place}"

    @property
    def unit(self) -> str:
        return "seconds" if self.known.style in (times.DURATION, times.MINUTES) else ""

    @cached_property
    def grid(self) -> Array:
        """Round values across the training range, or the places of the commonest labels."""
        if isinstance(known := self.known, Category):
            places = {known.levels[i]: i for i in known.commonest_first[:BARS]}
            return np.array([places[label] for label in in_order(list(places))], int)
        low, high = known.low, known.high
        between = round_ticks(low, high, STOPS, self.is_whole) if low < high else []
        return np.unique(np.array([low, *between, high]))

    @property
    def cells(self) -> list[str]:
        """What can be chosen: the stops of a slider, or all labels."""
        if isinstance(self.known, Category):
            return in_order(self.known.levels)
        return [self.text(value) for value in self.grid]

    @property
    def usual(self) -> str:
        if isinstance(known := self.known, Category):
            return next((known.levels[i] for i in known.commonest_first), "")
        first = int(np.floor(np.log10(known.high - known.low or 1)))
        return self.text(round(known.fill, 0 if self.is_whole else DIGITS - 1 - first))

    def text(self, value: float) -> str:
        column = Column("", self.known.kind, np.zeros(0), style=self.known.style)
        return shown(column, value, 12).removesuffix(" s")

    def text_in(self, column: Column, row: int) -> str:
        value = column.values[row]
        if column.missing[row]:
            return ""
        return self.text(value) if isinstance(self.known, Number) else column.levels[value]

    def stop_near(self, value: float) -> int:
        return int(np.abs(self.grid - value).argmin())


def controls_of(findings: Findings) -> list[Control]:
    """The most important first."""
    inputs, domain = findings.model.encoder.inputs, findings.fronts.pick.domain
    made = {
        known.name: Control(i, known, domain.whole[i] if domain else False)
        for i, known in enumerate(inputs)
    }
    return [made[name] for name in sentences.ranked(findings)]


def entered(findings: Findings, controls: list[Control], form: Mapping[str, str]) -> dict[str, str]:
    """The text for each column that the model needs."""
    cells = {c.known.name: form.get(c.field, c.usual) for c in controls}
    exposure = findings.schema.exposure
    return cells | ({exposure: form.get(EXPOSURE, "1")} if exposure else {})


def case_of(findings: Findings, controls: list[Control], cells: dict[str, str]) -> Answers:
    """It is read as a file of several columns is, so the model's decimal mark is not assumed."""
    row = {each.name: "" for each in findings.model.helpers} | cells
    table = Table(pd.DataFrame([row], dtype=object), separator=";", from_file=True)
    try:
        return Answers.to(findings, table)
    except AutoNNError as error:
        for each in controls:
            check(each, cells[each.known.name])
        raise Mistake(EXPOSURE, "The exposure has to be a number that is not negative.") from error


def check(control: Control, text: str) -> None:
    try:
        cells_of(control.known, [text])
    except AutoNNError as error:
        cause = error.question.cause if error.question else f"{text!r} cannot be read."
        raise Mistake(control.field, f"{cause} Write it like {control.usual}.") from None
