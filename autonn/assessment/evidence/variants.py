"""Which variants of the selected inputs to train: each left out, and others added or swapped in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from autonn.sampling import Array, some_rows
from autonn.strategies.messages import Inputs
from autonn.tables.encoding.basis import tamed
from autonn.tables.encoding.compact import CompactMatrix

OTHERS = 20
"""How many other columns are tried. Half may be nearest relatives, and a quarter copies."""
RELATED, TWIN, COPY = 0.3, 0.9, 0.98
"""The correlation from which a column may stand in for an input; from which it is always tried as
a swap; and from which it is tried even if it is not the input's nearest."""
GROUPED = 0.8
"""Selected inputs that correlate this much stand in for each other, and are left out as one."""
CORRELATED_ROWS = 2000
"""Enough to tell those apart."""


@dataclass(frozen=True)
class Relative:
    input: int
    correlation: float


@dataclass(frozen=True)
class Swap:
    selected: int
    other: int


def relatedness(matrix: CompactMatrix, owners: Array, selected: Inputs) -> Array:
    """(n_selected, n_inputs): the strongest correlation between two inputs' matrix columns."""
    Z = tamed(matrix[some_rows(len(matrix), CORRELATED_ROWS)])
    Z = (Z - Z.mean(axis=0)) / (Z.std(axis=0) + 1e-9)
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    strongest = [np.abs(Z[:, owners == i].T @ Z).max(axis=0) / len(Z) for i in selected]
    related = np.maximum.reduceat(
        np.reshape(strongest, (len(selected), len(owners))), starts, axis=1
    )
    related[np.arange(len(selected)), list(selected)] = 0
    return related


@dataclass(frozen=True)
class Variants:
    """tested    : the selected inputs that are left out in turn
    groups    : those that stand in for each other
    others    : the columns tried as additions
    relatives : for a selected input, the selected one that is most like it
    """

    selected: Inputs
    tested: Inputs
    groups: Sequence[Inputs]
    others: Sequence[int]
    swaps: Sequence[Swap]
    relatives: dict[int, Relative]

    @classmethod
    def plan(
        cls, selected: Inputs, tested: Inputs, ranking: Sequence[int], related: Array
    ) -> "Variants":
        """The likeliest others: each input's nearest relative, its copies, then the best ranked."""
        inside = np.isin(np.arange(related.shape[1]), selected)

        def nearest(among: Array) -> dict[int, Relative]:
            rows = zip(tested, related * among, strict=True)
            return {i: Relative(int(r.argmax()), r.max()) for i, r in rows if r.max() >= RELATED}

        outside = nearest(~inside)
        closest = sorted(outside, key=lambda i: -outside[i].correlation)[: OTHERS // 2]
        swaps = [Swap(i, outside[i].input) for i in closest]
        closeness = related.max(axis=0, initial=0) * ~inside
        copies = np.flatnonzero(closeness >= COPY)[: OTHERS // 4].tolist()
        likeliest = [
            *(swap.other for swap in swaps),
            *copies,
            *(i for i in ranking if not inside[i]),
        ]
        others = list(dict.fromkeys(likeliest))[:OTHERS]
        swaps += [Swap(tested[related[:, j].argmax()], j) for j in others if closeness[j] >= TWIN]
        n_parts, part = connected_components(related[:, list(tested)] >= GROUPED, directed=False)
        parts = [tuple(np.array(tested)[part == k].tolist()) for k in range(n_parts)]
        groups = [each for each in parts if len(each) > 1]
        return cls(selected, tested, groups, others, list(dict.fromkeys(swaps)), nearest(inside))

    def changed(self, without: int | None = None, plus: int | None = None) -> Inputs:
        return tuple(sorted(i for i in (*self.selected, plus) if i is not None and i != without))

    def outside(self, group: Inputs) -> Inputs:
        return tuple(i for i in self.selected if i not in group)

    @property
    def input_sets(self) -> list[Inputs]:
        return [
            self.selected,
            *(self.changed(without=i) for i in self.tested),
            *map(self.outside, self.groups),
            *(self.changed(plus=other) for other in self.others),
            *(self.changed(swap.selected, swap.other) for swap in self.swaps),
        ]
