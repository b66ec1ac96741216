"""How a network sees the scaled numbers: the `numbers` gene. No basis reads the target."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from autonn.sampling import Array, Rows, some_rows
from autonn.tables.encoding.compact import CompactMatrix
from autonn.tables.encoding.number import LARGEST


@dataclass(frozen=True)
class Kind:
    """bound : what it squashes its numbers to"""

    bound: float
    n_bins: int = 0


KINDS = {
    "linear": Kind(np.inf),
    "linear-bins": Kind(np.inf, 16),
    "plain": Kind(3),
    "log": Kind(3),
    "whitened": Kind(3),
    "coarse-bins": Kind(3, 3),
    "bins": Kind(3, 8),
    "fine-bins": Kind(10, 20),
}
SAMPLE_ROWS = 2000
"""Enough to place 20 bins; a basis is fitted for every stack, so it has to be quick."""
CLIP, RIDGE = 6.0, 1e-7
"""For whitening: the bound on a scaled value, so that one outlier sets no axis, and the share of
the largest variance that is added to each, so that rounding error is not blown up."""
MOST_STRETCH = 3
"""Of a squashed number, to give it unit spread. A linear one keeps its scale, or is narrowed."""
BIN_GAIN = 3.0
"""The length of all of a column's bins together. It makes them learn about as fast as it does."""
SMALL_AMOUNTS, FINEST = 0.1, 1e-3
"""An amount that can be zero has this quantile of its other values added before its logarithm is
taken. The second is a share of its scale, below which single precision has lost the value."""


def no_columns() -> Array:
    return np.zeros(0, int)


def empty() -> Array:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class Basis:
    """Matrix columns to features, in four steps, any of which may have nothing to do.

    1. Whiten: the columns `mixed`, clipped and less `mean`, are multiplied by `mixing`. Or take
       logarithms, of the columns `logged`, less `origin` and raised to at least `floor`.
    2. Squash: z / sqrt(1 + `softness` z^2), which tames outliers.
    3. Bin: one more feature for each entry of `binned`, that column clipped to `low`..`high`.
       The bins take the column as it was before squashing, so they keep a long tail straight.
       Those of a model of format 1 have `squashed_bins`.
    4. Standardise: all features are multiplied by `gain`, and `shift` is added.
    """

    mixed: Array
    mean: Array
    mixing: Array
    softness: Array
    binned: Array = field(default_factory=no_columns)
    low: Array = field(default_factory=empty)
    high: Array = field(default_factory=empty)
    gain: Array = field(default_factory=empty)
    shift: Array = field(default_factory=empty)
    squashed_bins: bool = False
    logged: Array = field(default_factory=no_columns)
    origin: Array = field(default_factory=empty)
    floor: Array = field(default_factory=empty)

    @classmethod
    def fit(
        cls,
        matrix: Array | CompactMatrix,
        numeric: Array,
        kind: str | Sequence[str],
        bounds: Array | None = None,
    ) -> "Basis":
        """matrix : (n_rows, n_columns); numeric, bounds : as an encoder gives them
        kind   : for all columns, or for each
        """
        Z, names = matrix[some_rows(len(matrix), SAMPLE_ROWS)], np.broadcast_to(kind, numeric.shape)
        bounds = np.full((3, len(numeric)), np.nan) if bounds is None else bounds
        bound = np.array([KINDS[name].bound for name in names.tolist()])
        n_bins = np.array([KINDS[name].n_bins for name in names.tolist()], int) * numeric
        mixed = np.flatnonzero(numeric & (names == "whitened"))
        mean, mixing = whitening(np.clip(Z[:, mixed], -CLIP, CLIP).astype(np.float64))
        logged = np.flatnonzero(numeric & (names == "log") & (bounds[0] >= bounds[2]))
        origin, floor = logarithms(Z[:, logged], bounds[:, logged])
        softness = (numeric / bound**2).astype(np.float32)
        softness[logged] = 0
        bare = cls(mixed, mean, mixing, softness, logged=logged, origin=origin, floor=floor)
        values = bare.squashed(Z)

        columns = np.flatnonzero(n_bins)
        edges = [bin_edges(Z[:, column], n_bins[column]) for column in columns]
        for column, each in zip(columns, edges, strict=True):
            if len(each):  # a sample seldom holds the extremes
                each[0] = np.fmin(each[0], bounds[0, column])
                each[-1] = np.fmax(each[-1], bounds[1, column])
        counts = np.array([len(each[1:]) for each in edges], int)
        binned = np.repeat(columns, counts)
        low = np.concatenate([empty(), *(each[:-1] for each in edges)])
        high = np.concatenate([empty(), *(each[1:] for each in edges)])

        least = np.where(bound == np.inf, 1, 1 / MOST_STRETCH)
        least[logged] = FINEST
        spread = np.where(numeric, np.maximum(values.std(axis=0), least), 1)
        bin_gain = BIN_GAIN / np.sqrt(np.repeat(counts, counts)) / (high - low)
        open_ended = (counts > 0) & (bound[columns] == np.inf)  # their outer pieces go on
        ends = np.cumsum(counts)[open_ended]
        low[ends - counts[open_ended]], high[ends - 1] = -LARGEST, LARGEST
        gain = np.concatenate([1 / spread, bin_gain]).astype(np.float32)
        means = np.concatenate([values.mean(0), np.clip(Z[:, binned], low, high).mean(0)])
        return replace(bare, binned=binned, low=low, high=high, gain=gain, shift=-means * gain)

    @property
    def sources(self) -> Array:
        """(n_features,): the matrix column behind each feature."""
        return np.concatenate([np.arange(len(self.softness)), self.binned])

    def squashed(self, Z: Array) -> Array:
        if len(self.mixed) or len(self.logged):
            Z = Z.copy()
            Z[:, self.logged] = np.log(np.maximum(Z[:, self.logged] - self.origin, self.floor))
            Z[:, self.mixed] = (np.clip(Z[:, self.mixed], -CLIP, CLIP) - self.mean) @ self.mixing
        return Z / np.sqrt(1 + self.softness * np.square(Z))

    def features(self, Z: Array) -> Array:
        """(n_rows, n_columns) to (n_rows, n_features)."""
        values = self.squashed(Z)
        if len(self.binned):
            binned = (values if self.squashed_bins else Z)[:, self.binned]
            bins = np.minimum(np.maximum(binned, self.low), self.high)
            values = np.concatenate([values, bins], axis=1)
        values *= self.gain
        values += self.shift
        return values


@dataclass(frozen=True)
class LazyFeatures:
    """The features of a matrix, made only for the rows that are asked for."""

    basis: Basis
    Z: Array | CompactMatrix
    dtype = np.dtype(np.float32)

    def __len__(self) -> int:
        return len(self.Z)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.Z), len(self.basis.gain)

    def __getitem__(self, rows: Rows) -> Array:
        return self.basis.features(self.Z[rows])


def tamed(Z: Array) -> Array:
    """Every column squashed as `plain` numbers are, so that no outlier decides a correlation."""
    return Z / np.sqrt(1 + np.square(Z / KINDS["plain"].bound))


def whitening(values: Array) -> tuple[Array, Array]:
    """The mean, and the symmetric matrix that decorrelates while changing columns least (ZCA)."""
    mean = values.mean(axis=0)
    if not values.size:
        return mean, np.zeros((0, 0))
    _, singular, axes = np.linalg.svd((values - mean) / np.sqrt(len(values)), full_matrices=False)
    variances = np.square(singular)
    return mean, axes.T / np.sqrt(variances + RIDGE * variances[0] + 1e-30) @ axes


def logarithms(Z: Array, bounds: Array) -> tuple[Array, Array]:
    """`Basis.origin` and `Basis.floor` for columns that are never negative."""
    lowest, _, origin = bounds.astype(np.float32)
    for i in np.flatnonzero(lowest - origin < FINEST):
        amounts = Z[Z[:, i] > lowest[i], i] - origin[i]
        origin[i] -= max(FINEST, np.quantile(amounts, SMALL_AMOUNTS) if len(amounts) else 1)
    return origin, (lowest - origin) / 2


def bin_edges(values: Array, n_bins: int) -> Array:
    """Quantiles, with no value counting for more than one bin, so a mass of zeros wastes none."""
    distinct, counts = np.unique(values, return_counts=True)
    mass = np.cumsum(np.minimum(counts, len(values) / n_bins))
    edges = distinct[np.searchsorted(mass, np.linspace(0, 1 - 1e-9, n_bins + 1) * mass[-1])]
    edges = edges[np.diff(edges, prepend=-np.inf) > 1e-3]
    return edges if len(edges) > 2 else edges[:0]
