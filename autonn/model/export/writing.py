"""What the formula, Python, SQL and the workbook share: which steps get a name, and their text."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Any, ClassVar

import numpy as np

from autonn.errors import AutoNNError
from autonn.model.export import operations as op
from autonn.model.export.scalars import Function, Scalars, Step, Sum
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number
from autonn.tables.text import folded

MOST_WEIGHTS = 200_000
"""Beyond this, a text with a term for each weight takes minutes to write and is of no use."""
ARITHMETIC: dict[Function, str] = {"same": "{0}", "multiply": "{0} * {1}", "divide": "{0} / {1}"}


class TooLarge(AutoNNError):
    """The format cannot hold this model."""


class Writer(ABC):
    """named : the steps that are written on their own, each after those that it needs"""

    FUNCTIONS: ClassVar[dict[Function, str]]
    """One that writes an operand twice gets a name there, in place of a whole expression."""

    def __init__(self, program: op.Program, schema: Schema, model: Predictor) -> None:
        if model.n_weights > MOST_WEIGHTS:
            raise TooLarge(f"it has more than {MOST_WEIGHTS:,} weights")
        self.program, self.schema, self.model = program, schema, model
        scalars = Scalars(program)
        self.results, self.labels = scalars.results, scalars.labels
        self.named = {step: i for i, step in enumerate(self.worth_a_name(scalars), 1)}

    def worth_a_name(self, scalars: Scalars) -> list[Step]:
        uses = Counter[Step]()

        def count(value: Sum, times: int) -> None:
            uses.update(dict.fromkeys(value.terms, times if len(value.terms) == 1 else 2))

        for each in self.results:
            count(each, 1)
        for step in reversed(scalars.steps.values()):
            for i, operand in enumerate(step.operands if uses[step] else ()):
                count(operand, self.FUNCTIONS[step.function].count(f"{{{i}}}"))
        return [step for step in scalars.steps.values() if uses[step] > (step.read is None)]

    @abstractmethod
    def name(self, step: Step) -> str: ...

    @abstractmethod
    def reading(self, step: Step, position: int) -> str:
        """The text of a step that reads an input."""

    @abstractmethod
    def amount(self, place: Step, amounts: Array) -> str:
        """The text that gives `amounts[place]`."""

    def number(self, value: float, step: Step | None = None) -> str:
        """step : the one whose factor this is"""
        return repr(float(value))

    def definition(self, step: Step) -> str:
        if step.read:
            return self.reading(step, step.read.input)
        is_infix = step.function in ("multiply", "divide")
        operands = [self.factor(each) if is_infix else self.sum(each) for each in step.operands]
        return self.FUNCTIONS[step.function].format(*operands)

    def term(self, step: Step, factor: Any) -> str:
        if step.function == "place":
            return self.amount(step, factor)
        text = self.name(step) if step in self.named else self.definition(step)
        if step not in self.named and step.function in ARITHMETIC:
            text = f"({text})"
        return text if factor == 1 else f"{self.number(factor, step)} * {text}"

    def terms(self, value: Sum) -> list[str]:
        """Each but the first starts with its sign."""
        parts = [self.number(value.constant)] if value.constant or not value.terms else []
        for step, factor in value.terms.items():
            subtracted = bool(parts) and step.function != "place" and factor < 0
            sign = "- " if subtracted else "+ " if parts else ""
            parts.append(sign + self.term(step, -factor if subtracted else factor))
        return parts

    def sum(self, value: Sum) -> str:
        return " ".join(self.terms(value))

    def factor(self, value: Sum) -> str:
        parts = self.terms(value)
        is_plain = len(parts) == 1 and all(np.all(each == 1) for each in value.terms.values())
        return parts[0] if is_plain else f"({' '.join(parts)})"

    def known(self, position: int) -> Number | Category | None:
        """Nothing is known of the exposure."""
        inputs = self.model.encoder.inputs
        return inputs[position] if position < len(inputs) else None

    def is_date(self, position: int) -> bool:
        return getattr(self.known(position), "kind", None) == "date"

    def minds_case(self, position: int) -> bool:
        """Whether labels that differ only in their case are different levels."""
        known = self.known(position)
        assert isinstance(known, Category)
        return len({level.lower() for level in known.levels}) < len(known.levels)

    def spellings(self, position: int) -> dict[str, int]:
        """The place of each way to write a label: also 7 for 007, 7.0 for 7, and 1 for True."""
        known = self.known(position)
        assert isinstance(known, Category)
        places = {label: i for i, label in enumerate(self.labels[position], 1)}
        others = {each: known.levels[i] for each, i in known.place_of.items()}
        others |= {f"{each}.0": others[each] for each in others if folded(f"{each}.0") == each}
        return {each: places[level] for each, level in others.items() if level in places} | places
