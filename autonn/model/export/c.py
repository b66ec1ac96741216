"""Operations as one C99 file. The user's text appears only inside escaped string literals."""

import textwrap
from typing import assert_never

import numpy as np

from autonn.model.export import operations as op
from autonn.model.export.templates import filled
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array

FUNCTIONS: dict[op.Function, str] = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "minimum": "fmin({}, {})",
    "maximum": "fmax({}, {})",
    "sqrt": "sqrt({})",
    "exp": "exp({})",
    "log": "log({})",
    "tanh": "tanh({})",
    "sin": "sin({})",
    "floor": "floor({})",
    "single": "(double)(float){}",
    "missing": "(isfinite({}) ? 0.0 : 1.0)",
    "filled": "(isfinite({0}) ? {0} : {1})",
}
LINE_WIDTH = 96


def literal(text: object) -> str:
    """Octal for all but plain letters; `?` is escaped too, since it could start a trigraph."""
    data = str(text).encode("utf-8", "replace")
    letters = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in data)
    return f'"{"".join(letters)}"'


def braces(values: Array) -> str:
    """An array's initialiser. C has no empty arrays, so an empty one holds a zero."""
    single = values.dtype == np.float32
    words = [f"{value:.9g}" if single else repr(value) for value in values.ravel().tolist()]
    lines = textwrap.wrap(", ".join(words or ["0"]), LINE_WIDTH, break_on_hyphens=False)
    return "{" + "\n    ".join(lines) + "}"


class Source:
    """Collects the constants that the statements name."""

    def __init__(self) -> None:
        self.constants: list[str] = []

    def constant(self, values: Array) -> str:
        kind = {"int64": "int", "float32": "float"}.get(values.dtype.name, "double")
        name = f"autonn_c{len(self.constants)}"
        self.constants.append(f"static const {kind} {name}[] = {braces(values)};")
        return name

    def labels(self, texts: list[str]) -> str:
        name, words = f"autonn_c{len(self.constants)}", ",\n    ".join(map(literal, texts))
        self.constants.append(f"static const char *const {name}[] = {{{words}}};")
        return name

    def element(self, operand: op.Operand) -> str:
        """The operand's element number `i`."""
        if isinstance(operand, op.Call):
            return FUNCTIONS[operand.function].format(*map(self.element, operand.operands))
        if isinstance(operand, op.Vector):
            return f"{operand.name}[i]"
        return f"{self.constant(operand)}[i]" if isinstance(operand, np.ndarray) else repr(operand)

    def statements(self, operation: op.Operation) -> list[str]:
        out, width = operation.out.name, operation.out.width
        each = f"for (i = 0; i < {width}; i++)"
        match operation:
            case op.Read(input=position, missing=missing):
                ends = np.nan_to_num(np.array(missing, float)).tolist()
                return [
                    f"{out}[0] = numbers[{position}];",
                    *(
                        f"if ({a!r} <= {out}[0] && {out}[0] <= {b!r}) {out}[0] = NAN;"
                        for a, b in ends
                    ),
                ]
            case op.Lookup(input=position, rows=rows, unknown=unknown, table=table):
                labels = sorted(rows, key=lambda label: label.encode("utf-8", "replace"))
                starts = width * np.array([*(rows[label] for label in labels), unknown])
                return [
                    f"j = autonn_find(texts[{position}], {self.labels(labels)}, {len(labels)});",
                    f"{each} {out}[i] = {self.constant(table)}[{self.constant(starts)}[j] + i];",
                ]
            case op.Compute(expression=expression):
                return [f"{each} {out}[i] = {self.element(expression)};"]
            case op.Count(source=source, cuts=cuts):
                above = f"{source.name}[0] > {self.constant(cuts)}[i]"
                return [f"{out}[0] = 0;", f"for (i = 0; i < {len(cuts)}; i++) {out}[0] += {above};"]
            case op.Join(sources=sources):
                copy = "for (i = 0; i < {0.width}; i++) {1}[j++] = {0.name}[i];"
                return ["j = 0;", *(copy.format(source, out) for source in sources)]
            case op.Select(source=source, places=places):
                return [f"{each} {out}[i] = {source.name}[{self.constant(places)}[i]];"]
            case op.Dense(source=source, weights=weights, bias=bias):
                term = f"{self.constant(weights)}[i * {source.width} + j] * {source.name}[j]"
                return [
                    f"{each} {out}[i] = {self.constant(bias)}[i];",
                    f"{each} for (j = 0; j < {source.width}; j++) {out}[i] += {term};",
                ]
            case op.Softmax(source=source):
                return [f"autonn_softmax({source.name}, {out}, {width});"]
            case _:
                assert_never(operation)


def render(program: op.Program, schema: Schema, model: Predictor) -> bytes:
    source = Source()
    steps = [(each.out, source.statements(each)) for each in program.operations]
    text = filled(
        "model.c.jinja",
        literal=literal,
        braces=braces,
        schema=schema,
        model=model,
        program=program,
        steps=steps,
        constants=source.constants,
    )
    return text.encode("ascii")
