"""How a network sees the scaled numbers: the `numbers` gene. No basis reads the target."""

from dataclasses import dataclass

import numpy as np

from autonn.sampling import Array, Rows, some_rows
from autonn.tables.encoding.compact import CompactMatrix
from autonn.tables.encoding.number import LARGEST

BINS = {"linear": 0, "linear-bins": 16, "plain": 0, "whitened": 0, "bins": 8, "fine-bins": 20}
SQUASH = {
    "linear": np.inf,
    "linear-bins": np.inf,
    "plain": 3,
    "whitened": 3,
    "bins": 3,
    "fine-bins": 10,
}
"""The bound that each kind squashes its numbers to."""
SAMPLE_ROWS = 2000
"""Enough to place 20 bins; a basis is fitted for every stack, so it has to be quick."""
CLIP, RIDGE = 6.0, 1e-7
"""For whitening: the bound on a scaled value, so that one outlier sets no axis, and the share of
the largest variance that is added to each, so that rounding error is not blown up."""
MOST_STRETCH = 3
"""Of a squashed number, to give it unit spread. A linear one keeps its scale, or is narrowed."""
BIN_GAIN = 3.0
"""The length of all of a column's bins together. It makes them learn about as fast as it does."""


@dataclass(frozen=True)
class Basis:
    """Matrix columns to features, in four steps, any of which may have nothing to do.

    1. Whiten: the columns `mixed`, clipped and less `mean`, are multiplied by `mixing`.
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
    binned: Array
    low: Array
    high: Array
    gain: Array
    shift: Array
    squashed_bins: bool = False

    @classmethod
    def fit(
        cls, matrix: Array | CompactMatrix, numeric: Array, kind: str, bounds: Array | None = None
    ) -> "Basis":
        """matrix : (n_rows, n_columns); numeric, bounds : as an encoder gives them"""
        Z = matrix[some_rows(len(matrix), SAMPLE_ROWS)]
        mixed = np.flatnonzero(numeric & (kind == "whitened"))
        mean, mixing = whitening(np.clip(Z[:, mixed], -CLIP, CLIP).astype(np.float64))
        softness = (numeric / SQUASH[kind] ** 2).astype(np.float32)
        none = np.zeros(0, np.float32)
        bare = cls(mixed, mean, mixing, softness, np.zeros(0, int), none, none, none, none)
        values = bare.squashed(Z)

        columns = np.flatnonzero(numeric & bool(BINS[kind]))
        edges = [bin_edges(Z[:, column], BINS[kind]) for column in columns]
        for column, each in zip(columns, edges, strict=True):
            if bounds is not None and len(each):  # a sample seldom holds the extremes
                each[0] = np.fmin(each[0], bounds[0, column])
                each[-1] = np.fmax(each[-1], bounds[1, column])
        counts = np.array([len(each[1:]) for each in edges], int)
        binned = np.repeat(columns, counts)
        low = np.concatenate([none, *(each[:-1] for each in edges)])
        high = np.concatenate([none, *(each[1:] for each in edges)])

        least = 1 if SQUASH[kind] == np.inf else 1 / MOST_STRETCH
        spread = np.where(numeric, np.maximum(values.std(axis=0), least), 1)
        bin_gain = BIN_GAIN / np.sqrt(np.repeat(counts, counts)) / (high - low)
        if SQUASH[kind] == np.inf:  # the outer pieces go on past the data
            ends = np.cumsum(counts)[counts > 0]
            low[ends - counts[counts > 0]], high[ends - 1] = -LARGEST, LARGEST
        gain = np.concatenate([1 / spread, bin_gain]).astype(np.float32)
        means = np.concatenate([values.mean(0), np.clip(Z[:, binned], low, high).mean(0)])
        return cls(mixed, mean, mixing, softness, binned, low, high, gain, -means * gain)

    @property
    def sources(self) -> Array:
        """(n_features,): the matrix column behind each feature."""
        return np.concatenate([np.arange(len(self.softness)), self.binned])

    def squashed(self, Z: Array) -> Array:
        if len(self.mixed):
            Z = Z.copy()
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


def whitening(values: Array) -> tuple[Array, Array]:
    """The mean, and the symmetric matrix that decorrelates while changing columns least (ZCA)."""
    mean = values.mean(axis=0)
    if not values.size:
        return mean, np.zeros((0, 0))
    _, singular, axes = np.linalg.svd((values - mean) / np.sqrt(len(values)), full_matrices=False)
    variances = np.square(singular)
    return mean, axes.T / np.sqrt(variances + RIDGE * variances[0] + 1e-30) @ axes


def bin_edges(values: Array, n_bins: int) -> Array:
    """Quantiles, with no value counting for more than one bin, so a mass of zeros wastes none."""
    distinct, counts = np.unique(values, return_counts=True)
    mass = np.cumsum(np.minimum(counts, len(values) / n_bins))
    edges = distinct[np.searchsorted(mass, np.linspace(0, 1 - 1e-9, n_bins + 1) * mass[-1])]
    edges = edges[np.diff(edges, prepend=-np.inf) > 1e-3]
    return edges if len(edges) > 2 else edges[:0]
