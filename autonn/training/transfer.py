"""The transfer set: the rows that a teacher labels for its students.

They are the real rows, and many more that are each made of two near neighbours (MUNGE; Bucila,
Caruana and Niculescu-Mizil 2006). Only their recipe is kept, so a wide table costs no memory.
"""

from dataclasses import dataclass

import numpy as np

from autonn.problem.splits import TRAIN, VALID
from autonn.sampling import Array, Rows, some_rows
from autonn.strategies.messages import Inputs
from autonn.tables.encoding.basis import SAMPLE_ROWS, Basis
from autonn.training.data import TrainingData

JUDGING_ROWS = 2000
"""The first rows of the order, and real ones as far as there are any. Evolution trains no student
on them and judges all on them, so their distances are paired."""
MADE_ROWS = 16_000
"""About ten for each weight of a large student."""
BLOCK, LEAST_BLOCKS = 128, 4
"""A row's neighbour is the nearest in a random block of this many rows, so it differs each time.
A short table is still cut into so many blocks."""
MOST_COMPARED = 40
"""Inputs by which rows are compared. With more, none is near another."""
NEARNESS = 3
"""A share is a uniform number to this power, so most values stay near the first parent's."""
SHARES, STRIDE = 2**15 + 3, 7919
"""Random shares, along which each input reads from its own place on, and the gap between two."""


@dataclass(frozen=True)
class TransferRows:
    """The first rows are real: those of the data's sample, in order.

    places  : (n_real,), where they are among the data's
    parents : (2, n_rows), places among the real rows; a real row is both of its own
    shares  : of the second parent in a value
    stride  : 0 gives all inputs of a row the same share, so that it lies between its parents
    order   : the rows to learn from, at random: first those that judge, then real and made in turn
    held    : real rows that are held back, and of which no row is made
    """

    data: TrainingData
    places: Array
    parents: Array
    weights: Array
    shares: Array
    stride: int
    order: Array
    held: Array

    @classmethod
    def of(cls, data: TrainingData, likeliest: Inputs, split: str | None) -> "TransferRows":
        """split : has the one fold that is held back"""
        rng, sample = np.random.default_rng(data.seed), data.sample(fidelity=1)
        places = np.arange(len(data.Y))[sample.rows]
        roles = data.splits[split][0, places] if split else np.full(len(places), TRAIN)
        real, columns = np.flatnonzero(roles == TRAIN), data.columns(likeliest[:MOST_COMPARED])
        Z = data.Z.part(places[real], columns)
        X = Basis.fit(Z, data.numeric[columns], "plain").features(Z[:])
        # Whole numbers sum exactly, so nothing here depends on how BLAS shares out its work.
        points = np.round(16 * X.clip(-8, 8)).astype(np.float64)
        made = real[neighbours(points, rng)]
        parents = np.hstack([np.tile(np.arange(len(places)), (2, 1)), made])
        rows = np.concatenate([rng.permutation(real), len(places) + np.arange(MADE_ROWS)])
        turns = np.concatenate([np.arange(len(real)) - JUDGING_ROWS, np.arange(MADE_ROWS)])
        return cls(
            data=data,
            places=places,
            parents=parents,
            weights=data.weights_of(sample)[parents[0]],
            shares=rng.random(SHARES, np.float32) ** NEARNESS,
            stride=STRIDE,
            order=rows[np.argsort(turns, kind="stable")],
            held=np.flatnonzero(roles == VALID),
        )

    @property
    def n_real(self) -> int:
        return len(self.places)

    def __len__(self) -> int:
        return len(self.weights)

    def matrix(self, rows: Rows, columns: Array) -> Array:
        """(n_rows, n_columns), as the encoder would give it. An indicator is one parent's."""
        data, numbers = self.data, np.arange(len(self))[rows]
        first, second = (data.Z.part(self.places[p], columns)[:] for p in self.parents[:, rows])
        shares = self.shares[(numbers[:, None] + self.stride * data.owners[columns]) % SHARES]
        return first + np.where(data.numeric[columns], shares, shares.round()) * (second - first)

    def basis(self, columns: Array, kinds: str | list[str]) -> Basis:
        data = self.data
        Z = data.Z.part(some_rows(len(data.Y), SAMPLE_ROWS), columns)
        return Basis.fit(Z, data.numeric[columns], kinds, data.bounds[:, columns])


def neighbours(points: Array, rng: np.random.Generator) -> Array:
    """(2, MADE_ROWS): every row about equally often, and beside each a near one."""
    n_rows = len(points)
    size = min(BLOCK, max(2, n_rows // LEAST_BLOCKS), n_rows)
    n_each, n_blocks = n_rows // size, -(-MADE_ROWS // size)
    shuffles = [rng.permutation(n_rows)[: n_each * size] for _ in range(-(-n_blocks // n_each))]
    blocks = np.concatenate(shuffles).reshape(-1, size)[:n_blocks]
    some = points[blocks]
    distances = np.square(some).sum(axis=2)[:, None] - 2 * some @ some.transpose(0, 2, 1)
    distances[:, np.arange(size), np.arange(size)] = np.inf
    nearest = np.take_along_axis(blocks, distances.argmin(axis=2), axis=1)
    return np.array([blocks.ravel(), nearest.ravel()])[:, :MADE_ROWS]
