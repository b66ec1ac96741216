"""A program of vectors as steps on single numbers, for formats that have no loops.

Linear arithmetic is folded away, so that weights come out in the columns' own units, and all the
weights of a category become one amount for each of its labels.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal, assert_never

import numpy as np

from autonn.model.export import operations as op
from autonn.tables.encoding.number import LARGEST

Function = Literal[
    "value", "gap", "place", "same", "multiply", "divide", "minimum", "maximum", "above", "sqrt",
    "exp", "log", "tanh", "sin", "floor", "logistic",
]  # fmt: skip
"""The first three read an input: its value with any gap filled, 1 if it has a gap, and the place of
its label, which is 0 for an unknown one. `above(x, y)` is 1 where x > y, and else 0."""
EVALUATED: dict[Function, Any] = {
    "same": np.positive, "multiply": np.multiply, "divide": np.divide, "minimum": np.minimum,
    "maximum": np.maximum, "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "tanh": np.tanh,
}  # fmt: skip
FAR_FROM_ZERO = 1e4
"""A column that lies this many of its scale from zero is centred before it is scaled."""


@dataclass(frozen=True, eq=False)
class Step:
    """read : for the functions that read an input; fill : what stands for a gap, if anything"""

    function: Function
    operands: tuple["Sum", ...] = ()
    read: op.Read | op.Lookup | None = None
    fill: float | None = None


@dataclass(frozen=True, eq=False)
class Sum:
    """terms : each step's factor; or for a place, an array with the amount at each place"""

    constant: float = 0.0
    terms: dict[Step, Any] = field(default_factory=dict)

    def __mul__(self, factor: float) -> "Sum":
        return total([(factor, self)])

    def __add__(self, other: "Sum") -> "Sum":
        return total([(1.0, self), (1.0, other)])

    def __sub__(self, other: "Sum") -> "Sum":
        return total([(1.0, self), (-1.0, other)])

    @property
    def key(self) -> Hashable:
        return self.constant, tuple((s, np.asarray(f).tobytes()) for s, f in self.terms.items())


def total(parts: Sequence[tuple[float, Sum]]) -> Sum:
    constant, terms = 0.0, dict[Step, Any]()
    for factor, part in parts:
        constant += factor * part.constant
        for step, own in part.terms.items() if factor else ():
            terms[step] = terms.get(step, 0.0) + factor * own
    return Sum(constant, {step: factor for step, factor in terms.items() if np.any(factor)})


class Scalars:
    """results : a sum for each output, or for the probability of each class
    labels  : by the position of a category, its labels from place 1 on
    """

    def __init__(self, program: op.Program) -> None:
        self.vectors: dict[op.Vector, list[Sum]] = {}
        self.steps: dict[Hashable, Step] = {}
        self.reads: dict[op.Operand, op.Read] = {}
        self.labels: dict[int, list[str]] = {}
        for each in program.operations:
            if isinstance(each, op.Lookup):
                self.labels[each.input] = list(
                    dict.fromkeys([*self.labels.get(each.input, []), *each.rows])
                )
        for each in program.operations:
            self.vectors[each.out] = self.lowered(each)
        self.results = self.vectors[program.result]

    def lowered(self, operation: op.Operation) -> list[Sum]:
        match operation:
            case op.Read():
                self.reads[operation.out] = operation
                return [self.reading("value", operation)]
            case op.Lookup(input=position, rows=rows, unknown=unknown, table=table):
                (place,) = self.reading("place", operation).terms
                taken = [unknown, *(rows.get(label, unknown) for label in self.labels[position])]
                return [Sum(0.0, {place: column}) for column in table[taken].T.astype(float)]
            case op.Compute(out=out, expression=expression):
                return [self.element(expression, i) for i in range(out.width)]
            case op.Count(source=source, cuts=cuts):
                (value,) = self.vectors[source]
                return [total([(1.0, self.step("above", value, Sum(c))) for c in cuts.tolist()])]
            case op.Join(sources=sources):
                return [each for source in sources for each in self.vectors[source]]
            case op.Select(source=source, places=places):
                return [self.vectors[source][i] for i in places]
            case op.Dense(source=source, weights=weights, bias=bias):
                return [
                    total([(1.0, Sum(own)), *zip(row, self.vectors[source], strict=True)])
                    for row, own in zip(weights.tolist(), bias.tolist(), strict=True)
                ]
            case op.Softmax(source=source):
                return self.softmax(self.vectors[source])
            case _:
                assert_never(operation)

    def softmax(self, logits: list[Sum]) -> list[Sum]:
        if len(logits) == 2:
            second = self.step("logistic", logits[1] - logits[0])
            return [Sum(1.0) - second, second]
        logits = [self.held(each) for each in logits]
        top = reduce(lambda a, b: self.step("maximum", a, b), logits)
        odds = [self.step("exp", each - top) for each in logits]
        whole = self.held(total([(1.0, each) for each in odds]))
        return [self.step("divide", each, whole) for each in odds]

    def element(self, operand: op.Operand, i: int) -> Sum:
        match operand:
            case op.Vector():
                return self.vectors[operand][i]
            case op.Call("filled", (raw, fill)):
                return self.reading("value", self.reads[raw], self.element(fill, i).constant)
            case op.Call("missing", (raw,)):
                return self.reading("gap", self.reads[raw])
            case op.Call("floor", (op.Call("divide", pair),)):  # 49 * (1 / 49) is below 1
                return self.step("floor", self.step("divide", *(self.element(e, i) for e in pair)))
            case op.Call(function, operands):
                return self.applied(function, [self.element(each, i) for each in operands])
            case _:
                return Sum(float(operand[i] if isinstance(operand, np.ndarray) else operand))  # type: ignore[arg-type]

    def applied(self, function: Any, operands: list[Sum]) -> Sum:
        a, b = operands[0], operands[-1]
        match function:
            case "single":
                return a
            case "add":
                return a + b
            case "subtract":
                return a - b
            case "multiply" if not (a.terms and b.terms):
                return a * b.constant if a.terms else b * a.constant
            case "divide" if not b.terms:
                far = len(a.terms) == 1 and abs(a.constant / b.constant) > FAR_FROM_ZERO
                return (self.step("same", a) if far else a) * (1 / b.constant)
            case "minimum" | "maximum" if not b.terms:
                return self.bounded(function, a, b.constant)
            case "multiply" | "divide":
                return self.step(function, self.held(a), self.held(b))
        return self.step(function, *operands)

    def bounded(self, function: Function, value: Sum, bound: float) -> Sum:
        """The bound is moved into the units of a lone term. Doubles need none against overflow."""
        if bound * (1 if function == "minimum" else -1) >= LARGEST:
            return value
        if len(value.terms) == 1:
            ((step, factor),) = value.terms.items()
            if step.function != "place" and factor > 0:
                own = Sum((bound - value.constant) / factor)
                return self.step(function, Sum(0.0, {step: 1.0}), own) * factor + Sum(
                    value.constant
                )
        return self.step(function, self.held(value), Sum(bound))

    def held(self, value: Sum) -> Sum:
        """A sum of several parts as one step, which is then written only once."""
        return self.step("same", value) if len(value.terms) + bool(value.constant) > 1 else value

    def step(self, function: Function, *operands: Sum) -> Sum:
        """A function of constants, or of one category alone, is worked out here."""
        sources = {step for each in operands for step in each.terms}
        places = [step for step in sources if step.function == "place"]
        if function in EVALUATED and len(sources) == len(places) <= 1:
            values = EVALUATED[function](*(e.constant + sum(e.terms.values()) for e in operands))
            return Sum(0.0, {places[0]: values}) if places else Sum(float(values))
        key = function, tuple(each.key for each in operands)
        return Sum(0.0, {self.steps.setdefault(key, Step(function, operands)): 1.0})

    def reading(
        self, function: Function, read: op.Read | op.Lookup, fill: float | None = None
    ) -> Sum:
        step = self.steps.setdefault((function, read.input, fill), Step(function, (), read, fill))
        return Sum(0.0, {step: 1.0})
