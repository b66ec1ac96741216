"""Combinations of values that training never had, although it had each of the values.

Numbers that follow from the others are held to that, which catches one bad channel of a spectrum.
Any other pattern, a ring or a label that rules another out, shows as empty cells in a pair's table.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.sampling import Array

FALSE_ALARMS = 0.005
"""The share of ordinary rows that each of the two tests may flag."""
LEAST_R2, LEAST_ERRORS = 0.5, 5
"""A number is held to the others if they explain this share of it, and within so many errors."""
ROWS_PER_NUMBER, RIDGE = 8, 1e-9
"""The rows that a regression needs for each of its terms; and what keeps exact sums solvable."""
LEAST_EXPECTED, MOST_PAIRS = 7, 60
"""An empty cell counts if chance would have put so many rows in it. Each pair costs time."""


@dataclass(frozen=True)
class Lines:
    """The regression of each of some numbers on all the others.

    inputs, held : places among the model's inputs: of all the numbers, and of those that are held
    residuals    : (n_inputs, n_held), turns centred values into each one's residual
    limits       : (n_held,)
    """

    inputs: list[int]
    held: list[int]
    means: Array
    residuals: Array
    limits: Array

    @classmethod
    def fit(cls, X: Array, inputs: Sequence[int]) -> "Lines | None":
        """X : (n_rows, n_inputs), the likeliest first. It takes those that seldom have a gap."""
        whole = (np.isnan(X).sum(axis=0) <= len(X) / 20) & ~np.isnan(X).all(axis=0)
        taken = np.flatnonzero(whole)[: len(X) // ROWS_PER_NUMBER]
        X = X[:, taken][~np.isnan(X[:, taken]).any(axis=1)]
        if len(X) < 2 * ROWS_PER_NUMBER or (varies := np.ptp(X, axis=0) > 0).sum() < 2:
            return None
        X, taken = X[:, varies], taken[varies]
        means, spreads = X.mean(axis=0), X.std(axis=0)
        Z = (X - means) / spreads
        precision = np.linalg.inv(Z.T @ Z / len(Z) + RIDGE * np.eye(len(taken)))
        if not (held := np.flatnonzero(precision.diagonal() * (1 - LEAST_R2) > 1)).size:
            return None
        roots, weighted = np.sqrt(precision.diagonal()[held]), Z @ precision
        errors = weighted[:, held] / roots
        # Each as if its row had been left out of the regression, as a new row is.
        leverage = (1 + np.einsum("ri,ri->r", weighted, Z)[:, None] - np.square(errors)) / len(Z)
        worst = np.abs(errors / np.maximum(1 - leverage, 0.01)).max(axis=1)
        limit = max(LEAST_ERRORS, np.quantile(worst, 1 - FALSE_ALARMS, method="higher"))
        residuals = precision[:, held] / roots**2 * spreads[held] / spreads[:, None]
        places = np.asarray(inputs)[taken]
        limits = limit * spreads[held] / roots
        return cls(places.tolist(), places[held].tolist(), means, residuals, limits)

    def errors(self, values: Sequence[Array]) -> Array:
        """(n_held, n_rows), from the values of `inputs`. A row with a gap has none."""
        centred = np.array(values) - self.means[:, None]
        return np.nan_to_num(self.residuals.T @ centred, copy=False)


@dataclass(frozen=True)
class Pair:
    """empty : for each bin of the first input and each of the second, whether no row is there"""

    first: int
    second: int
    empty: Array


@dataclass(frozen=True)
class Crossing:
    """The table of two inputs' bins. The last bin of each is for gaps, and is never expected.

    alone : the cells that hold a single row or group, which would be empty without it
    """

    counts: Array
    expected: Array
    alone: Array

    @classmethod
    def of(cls, bins: tuple[Array, Array], shape: tuple[int, int], firsts: Array) -> "Crossing":
        """firsts : one row of each group, or of each set of copies"""
        cells = bins[0] * shape[1] + bins[1]
        counts = apart = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        if len(firsts) < len(cells):
            apart = np.bincount(cells[firsts], minlength=counts.size).reshape(shape)
        known, expected = apart[:-1, :-1], np.zeros(shape)
        expected[:-1, :-1] = np.outer(known.sum(axis=1), known.sum(axis=0)) / max(1, known.sum())
        return cls(counts, expected, expected[apart == 1])


def empty_cells(crossings: dict[tuple[int, int], Crossing], n_units: int) -> list[Pair]:
    """Those that are so surprising that few rows of training would have been flagged themselves."""
    alone = np.sort(np.concatenate([[0.0], *(each.alone for each in crossings.values())]))[::-1]
    least = max(LEAST_EXPECTED, alone[min(int(FALSE_ALARMS * n_units), len(alone) - 1)])
    pairs = [
        Pair(*places, (each.counts == 0) & (each.expected > least))
        for places, each in crossings.items()
    ]
    pairs = [pair for pair in pairs if pair.empty.any()]
    pairs.sort(key=lambda pair: -crossings[pair.first, pair.second].expected[pair.empty].sum())
    return pairs[:MOST_PAIRS]
