"""Fills the gaps of a column from other cells of their rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.encoding.basis import Basis
from autonn.tables.encoding.encoder import Encoder

BLOCK_ROWS = 2000
"""Gaps whose distances to all donors are held at once."""


@dataclass(frozen=True)
class Regression:
    """weights : (n_features + 1, n_outputs), with the bias last. A category has an output for each
              level, and the largest wins.
    ends    : of a number's range; none for a category
    """

    weights: Array
    ends: list[float]

    def fills(self, X: Array) -> Array:
        outputs = X @ self.weights[:-1] + self.weights[-1]
        return outputs[:, 0].clip(*self.ends) if self.ends else outputs.argmax(axis=1)


@dataclass(frozen=True)
class HotDeck:
    """donors : (n_donors, n_features), training rows; values : what each has in the column"""

    donors: Array
    values: Array

    def fills(self, X: Array) -> Array:
        """Whole numbers sum exactly, so equally near donors are so in any batch of rows."""
        rows, donors = (np.round(1024 * each.astype(float)) for each in (X, self.donors))
        return self.values[(np.square(donors).sum(axis=1) - 2 * rows @ donors.T).argmin(axis=1)]


@dataclass(frozen=True)
class Filler:
    """helpers : the columns that tell most of the column `name`; basis : makes their features"""

    name: str
    helpers: Encoder
    basis: Basis
    rule: Regression | HotDeck

    @property
    def helper_names(self) -> list[str]:
        return [each.name for each in self.helpers.inputs]

    def filled(self, column: Column, others: Mapping[str, Column]) -> Column:
        """A helper that is not among `others` has a gap in every row."""
        if not len(gaps := np.flatnonzero(column.missing)):
            return column
        fills = np.zeros_like(column.values)
        for rows in np.split(gaps, range(BLOCK_ROWS, len(gaps), BLOCK_ROWS)):
            cells = [
                replace(others[each.name].take(rows), fills=None)
                if each.name in others
                else Column(
                    each.name,
                    each.kind,
                    np.full(len(rows), -1 if each.kind == "category" else np.nan),
                )
                for each in self.helpers.inputs
            ]
            fills[rows] = self.rule.fills(
                self.basis.features(self.helpers.encode(cells, len(rows)))
            )
        return replace(column, fills=fills)
