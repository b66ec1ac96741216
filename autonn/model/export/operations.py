"""The few operations in which a model describes itself, and that an exporter has to render.

Each gives a named vector of doubles for one row, from vectors that earlier ones gave.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from autonn.sampling import Array

Function = Literal[
    "add", "subtract", "multiply", "divide", "minimum", "maximum", "sqrt", "exp", "log", "tanh",
    "sin", "floor", "single", "missing", "filled",
]  # fmt: skip
"""`single` rounds to single precision. `missing(x)` is 1 where x is not finite and else 0, and
`filled(x, y)` is y there and else x."""


class Expression:
    """Elementwise arithmetic on vectors of one width, and on constants."""

    def __add__(self, other: "Operand") -> "Call":
        return Call("add", (self, other))

    def __sub__(self, other: "Operand") -> "Call":
        return Call("subtract", (self, other))

    def __mul__(self, other: "Operand") -> "Call":
        return Call("multiply", (self, other))

    def __truediv__(self, other: "Operand") -> "Call":
        return Call("divide", (self, other))

    def clip(self, low: "Operand", high: "Operand") -> "Call":
        return Call("minimum", (Call("maximum", (self, low)), high))

    def apply(self, function: Function, *others: "Operand") -> "Call":
        return Call(function, (self, *others))


Operand: TypeAlias = Expression | Array | float
"""An array has an entry for each element, and a float serves all."""


@dataclass(frozen=True, eq=False)
class Call(Expression):
    function: Function
    operands: tuple[Operand, ...]


@dataclass(frozen=True, eq=False)
class Vector(Expression):
    name: str
    width: int


@dataclass(frozen=True)
class Read:
    """The raw value of a number or a date; NaN if it is missing. `input` is its position.

    missing : ranges of values that stand for a missing one, each from its lowest to its highest
    """

    out: Vector
    input: int
    missing: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True)
class Lookup:
    """The row of `table` that `rows` gives for a label, or else the row `unknown`.

    A missing cell is the empty label.
    """

    out: Vector
    input: int
    rows: dict[str, int]
    unknown: int
    table: Array


@dataclass(frozen=True)
class Compute:
    out: Vector
    expression: Expression


@dataclass(frozen=True)
class Count:
    """How many of the ascending `cuts` the one element of `source` lies above."""

    out: Vector
    source: Vector
    cuts: Array


@dataclass(frozen=True)
class Join:
    out: Vector
    sources: tuple[Vector, ...]


@dataclass(frozen=True)
class Select:
    out: Vector
    source: Vector
    places: Array


@dataclass(frozen=True)
class Dense:
    """`weights @ source + bias`, with `weights` (out.width, source.width)."""

    out: Vector
    source: Vector
    weights: Array
    bias: Array


@dataclass(frozen=True)
class Softmax:
    out: Vector
    source: Vector


Operation: TypeAlias = Read | Lookup | Compute | Count | Join | Select | Dense | Softmax


@dataclass
class Program:
    """The last operation gives the values or the probabilities. The class to name is the one
    whose probability times its entry in `factors` is the largest.

    inputs : the columns that it reads; texts : those of them that hold labels
    """

    inputs: list[str]
    texts: list[str]
    factors: Array
    operations: list[Operation] = field(default_factory=list)

    @property
    def result(self) -> Vector:
        return self.operations[-1].out

    def vector(self, name: str, width: int) -> Vector:
        return Vector(f"{name}_{len(self.operations)}", width)

    def add(self, operation: Operation) -> Vector:
        self.operations.append(operation)
        return operation.out

    def compute(self, name: str, expression: Expression) -> Vector:
        return self.add(Compute(self.vector(name, width_of(expression)), expression))

    def join(self, name: str, *sources: Vector) -> Vector:
        width = sum(source.width for source in sources)
        return self.add(Join(self.vector(name, width), sources))

    def select(self, name: str, source: Vector, places: Array) -> Vector:
        return self.add(Select(self.vector(name, len(places)), source, places))

    def dense(self, name: str, source: Vector, layer: Array) -> Vector:
        """layer : (n_units, source.width + 1), with the bias last"""
        return self.add(Dense(self.vector(name, len(layer)), source, layer[:, :-1], layer[:, -1]))


def width_of(operand: Operand) -> int:
    if isinstance(operand, Call):
        widths = list(map(width_of, operand.operands))
        return max(widths) if all(widths) else 0
    return operand.width if isinstance(operand, Vector) else np.size(operand)  # type: ignore[arg-type]
