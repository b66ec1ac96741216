"""Lays out a picture of the committee's first network, with its weights."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from autonn.model.predictor import Predictor
from autonn.sampling import Array

MOST_UNITS, MOST_INPUTS = 16, 30
"""More would blur into one band."""
WIDTH, LEFT, RIGHT, GAP = 520, 160, 500, 20
"""In pixels: the picture, its first and last layer, and from one unit to the next."""
FAINTEST, FEW_LINKS = 0.1, 200
"""A link below this share of its layer's strongest is left out, unless the layer has few."""


@dataclass(frozen=True)
class Drawing:
    """lines  : x and y of both ends, and the weight
    layers : x, the y of each unit that is drawn, and the number of all units
    labels : an input's name and y
    """

    width: int
    height: int
    lines: list[tuple[float, float, float, float, float]]
    layers: list[tuple[float, Array, int]]
    labels: list[tuple[str, float]]


def by_input(model: Predictor, layer: Array) -> Array:
    """(n_units, n_features + 1) weights as (n_units, n_inputs): all of an input's in one link."""
    if model.committee.curves:
        return layer[:, :-1]
    owners = model.source_of[model.committee.basis.sources]
    parts = [layer[:, :-1][:, owners == i] for i in range(len(model.sources))]
    return np.column_stack([np.linalg.norm(p, axis=1) * np.sign(p.sum(axis=1)) for p in parts])


def network(model: Predictor) -> Drawing | None:
    """Only a wide layer's strongest units are drawn. Other families get no picture."""
    weights, depth = model.committee.weights, len(model.committee.architecture.hidden)
    if not model.inputs or model.committee.architecture.family != "mlp":
        return None
    first, *later = (
        [weights[f"w{i}"][0] for i in range(depth + 1)] if depth else [weights["skip"][0]]
    )
    links = [by_input(model, first), *(layer[:, :-1] for layer in later)]
    strengths = [np.linalg.norm(links[0], axis=0)]
    strengths += [np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=0) for a, b in pairwise(links)]
    strengths.append(np.linalg.norm(links[-1], axis=1))
    shown = [
        np.sort(np.argsort(-each)[: MOST_UNITS if i else MOST_INPUTS])
        for i, each in enumerate(strengths)
    ]
    height = GAP * max(4, *map(len, shown)) + 30
    xs = np.linspace(LEFT, RIGHT, len(shown))
    ys = [((np.arange(len(units)) + 0.5) / len(units) * (height - 30)).round(1) for units in shown]
    joined = [(i, i + 1, link) for i, link in enumerate(links)]
    if depth and "skip" in weights:
        joined.append((0, depth + 1, by_input(model, weights["skip"][0])))
    lines = []
    for source, sink, link in joined:
        part = link[np.ix_(shown[sink], shown[source])] / (np.abs(link).max() + 1e-30)
        lines += [
            (xs[source], ys[source][j], xs[sink], ys[sink][i], part[i, j])
            for i, j in np.argwhere(np.abs(part) > (FAINTEST if link.size > FEW_LINKS else 0))
        ]
    return Drawing(
        width=WIDTH,
        height=height,
        lines=sorted(lines, key=lambda line: abs(line[4])),
        layers=[
            (x, column, len(strength))
            for x, column, strength in zip(xs, ys, strengths, strict=True)
        ],
        labels=[(model.sources[i].name, y) for i, y in zip(shown[0], ys[0], strict=True)],
    )
