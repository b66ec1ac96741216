"""The model as a workbook with live formulas: a what-if sheet, one for many rows, and its score."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from autonn.model.export import operations as op
from autonn.model.export.cells import EPOCH, FACTORS, ROW, TABLES, Formulas
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.tables import percentages, times
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number

WHAT_IF, ROWS, ABOUT, WORKINGS = "what if", "rows", "about", "workings"
MOST_ROWS, LEAST_ROWS, MOST_CHARACTERS = 1000, 100, 2_000_000
"""Rows that are ready to paste into: as many as keep their formulas quick to open."""
STYLES = {percentages.STYLE: "0.0%", times.CLOCK: "hh:mm:ss"}
STYLES |= dict.fromkeys((times.DURATION, times.MINUTES), "[h]:mm:ss")
TO_FILL_IN, WARNING = "#FFF8DC", "#F8CBAD"
HEADING = {"bold": True, "bg_color": "#DDE5EE", "text_wrap": True}
COLUMN_WIDTH, SHOWN_DIGITS = 20, 5


def pattern_of(schema: Schema) -> str:
    """Shows a prediction to about a hundred-thousandth of the target's range."""
    if len(schema.targets) > 1 or not (span := np.ptp(schema.target_range or [0])):
        return "General"
    return ("#,##0." + "0" * max(0, SHOWN_DIGITS - math.ceil(math.log10(span)))).rstrip(".")


class Book:
    def __init__(self, book: Any, formulas: Formulas) -> None:
        self.book, self.formulas, self.inputs = book, formulas, formulas.program.inputs
        self.sheets = {n: book.add_worksheet(n) for n in (WHAT_IF, ROWS, ABOUT, WORKINGS, TABLES)}
        for sheet in self.sheets.values():
            sheet.fit_to_pages(1, 0)
            # `write` would take "=..." and "{=...}" for formulas.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        self.heading = book.add_format(HEADING)
        pattern = pattern_of(formulas.schema)
        self.answer = book.add_format({"bold": True, "align": "right", "num_format": pattern})
        self.probability = book.add_format({"num_format": "0.0%"})

    def look(self, position: int, **more: Any) -> Any:
        """A label's cell is text, or 007 and 1-2 would be changed as they are typed."""
        known = self.formulas.known(position)
        pattern = STYLES.get(getattr(known, "style", None) or "", "General")
        if isinstance(known, Category):
            pattern = "@"
        elif isinstance(known, Number) and known.kind == "date":
            pattern = "yyyy-mm-dd" + " hh:mm" * (1.0 in known.calendar.periods)
        return self.book.add_format({"num_format": pattern, "align": "right"} | more)

    def look_of_answer(self, i: int) -> Any:
        return self.probability if i and self.formulas.schema.classes else self.answer

    def calculate(self, name: str, row: int, unless: str | None = None) -> None:
        """No value is stored with a formula, so that no program shows one that it did not find."""
        formulas, sheet = self.formulas, self.sheets[name]
        for i, text in enumerate(formulas.of_answers + formulas.of_steps):
            text = f'IF({unless},"",{text})' if unless else text
            look = self.look_of_answer(i) if i < len(formulas.answers) else None
            text = "=" + text.replace(ROW, str(row + 1))
            sheet.write_formula(row, len(self.inputs) + i, text, look, "")

    def what_if(self) -> None:
        sheet, answers = self.sheets[WHAT_IF], self.formulas.answers
        sheet.set_column(0, 0, 1.5 * COLUMN_WIDTH)
        sheet.set_column(1, 3, COLUMN_WIDTH)
        sheet.write_row(0, 0, [", ".join(self.formulas.schema.targets), "answer"], self.heading)
        for i, name in enumerate(answers):
            source = f"={WORKINGS}!{xl_col_to_name(len(self.inputs) + i)}1"
            sheet.write(i + 1, 0, name)
            sheet.write_formula(i + 1, 1, source, self.look_of_answer(i), "")
        top = len(answers) + 2
        headings = [
            "input",
            "value, or blank",
            "lowest in training",
            "highest in training",
        ]
        sheet.write_row(top, 0, headings, self.heading)
        for i in range(len(self.inputs)):
            self.input(i, top + 1 + i)
        self.calculate(WORKINGS, 0)

    def input(self, position: int, row: int) -> None:
        sheet, known = self.sheets[WHAT_IF], self.formulas.known(position)
        value: Any = 1  # of the exposure
        if isinstance(known, Category):
            value = known.levels[known.commonest_first[0]] if known.levels else ""
            choices = {"source": f"={self.formulas.table(known.levels or [''])}"}
            sheet.data_validation(
                row, 1, row, 1, choices | {"validate": "list", "error_type": "warning"}
            )
        elif isinstance(known, Number):
            factor, shift = FACTORS.get(known.style or "", 1), EPOCH * (known.kind == "date")
            value, low, high = (x / factor + shift for x in (known.fill, known.low, known.high))
            sheet.write_row(row, 2, [low, high], self.look(position))
            outside = {"type": "cell", "criteria": "not between", "minimum": low, "maximum": high}
            warning = self.book.add_format({"bg_color": WARNING})
            sheet.conditional_format(row, 1, row, 1, outside | {"format": warning})
        sheet.write(row, 0, self.inputs[position])
        sheet.write(row, 1, value, self.look(position, bg_color=TO_FILL_IN, border=1))
        given = f"'{WHAT_IF}'!B{row + 1}"
        self.sheets[WORKINGS].write_formula(0, position, f'=IF({given}="","",{given})', None, "")

    def rows(self) -> int:
        sheet, formulas, n_inputs = self.sheets[ROWS], self.formulas, len(self.inputs)
        for i in range(n_inputs):
            sheet.set_column(i, i, COLUMN_WIDTH, self.look(i, bg_color=TO_FILL_IN))
        sheet.set_column(n_inputs, formulas.n_shown - 1, COLUMN_WIDTH)
        if formulas.named:
            last = formulas.n_shown + len(formulas.named) - 1
            sheet.set_column(formulas.n_shown, last, None, None, {"hidden": True, "level": 1})
        over_numbers = self.book.add_format(HEADING | {"align": "right"})
        sheet.write_row(0, 0, [*self.inputs, *formulas.answers], over_numbers)
        sheet.freeze_panes(1, 0)
        length = sum(map(len, formulas.of_answers + formulas.of_steps))
        n_rows = min(MOST_ROWS, max(LEAST_ROWS, MOST_CHARACTERS // length))
        is_empty = f"COUNTA(A{ROW}:{xl_col_to_name(n_inputs - 1)}{ROW})=0" if n_inputs else None
        for row in range(1, n_rows + 1):
            self.calculate(ROWS, row, is_empty)
        return n_rows

    def about(self, facts: Sequence[Sequence[Any]], n_rows: int) -> None:
        use = (
            f"Change the yellow cells of '{WHAT_IF}', or paste up to {n_rows:,} rows into '{ROWS}' "
            "in the order of its columns. For more, copy a whole row downwards."
        )
        sheet = self.sheets[ABOUT]
        sheet.set_column(0, 2, 1.5 * COLUMN_WIDTH)
        for i, cells in enumerate([[use], [], *facts]):
            sheet.write_row(i, 0, cells)

    def tables(self) -> None:
        for i, column in enumerate(self.formulas.tables):
            self.sheets[TABLES].write_column(0, i, column)
        self.sheets[TABLES].hide()
        self.sheets[WORKINGS].hide()


def render(
    program: op.Program, schema: Schema, model: Predictor, facts: Sequence[Sequence[Any]]
) -> bytes:
    """facts : the rows of the sheet about the model"""
    formulas, file = Formulas(program, schema, model), io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        book = Book(workbook, formulas)
        book.what_if()
        book.about(facts, book.rows())
        book.tables()
    return file.getvalue()
