"""The model as a Python module that needs only the standard library.

The user's text appears only as `ascii` writes it, inside literals.
"""

from typing import ClassVar

from autonn.model.export import operations as op
from autonn.model.export.scalars import Function, Step, Sum
from autonn.model.export.templates import filled
from autonn.model.export.writing import ARITHMETIC, Writer
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array
from autonn.tables import numbers

MOST_TERMS = 200
"""Of a chain of additions. Python compiles one by recursion, so a longer one becomes a tuple."""


class Python(Writer):
    FUNCTIONS: ClassVar[dict[Function, str]] = ARITHMETIC | {
        "minimum": "min({0}, {1})",
        "maximum": "max({0}, {1})",
        "above": "({0} > {1})",
        "sqrt": "math.sqrt({0})",
        "exp": "math.exp({0})",
        "log": "math.log({0})",
        "tanh": "math.tanh({0})",
        "sin": "math.sin({0})",
        "floor": "math.floor({0})",
        "logistic": "_logistic({0})",
    }

    def name(self, step: Step) -> str:
        return f"v{self.named[step]}"

    def reading(self, step: Step, position: int) -> str:
        name = ascii(self.program.inputs[position])
        if not isinstance(step.read, op.Read):
            return f"_place(row, {name}, {self.minds_case(position)})"
        call = f"_days(row, {name})" if self.is_date(position) else f"_number(row, {name})"
        if step.function == "gap":
            return f"math.isnan({call})"
        return call if step.fill is None else f"_filled({call}, {step.fill!r})"

    def places(self, position: int) -> dict[str, int]:
        found = self.spellings(position)
        return found if self.minds_case(position) else {k.lower(): i for k, i in found.items()}

    def amount(self, place: Step, amounts: Array) -> str:
        return f"{tuple(amounts.tolist())!r}[{self.name(place)}]"

    def sum(self, value: Sum) -> str:
        parts = self.terms(value)
        return f"sum(({', '.join(parts)}))" if len(parts) > MOST_TERMS else " ".join(parts)


def render(program: op.Program, schema: Schema, model: Predictor) -> bytes:
    writer, names = Python(program, schema, model), program.inputs
    reads = [each for each in program.operations if isinstance(each, op.Read) and each.missing]
    text = filled(
        "model.py.jinja",
        schema=schema,
        model=model,
        program=program,
        writer=writer,
        places={names[i]: writer.places(i) for i in writer.labels},
        codes={
            names[each.input]: [(float(a), float(b)) for a, b in each.missing] for each in reads
        },
        blanks=sorted(numbers.MISSING_FOLDED | {each.lower() for each in schema.notation.missing}),
    )
    return text.encode("ascii")
