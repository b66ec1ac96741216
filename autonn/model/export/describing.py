"""A model's whole computation, from raw values to its decision, as a list of operations."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add
from typing import cast

import numpy as np

from autonn.errors import AutoNNError, listed
from autonn.model.calibration import HEADROOM
from autonn.model.committee import Committee
from autonn.model.construction import Construct
from autonn.model.export.operations import Count, Expression, Lookup, Program, Read, Softmax, Vector
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array
from autonn.tables.columns import NO_CODEBOOK, missing_ranges
from autonn.tables.encoding.basis import CLIP, Basis
from autonn.tables.encoding.calendar import MONTHS, WEEK, Calendar, month_and_day, weekday
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.number import LARGEST, Number

DATE_ROUNDING = 1e-8
"""In days. A date that lies on a cut must not pass it by the way that its days are counted."""
ACTIVATIONS: dict[str, Callable[[Expression], Expression]] = {
    "relu": lambda z: z.apply("maximum", 0.0),
    "squareplus": lambda z: z + (z * z + 0.25).apply("sqrt"),
    "tanh": lambda z: z.apply("tanh"),
    "sigmoid": lambda z: (z * 0.5).apply("tanh") * 0.5 + 0.5,
    "bell": lambda z: (z * z * -1.0).apply("exp"),
    "linear": lambda z: z,
}


def describe(schema: Schema, model: Predictor) -> Program:
    committee = model.committee
    if (family := committee.architecture.family) != "mlp":
        raise AutoNNError(
            f'The family {family!r} cannot be exported. Search with families = ["mlp"].'
        )
    if model.fillers:
        raise AutoNNError(
            f"A model that fills gaps from other columns cannot be exported, and this does so in "
            f'{listed(each.name for each in model.fillers)}. Search with fill = "median".'
        )
    program, columns = (
        Program(schema.needed(model.inputs), model.categories, committee.factors),
        list[Vector](),
    )
    values = dict[int, Vector]()
    for i, known in enumerate(model.encoder.inputs):
        book = schema.codebooks.get(known.name, NO_CODEBOOK)
        if isinstance(known, Category):
            blanks = dict.fromkeys(schema.notation.missing, "")
            columns += category(program, i, known, blanks | book.labels)
        else:
            values[i], own = number(program, i, known, missing_ranges(schema.notation, book))
            columns += own
    Z = program.join("encoded", *columns)
    if construction := committee.construction:
        made = [
            constructed(program, each, model.encoder, values) for each in construction.constructs
        ]
        places = np.append(construction.kept, Z.width + np.arange(len(made)))
        Z = program.select("sources", program.join("with_constructs", Z, *made), places)
    X = features(program, committee.basis, Z)
    if committee.curves:
        X = program.dense("curves", X, np.pad(committee.curves.matrix, ((0, 0), (0, 1))))
    outputs = [member(program, committee, i, X) for i in range(committee.size)]
    mean = program.compute("mean", reduce(add, outputs) / float(len(outputs)))
    if (floor := committee.calibration.floor) is not None:
        mean = program.compute("floored", mean.apply("maximum", np.nan_to_num(floor)))
    if schema.exposure:
        exposure = program.add(Read(program.vector("exposure", 1), len(model.inputs)))
        program.compute("exposed", mean * exposure)
    return program


def number(
    program: Program, position: int, known: Number, missing: Sequence[tuple[float, float]]
) -> tuple[Vector, list[Vector]]:
    """Its value in its own units, and its matrix columns."""
    raw = program.add(
        Read(program.vector("raw", 1), position, missing if known.kind == "number" else ())
    )
    value = filled = program.compute("filled", raw.apply("filled", known.fill))
    if known.cuts:
        cuts = np.array(known.cuts) + DATE_ROUNDING * (known.kind == "date")
        value = program.add(Count(program.vector("interval", 1), filled, cuts))
    # Rounded as the encoded matrix is, since whitening can magnify the difference.
    scaled = ((value - known.centre) / known.scale).clip(-LARGEST, LARGEST).apply("single")
    columns = [program.compute("scaled", scaled)]
    if known.indicator:
        columns.append(program.compute("missing", raw.apply("missing")))
    return filled, columns + recurring(program, known.calendar, filled)


def constructed(
    program: Program, construct: Construct, encoder: Encoder, values: dict[int, Vector]
) -> Vector:
    """Of the columns in their own units, as a person would write it."""
    places = encoder.owners[[construct.first, construct.second]]
    first, second = (values[i] for i in places)
    above, below = (cast(Number, encoder.inputs[i]).scale for i in places)
    if construct.floor is None:
        made, unit = program.compute("product", first * second), above * below
    else:
        divisor = second.apply("maximum", construct.floor * below)
        made, unit = program.compute("ratio", first / divisor), above / below
    scaled = (made - construct.centre * unit) / (construct.scale * unit)
    return program.compute("scaled", scaled.clip(-LARGEST, LARGEST))


def recurring(program: Program, calendar: Calendar, value: Vector) -> list[Vector]:
    columns = []
    if calendar.periods:
        repeated = program.select("repeated", value, np.zeros(len(calendar.phases), int))
        angles = repeated * calendar.frequencies + calendar.phases
        columns.append(program.compute("waves", angles.apply("sin")))

    def floor(expression: Expression) -> Vector:
        return program.compute("whole", expression.apply("floor"))

    def indicators(name: str, number: Expression, count: int) -> Vector:
        repeated = program.select("repeated", floor(number), np.zeros(count, int))
        apart = program.compute("apart", repeated - np.arange(count, dtype=float))
        return program.compute(name, (apart * apart * -1.0 + 1.0).clip(0.0, 1.0))

    if calendar.weekdays:
        columns.append(indicators("weekdays", weekday(floor(value), floor), WEEK))
    if calendar.months:
        month, day = month_and_day(floor(value), floor)
        columns += [indicators("months", month, MONTHS), program.compute("day_of_month", day)]
    return columns


def category(
    program: Program, position: int, known: Category, spellings: dict[str, str]
) -> list[Vector]:
    places = {label: i for i, label in enumerate([*known.levels, ""])}
    places |= {each: places[label] for each, label in spellings.items() if label in places}
    rows = {label: known.slots[i] for label, i in places.items() if known.slots[i] >= 0}
    out = program.vector("one_hot", len(known.indicated))
    columns = [program.add(Lookup(out, position, rows, len(known.codes) - 1, known.codes))]
    if known.effects.size:
        out, unknown = program.vector("effects", known.effects.shape[1]), len(known.effects) - 1
        columns.append(program.add(Lookup(out, position, places, unknown, known.effects)))
    return columns


def features(program: Program, basis: Basis, Z: Vector) -> Vector:
    if len(basis.mixed):
        mixed = program.select("mixed", Z, basis.mixed)
        centred = program.compute("centred", mixed.clip(-CLIP, CLIP) - basis.mean)
        mixing = np.column_stack([basis.mixing.T, np.zeros(mixed.width)])
        Z = replaced(program, Z, basis.mixed, program.dense("whitened", centred, mixing))
    if len(basis.logged):
        amounts = (program.select("amounts", Z, basis.logged) - basis.origin).apply("single")
        logarithms = program.compute(
            "logarithms", amounts.apply("maximum", basis.floor).apply("log")
        )
        Z = replaced(program, Z, basis.logged, logarithms)
    values = program.compute("squashed", Z / (Z * Z * basis.softness + 1.0).apply("sqrt"))
    if len(basis.binned):
        binned = program.select("binned", values if basis.squashed_bins else Z, basis.binned)
        bins = program.compute("bins", binned.clip(basis.low, basis.high))
        values = program.join("with_bins", values, bins)
    return program.compute("features", values * basis.gain + basis.shift)


def replaced(program: Program, Z: Vector, columns: Array, values: Vector) -> Vector:
    places = np.arange(Z.width)
    places[columns] = Z.width + np.arange(values.width)
    return program.select("encoded", program.join("both", Z, values), places)


def member(program: Program, committee: Committee, index: int, X: Vector) -> Vector:
    """One network's values or probabilities."""
    weights, shape = committee.weights, committee.architecture
    paths, units = [], X
    for depth in range(len(shape.hidden)):
        sums = program.dense("sums", units, weights[f"w{depth}"][index])
        units = program.compute("units", ACTIVATIONS[shape.activation](sums))
    if shape.hidden:
        paths.append(program.dense("scores", units, weights[f"w{len(shape.hidden)}"][index]))
    if "skip" in weights:
        paths.append(program.dense("skip", X, weights["skip"][index]))
    calibration = committee.calibration
    summed: Expression = reduce(add, paths)
    if calibration.ceiling is not None:
        beyond = (summed + (1 - calibration.ceiling)).clip(1.0, float(HEADROOM))
        summed = summed.apply("minimum", calibration.ceiling).apply("exp") * beyond
    scores = program.compute("scaled", summed * calibration.gain + calibration.offset)
    if not calibration.classify:
        return scores
    if scores.width == 1:  # the first of two classes has the logit 0
        scores = program.dense("logits", scores, np.array([[0.0, 0.0], [1.0, 0.0]]))
    return program.add(Softmax(program.vector("probabilities", scores.width), scores))
