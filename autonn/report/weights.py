"""A small network in full: how each input enters, and every weight."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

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
    outputs = [str(each) for each in findings.schema.classes or findings.schema.targets]
    return Listing(point, entries_of(point.model), layers_of(point.model, outputs))


def entries_of(model: Predictor) -> list[Entry]:
    curves, kinds = model.committee.curves, feature_kinds(model)
    found = [Entry(each.name, way_of(model, i), []) for i, each in enumerate(model.sources)]
    if curves:
        for owner, kind, weight in zip(curves.owners, kinds, curves.weights.tolist(), strict=True):
            if np.count_nonzero(curves.owners == owner) > 1:
                found[owner].parts.append(Row(kind or "its value", [weight]))
    return found


def layers_of(model: Predictor, outputs: list[str]) -> list[Layer]:
    """Of two classes, only the second has an output."""
    committee, sources = model.committee, [each.name for each in model.sources]
    weights, outputs = committee.weights, outputs[-len(committee.calibration.gain) :]
    if committee.calibration.ceiling is not None:
        outputs = [f"logarithm of {name}" for name in outputs]
    if not committee.curves:
        owners = model.source_of[committee.basis.sources]
        pairs = zip(owners, feature_kinds(model), strict=True)
        sources = [": ".join(filter(None, (sources[i], kind))) for i, kind in pairs]
    if not (hidden := committee.architecture.hidden):
        return [layer_of(sources, outputs, weights["skip"][0])]
    units = [[f"unit {depth + 1}.{i + 1}" for i in range(n)] for depth, n in enumerate(hidden)]
    ends = enumerate(pairwise([sources, *units, outputs]))
    layers = [layer_of(below, above, weights[f"w{i}"][0]) for i, (below, above) in ends]
    if "skip" in weights:
        layers[-1].rows[-1:-1] = layer_of(sources, outputs, weights["skip"][0]).rows[:-1]
    return layers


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
    basis, column = model.committee.basis, np.searchsorted(model.source_of, i)
    if isinstance(model.sources[i].known, Category):
        return "by its levels"
    if n_pieces := np.count_nonzero(basis.binned == column):
        return f"through a learnt curve of {n_pieces} straight pieces"
    if column in basis.logged:
        return "as its logarithm"
    return "with its outliers squashed" if basis.softness[column] else "as it is"


def feature_kinds(model: Predictor) -> list[str]:
    """Which of its input's features each is. A number's own value has no name."""
    kinds = []
    for each in (source.known for source in model.sources):
        if each is None:
            kinds.append("")
        elif isinstance(each, Category):
            named = dict(zip(each.slots, [*each.levels, "missing"], strict=True))
            n_levels = Counter(each.slots[:-1])
            kinds += ["others" if n_levels[slot] > 1 else named[slot] for slot in each.indicated]
            kinds += [f"effect {k + 1}" for k in range(each.effects.shape[1])]
        else:
            kinds += ["", *["missing"] * each.indicator]
            kinds += [f"calendar {k + 1}" for k in range(each.calendar.width)]
    binned = model.committee.basis.binned.tolist()
    return kinds + [f"piece {binned[:k].count(column) + 1}" for k, column in enumerate(binned)]
