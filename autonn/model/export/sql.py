"""The model as one SELECT, with a common table expression for each layer of steps.

SQLGlot quotes the user's text, and translates. A cell that cannot be read gives NULL.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import sqlglot
from sqlglot import exp

from autonn import __version__
from autonn.errors import AutoNNError
from autonn.model.export import operations as op
from autonn.model.export.scalars import Function, Step, Sum
from autonn.model.export.writing import ARITHMETIC, TooLarge, Writer
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array

MOST_COLUMNS, MOST_TERMS = 1600, 400
"""Of a result in PostgreSQL, and of a sum that SQLite's and DuckDB's parsers take with ease."""
MATERIALISING = (None, "sqlite", "duckdb", "postgres")
"""These would otherwise write a step out wherever it is used, which multiplies by each layer."""
REAL = "DOUBLE PRECISION"


@dataclass(frozen=True)
class Query:
    """table : to read, perhaps with its schema; carry : columns to copy to the result"""

    table: str = "data"
    dialect: str | None = None
    carry: Sequence[str] = ()


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql()


def literal(value: Any) -> str:
    return exp.convert(value).sql()


def days_since_1970(text: str) -> str:
    """From ISO text, by arithmetic, since no two engines share a function of dates."""

    def part(start: int, length: int = 2) -> str:
        return f"CAST(SUBSTR({text}, {start}, {length}) AS {REAL})"

    winter = f"FLOOR((14 - {part(6)}) / 12)"  # January and February end the year before
    year, month = f"({part(1, 4)} - {winter})", f"({part(6)} + 12 * {winter} - 3)"
    leap_days = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    days = f"365 * {year} + {leap_days} + FLOOR((153 * {month} + 2) / 5) + {part(9)} - 719469"

    def if_like(pattern: str, value: str) -> str:
        return f"CASE WHEN {text} LIKE '{'_' * 11}{pattern}' THEN {value} ELSE 0 END"

    seconds = [if_like("__:__%", f"3600 * {part(12)} + 60 * {part(15)}")]
    seconds.append(if_like("__:__:__%", part(18)))
    for sign, zone in (("-", "%+__"), ("+", "%-__")):  # as +02, or as +02:30
        end = f"CAST(SUBSTR({text}, LENGTH({text}) - {{}}, 2) AS {REAL})".format
        seconds.append(if_like(zone, f"{sign}3600 * {end(1)}"))
        seconds.append(if_like(f"{zone}:__", f"{sign}(3600 * {end(4)} + 60 * {end(1)})"))
    return f"{days} + ({' + '.join(seconds)}) / 86400e0"


class Sql(Writer):
    # Engines differ in what GREATEST is called and does with NULL. PostgreSQL refuses underflow.
    FUNCTIONS: ClassVar[dict[Function, str]] = ARITHMETIC | {
        "minimum": "CASE WHEN {0} > {1} THEN {1} ELSE {0} END",
        "maximum": "CASE WHEN {0} < {1} THEN {1} ELSE {0} END",
        "above": "CASE WHEN {0} > {1} THEN 1 WHEN {0} <= {1} THEN 0 END",
        "sqrt": "SQRT({0})",
        "exp": "EXP(CASE WHEN {0} < -200 THEN -200 ELSE {0} END)",
        "log": "LN({0})",
        "tanh": "TANH({0})",
        "sin": "SIN({0})",
        "floor": "FLOOR({0})",
        "logistic": "(1 / (1 + EXP(-CASE WHEN ABS({0}) > 200 THEN 200 * SIGN({0}) ELSE {0} END)))",
    }

    def name(self, step: Step) -> str:
        return f"v{self.named[step]}"

    def number(self, value: float, step: Step | None = None) -> str:
        """With an exponent, without which some engines take it for a decimal of few digits."""
        text = repr(float(np.nan_to_num(value)))
        return text if "e" in text else f"{text}e0"

    def terms(self, value: Sum) -> list[str]:
        if len(value.terms) > MOST_TERMS:
            raise TooLarge(f"a sum has more than {MOST_TERMS} terms")
        return super().terms(value)

    def reading(self, step: Step, position: int) -> str:
        cell, text = f"x{position}", f"t{position}"
        if not isinstance(step.read, op.Read):
            fold = "{}".format if self.minds_case(position) else "LOWER({})".format
            places = self.spellings(position).items()  # SQLite would not lower an É
            cases = " ".join(f"WHEN {fold(literal(label))} THEN {i}" for label, i in places)
            return f"CASE {fold(text)} {cases} ELSE 0 END"
        blanks = ", ".join(map(literal, ["", *self.schema.notation.missing]))
        gaps, value = [f"{text} IN ({blanks})"], f"CAST({cell} AS {REAL})"
        if self.is_date(position):
            readable, value = f"{text} LIKE '____-__-__%'", days_since_1970(text)
        else:
            readable = f"{value} = {cell}"  # SQLite casts any text, to 0
            gaps.append(f"NOT ABS({value}) < 1e308")
            gaps += [
                f"{value} BETWEEN {self.number(low)} AND {self.number(high)} AND {readable}"
                for low, high in step.read.missing
            ]
        if step.function == "gap":
            return f"CASE WHEN {' OR '.join(gaps)} THEN 1 ELSE 0 END"
        fill = "NULL" if step.fill is None else self.number(step.fill)
        return f"CASE WHEN {' OR '.join(gaps)} THEN {fill} WHEN {readable} THEN {value} END"

    def amount(self, place: Step, amounts: Array) -> str:
        other, *own = map(self.number, amounts)
        cases = [f"WHEN {i} THEN {amount}" for i, amount in enumerate(own, 1) if amount != other]
        return f"CASE {self.name(place)} {' '.join(cases)} ELSE {other} END" if cases else other

    def needs(self, sums: Sequence[Sum]) -> set[Step]:
        """The named steps that the text of these sums mentions."""
        steps = {step for each in sums for step in each.terms}
        inlined = [self.needs(step.operands) for step in steps if step not in self.named]
        return {step for step in steps if step in self.named}.union(*inlined)

    def layers(self) -> list[list[str]]:
        """The columns of each: its own steps, and earlier ones that a later layer needs."""
        depth, last_use = dict[Step, int](), dict[Step, int]()
        for step in self.named:
            needed = self.needs(step.operands)
            depth[step] = 1 + max((depth[each] for each in needed), default=-1)
            last_use |= {each: max(last_use.get(each, 0), depth[step]) for each in needed}
        end = max(depth.values(), default=-1) + 1
        last_use |= dict.fromkeys(self.needs(self.results), end)
        layers = [
            [self.name(step) for step in self.named if depth[step] < i < last_use[step]]
            + [f"{self.definition(s)} AS {self.name(s)}" for s in self.named if depth[s] == i]
            for i in range(end)
        ]
        return [*layers, [f"{self.sum(each)} AS y{i}" for i, each in enumerate(self.results)]]

    def cells(self) -> list[str]:
        """Each input as it is, and as text."""
        return [
            column
            for i, name in enumerate(map(quoted, self.program.inputs))
            for column in (
                f"s.{name} AS x{i}",
                f"COALESCE(TRIM(CAST(s.{name} AS TEXT)), '') AS t{i}",
            )
        ]

    def answers(self) -> list[str]:
        columns = [f"y{i} AS {quoted(name)}" for i, name in enumerate(self.schema.outputs)]
        if not self.schema.classes:
            return columns
        weighed = [f"y{i} * {self.number(factor)}" for i, factor in enumerate(self.program.factors)]
        labels = self.schema.classes
        labels = list(map(str, labels)) if len(set(map(type, labels))) > 1 else labels
        cases = []
        for i, label in enumerate(labels):
            wins = [f"{weighed[i]} >= {later}" for later in weighed[i + 1 :]] or [f"y{i} >= 0"]
            cases.append(f"WHEN {' AND '.join(wins)} THEN {literal(label)}")
        return [f"CASE {' '.join(cases)} END AS prediction", *columns]

    def query(self, query: Query) -> str:
        carried = [f"c{i}" for i in range(len(query.carry))]
        pairs = list(zip(map(quoted, query.carry), carried, strict=True))
        first = [f"s.{name} AS {alias}" for name, alias in pairs] + self.cells()
        layers = [first or ["1 AS one"], *(carried + columns for columns in self.layers())]
        if max(map(len, layers)) > MOST_COLUMNS:
            raise TooLarge(f"a layer has more than {MOST_COLUMNS:,} columns")
        sources = [".".join(map(quoted, query.table.split("."))) + " AS s"]
        sources += [f"autonn_{i}" for i in range(len(layers))]
        kept = "MATERIALIZED " * (query.dialect in MATERIALISING)
        tables = [
            f"autonn_{i} AS {kept}(\n  SELECT\n    "
            + ",\n    ".join(columns)
            + f"\n  FROM {sources[i]}\n)"
            for i, columns in enumerate(layers)
        ]
        answers = [f"{alias} AS {name}" for name, alias in pairs] + self.answers()
        select = "\nSELECT\n  " + ",\n  ".join(answers) + f"\nFROM {sources[-1]}"
        return "WITH " + ", ".join(tables) + select


def render(program: op.Program, schema: Schema, model: Predictor, query: Query) -> bytes:
    try:
        sqlglot.Dialect.get_or_raise(query.dialect)
    except ValueError as error:
        raise AutoNNError(str(error)) from None
    text = Sql(program, schema, model).query(query)
    if query.dialect:
        (text,) = sqlglot.transpile(text, write=query.dialect, pretty=True)
    heading = f"-- {model.topology}, {model.n_weights} weights. Exported by autonn {__version__}."
    return f"{heading}\n{text}\n".encode(errors="replace")
