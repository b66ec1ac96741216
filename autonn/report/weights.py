"""A small network in full: how each input enters, and every weight."""

from dataclasses import dataclass

import numpy as np

from autonn.model.predictor import Predictor
from autonn.results.findings import Findings
from autonn.results.fronts import Point
from autonn.sampling import Array
from autonn.tables.encoding.category import Category

MOST_WEIGHTS, MOST_UNITS = 200, 10
"""What a person can read, and what fits across a page."""


@dataclass(frozen=True)
class Row:
    source: str
    weights: list[float]


@dataclass(frozen=True)
class Layer:
    units: list[str]
    rows: list[Row]


@dataclass(frozen=True)
class Entry:
    """parts : the features of an input that enters as their weighted sum"""

    input: str
    way: str
    parts: list[Row]


@dataclass(frozen=True)
class Listing:
    point: Point
    entries: list[Entry]
    layers: list[Layer]


def listing(findings: Findings) -> Listing | None:
    """Of the pick, or if that is too large of the best model that is not."""
    fronts = findings.fronts
    if not (readable := [each for each in fronts.allowed if is_readable(each.model)]):
        return None
    point = min(readable, key=fronts.precedence)
    model, weights = point.model, point.model.committee.weights
    names, curves, hidden = (
        feature_names(model),
        model.committee.curves,
        model.committee.architecture.hidden,
    )
    owners, entries = model.encoder.owners[model.committee.basis.sources], []
    for i, name in enumerate(model.inputs):
        own = np.flatnonzero(owners == i)
        parts = [Row(names[f], [curves.weights[f]]) for f in own] if curves and len(own) > 1 else []
        entries.append(Entry(name, way_of(model, i), parts))
    sources = model.inputs if curves else names
    labels = findings.schema.classes or findings.schema.targets
    outputs = [str(each) for each in labels[-len(model.committee.calibration.gain) :]]
    units = [[f"unit {depth + 1}.{i + 1}" for i in range(n)] for depth, n in enumerate(hidden)]
    matrices = (
        [weights[f"w{i}"][0] for i in range(len(hidden) + 1)] if hidden else [weights["skip"][0]]
    )
    layers = [
        layer_of(*each) for each in zip([sources, *units], [*units, outputs], matrices, strict=True)
    ]
    if hidden and "skip" in weights:
        layers[-1].rows[-1:-1] = layer_of(sources, outputs, weights["skip"][0]).rows[:-1]
    return Listing(point, entries, layers)


def is_readable(model: Predictor) -> bool:
    committee, shape = model.committee, model.committee.architecture
    single = shape.family == "mlp" and committee.size == 1 and not len(committee.basis.mixed)
    narrow = max([*shape.hidden, len(committee.calibration.gain)]) <= MOST_UNITS
    return bool(model.inputs) and single and narrow and model.n_weights <= MOST_WEIGHTS


def layer_of(sources: list[str], units: list[str], matrix: Array) -> Layer:
    return Layer(
        units, [Row(*each) for each in zip([*sources, "bias"], matrix.T.tolist(), strict=True)]
    )


def way_of(model: Predictor, i: int) -> str:
    basis, column = model.committee.basis, model.encoder.starts[i]
    if isinstance(model.encoder.inputs[i], Category):
        return "by its levels"
    if n_pieces := np.count_nonzero(basis.binned == column):
        return f"through a learnt curve of {n_pieces} straight pieces"
    if column in basis.logged:
        return "as its logarithm"
    return "with its outliers squashed" if basis.softness[column] else "as it is"


def feature_names(model: Predictor) -> list[str]:
    """An input's name where it has one feature, and else also which of them it is."""
    columns = []
    for each in model.encoder.inputs:
        if isinstance(each, Category):
            named = dict(zip(each.slots, [*each.levels, "missing"], strict=True))
            shared = {slot for slot in each.slots if list(each.slots).count(slot) > 1}
            kinds = ["others" if slot in shared else named[slot] for slot in each.indicated]
            kinds += [f"effect {k + 1}" for k in range(each.effects.shape[1])]
        else:
            kinds = ["", *["missing"] * each.indicator]
            kinds += [f"calendar {k + 1}" for k in range(each.calendar.width)]
        columns += [f"{each.name}: {kind}" if kind else each.name for kind in kinds]
    binned = model.committee.basis.binned.tolist()
    pieces = [f"{columns[c]}: piece {binned[:k].count(c) + 1}" for k, c in enumerate(binned)]
    return columns + pieces
