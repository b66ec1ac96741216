"""The model's steps as a spreadsheet's formulas. They hold no text of the user's, only cells."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from autonn.model.export import operations as op
from autonn.model.export.scalars import Function, Step
from autonn.model.export.writing import ARITHMETIC, TooLarge, Writer
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array
from autonn.tables import percentages, times

MOST_CHARACTERS, MOST_COLUMNS = 8192, 16_384
"""Excel's limits on a formula, and on a sheet."""
EPOCH = 25_569
"""1970-01-01, as a spreadsheet counts days."""
TABLES = "tables"
ROW = "#"
"""Stands in a formula for the number of its own row."""
ROW_DIGITS = 7
FACTORS = {percentages.STYLE: 100, **dict.fromkeys(times.STYLES, times.DAY)}
"""From what a cell such as 12% or 8:30 holds, to what the model takes."""


class Formulas(Writer):
    """For a row that has a cell for each input, then for each answer, and then for each step.

    tables : the columns of the sheet of that name
    """

    FUNCTIONS: ClassVar[dict[Function, str]] = ARITHMETIC | {
        "minimum": "MIN({0},{1})",
        "maximum": "MAX({0},{1})",
        "above": "IF({0}>{1},1,0)",
        "sqrt": "SQRT({0})",
        "exp": "EXP(MAX({0},-700))",
        "log": "LN({0})",
        "tanh": "TANH({0})",
        "sin": "SIN({0})",
        "floor": "INT({0})",
        "logistic": "(1/(1+EXP(MAX(MIN(-({0}),700),-700))))",
    }

    def __init__(self, program: op.Program, schema: Schema, model: Predictor) -> None:
        super().__init__(program, schema, model)
        self.tables: list[Sequence[Any]] = []
        self.answers = ["prediction"] * bool(schema.classes) + schema.outputs
        self.n_shown = len(program.inputs) + len(self.answers)
        self.of_answers = [self.sum(each) for each in self.results]
        if schema.classes:
            self.of_answers.insert(0, self.decision())
        self.of_steps = [self.definition(step) for step in self.named]
        longest = max(
            len(e.replace(ROW, "0" * ROW_DIGITS)) for e in self.of_answers + self.of_steps
        )
        if longest > MOST_CHARACTERS - 100:  # room for the test of an empty row
            raise TooLarge(f"a formula has more than {MOST_CHARACTERS:,} characters")
        if max(self.n_shown + len(self.named), len(self.tables)) > MOST_COLUMNS:
            raise TooLarge(f"a sheet has more than {MOST_COLUMNS:,} columns")

    def table(self, values: Sequence[Any]) -> str:
        column = xl_col_to_name(len(self.tables))
        self.tables.append(values)
        return f"{TABLES}!${column}$1:${column}${len(values)}"

    def name(self, step: Step) -> str:
        return cell(self.n_shown + self.named[step] - 1)

    def number(self, value: float, step: Step | None = None) -> str:
        return repr(float(np.clip(value, -1e307, 1e307))).upper().removesuffix(".0")

    def reading(self, step: Step, position: int) -> str:
        given = cell(position)
        if not isinstance(step.read, op.Read):
            places = self.spellings(position)
            fold = "TRIM({})" if self.minds_case(position) else "LOWER(TRIM({}))"
            labels = fold.format(self.table(list(places)))  # MATCH would read * and ? as patterns
            same = f"EXACT({labels},{fold.format(given)})"
            return f"SUMPRODUCT(MAX({same}*{self.table(list(places.values()))}))"
        factor = FACTORS.get(getattr(self.known(position), "style", None) or "", 1)
        value = f"({given}-{EPOCH})" if self.is_date(position) else f"{given}*{factor}"
        gap = f'TRIM({given})=""'
        if tests := [
            f"AND({value}>={self.number(low)},{value}<={self.number(high)})"
            for low, high in step.read.missing
        ]:
            gap = f"IF({gap},TRUE,OR({','.join(tests)}))"
        if step.function == "gap":
            return f"IF({gap},1,0)"
        return f"IF({gap},{'NA()' if step.fill is None else self.number(step.fill)},{value})"

    def amount(self, place: Step, amounts: Array) -> str:
        return f"INDEX({self.table(amounts.tolist())},{self.name(place)}+1)"

    def decision(self) -> str:
        """The first class whose weighed probability is the largest."""
        first, factors = len(self.program.inputs) + 1, self.program.factors
        span = f"{cell(first)}:{cell(first + len(factors) - 1)}"
        weighed = f"{span}*{{{','.join(map(self.number, factors))}}}"
        countdown = ",".join(map(str, range(len(factors), 0, -1)))
        best = f"SUMPRODUCT(MAX(({weighed}=MAX({weighed}))*{{{countdown}}}))"
        return f"INDEX({self.table(self.schema.classes)},{len(factors) + 1}-{best})"


def cell(column: int) -> str:
    return f"{xl_col_to_name(column)}{ROW}"
