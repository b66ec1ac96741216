"""The ratios and products that some inputs allow, with their values on a few rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from autonn.model.construction import can_divide, can_enter
from autonn.sampling import Array
from autonn.strategies.sources import Pair
from autonn.tables.encoding.basis import tamed
from autonn.training.entries import FeatureCache


@dataclass(frozen=True)
class Pairing:
    """columns : (2 * n_sources, n_rows), centred: each one's squashed values, then their squares
    squares : the sum of each row's
    """

    sources: list[int]
    columns: Array
    squares: Array

    @classmethod
    def of(cls, cache: FeatureCache, among: Sequence[int], kinds: Sequence[str]) -> "Pairing":
        data = cache.entries.data
        starts = np.searchsorted(data.owners, among)
        bounds = data.bounds[:, starts]
        free = data.directions.features[starts] == 0 if data.directions else True
        places, divides = np.flatnonzero(can_enter(bounds) & free).tolist(), can_divide(bounds)
        allowed = {
            "ratio": [(a, b) for a, b in permutations(places, 2) if divides[b]],
            "product": list(combinations(places, 2)),
        }
        if not (pairs := [(kind, a, b) for kind in kinds for a, b in allowed[kind]]):
            return cls([], np.zeros((0, len(cache.rows))), np.zeros(0))
        X = np.array([cache.of_input(i)[:, 0] for i in among]) - bounds[2, :, None]
        made = np.array([X[a] / X[b] if kind == "ratio" else X[a] * X[b] for kind, a, b in pairs])
        made -= made.mean(axis=1, keepdims=True)
        made = tamed(made / (np.abs(made).mean(axis=1, keepdims=True) + 1e-30))
        columns = np.vstack([made, np.square(made)])
        columns -= columns.mean(axis=1, keepdims=True)
        sources = [Pair(kind, among[a], among[b]).source for kind, a, b in pairs]
        return cls(sources, columns, np.square(columns).sum(axis=1))
