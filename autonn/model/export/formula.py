"""The model as text that a person can read, and work out with a calculator."""

import math
from typing import ClassVar

import numpy as np

from autonn.model.export import operations as op
from autonn.model.export.scalars import Function, Step, Sum
from autonn.model.export.writing import ARITHMETIC, Writer
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array
from autonn.tables import percentages, times
from autonn.tables.encoding.number import Number

DIGITS, ALL_DIGITS = 6, 17
"""Of a number in a term of ordinary size. A larger term gets one more for each power of ten."""
LINE_WIDTH = 100
UNITS = {percentages.STYLE: " in percent", **dict.fromkeys(times.STYLES, " in seconds")}
WITHIN_ONE = ("gap", "above", "tanh", "sin", "logistic")


def quoted(name: str) -> str:
    """So that no column can be taken for a function, a step or an expression."""
    is_plain = name.isidentifier() and name not in Formula.FUNCTIONS and name not in ("min", "max")
    return name if is_plain else "`" + repr(name)[1:-1].replace("`", "``") + "`"


class Formula(Writer):
    FUNCTIONS: ClassVar[dict[Function, str]] = ARITHMETIC | {
        "minimum": "min({0}, {1})",
        "maximum": "max({0}, {1})",
        "above": "({0} > {1})",
        "sqrt": "sqrt({0})",
        "exp": "exp({0})",
        "log": "log({0})",
        "tanh": "tanh({0})",
        "sin": "sin({0})",
        "floor": "floor({0})",
        "logistic": "logistic({0})",
    }

    def __init__(self, program: op.Program, schema: Schema, model: Predictor) -> None:
        super().__init__(program, schema, model)
        self.inner = {step: i for i, step in enumerate((s for s in self.named if not s.read), 1)}
        self.sizes: dict[Step, float] = {}
        self.unit, self.letter = 1.0, "h"
        while any(name.rstrip("0123456789") == self.letter for name in program.inputs):
            self.letter += "h"

    def name(self, step: Step) -> str:
        if not step.read:
            return f"{self.letter}{self.inner[step]}"
        column = quoted(self.program.inputs[step.read.input])
        return f"missing({column})" if step.function == "gap" else column

    def reading(self, step: Step, position: int) -> str:
        known = self.known(position)
        if not isinstance(known, Number) or step.fill is None:
            return f"{self.name(step)} is the exposure."
        unit = (
            " in days since 1970-01-01"
            if self.is_date(position)
            else UNITS.get(known.style or "", "")
        )
        low, high, fill = (f"{x:.{self.digits(x)}g}" for x in (known.low, known.high, step.fill))
        assert isinstance(step.read, op.Read)
        codes = (" to ".join(dict.fromkeys(map(self.number, ends))) for ends in step.read.missing)
        gap = " or ".join(["missing", *codes])
        return f"{self.name(step)}{unit}: from {low} to {high} in training, and {fill} if {gap}."

    def amount(self, place: Step, amounts: Array) -> str:
        assert place.read
        other, *own = map(self.number, amounts)
        pairs = zip(self.labels[place.read.input], own, strict=True)
        cases = [f"{label!r}: {amount}" for label, amount in pairs if amount != other]
        return f"by({self.name(place)}, {{{', '.join(cases)}}}, {other})"

    def size(self, step: Step) -> float:
        """About how large it gets, on rows like those of training."""
        if step not in self.sizes:
            known = self.known(step.read.input) if step.read else None
            size = max(map(self.size_of_sum, step.operands), default=1.0)
            if isinstance(known, Number):
                size = max(abs(known.low), abs(known.high))
            self.sizes[step] = 1.0 if step.function in WITHIN_ONE else size
        return self.sizes[step]

    def size_of_sum(self, value: Sum) -> float:
        sizes = (np.abs(factor).max() * self.size(step) for step, factor in value.terms.items())
        return abs(value.constant) + sum(sizes)

    def digits(self, size: float) -> int:
        return min(ALL_DIGITS, DIGITS + math.ceil(math.log10(max(abs(size) / self.unit, 1.0))))

    def number(self, value: float, step: Step | None = None) -> str:
        return f"{value:.{self.digits(value * (self.size(step) if step else 1.0))}g}"

    def definition(self, step: Step) -> str:
        outer, self.unit = self.unit, self.unit if step.function == "maximum" else 1.0
        text, self.unit = super().definition(step), outer
        return text

    def lines(self) -> list[str]:
        lines = [f"{self.name(step)} = {self.definition(step)}" for step in self.inner]
        classes = [f"P({label!r})" for label in self.schema.classes]
        if not classes and len(ends := self.schema.target_range) == 2:
            self.unit = max(ends[1] - ends[0], 1.0)
        names = classes or list(map(quoted, self.schema.targets))
        lines += [f"{name} = {self.sum(r)}" for name, r in zip(names, self.results, strict=True)]
        self.unit = 1.0
        return lines

    def notes(self, text: str) -> list[str]:
        notes = [self.definition(step) for step in self.named if step.function == "value"]
        meanings = {
            "missing(": "missing(x) is 1 where x is missing, and else 0.",
            "by(": "by(x, {label: amount}, other) is the amount for x's label; '' is a gap.",
            "logistic(": "logistic(x) is 1 / (1 + exp(-x)), so x is the log odds.",
            "log(": "log is the natural logarithm.",
        }
        notes += [meaning for mark, meaning in meanings.items() if mark in text]
        if self.schema.classes:
            pairs = zip(self.schema.classes, self.program.factors, strict=True)
            weighed = (f"{f:.{DIGITS}g} * " * bool(f != 1) + f"P({c!r})" for c, f in pairs)
            notes.append(f"The class named is that of the largest of {', '.join(weighed)}.")
        return notes

    def terms(self, value: Sum) -> list[str]:
        """A long sum has a line for each term."""
        parts = super().terms(value)
        is_long = len(parts) > 2 and sum(map(len, parts)) > LINE_WIDTH
        return ["\n    ".join(parts)] if is_long else parts


def formula(program: op.Program, schema: Schema, model: Predictor) -> str:
    writer = Formula(program, schema, model)
    text = "\n".join(writer.lines())
    return "\n".join([text, "", *writer.notes(text)]).rstrip()
