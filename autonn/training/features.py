"""The one feature matrix that the networks of a stack share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.execution.job import Pace
from autonn.networks.stack import Member, Stack
from autonn.sampling import Array
from autonn.strategies.messages import Inputs
from autonn.tables.encoding.basis import Basis, LazyFeatures
from autonn.training.data import TrainingData
from autonn.training.filling import ClassFilled

FEATURE_BYTES = 16
"""Making the features takes about three more arrays of their size, in single precision."""


@dataclass(frozen=True)
class Part:
    """Some matrix columns, and the basis that makes a run of features of them."""

    columns: Array
    basis: Basis


@dataclass(frozen=True)
class Features:
    """X      : (n_rows, n_features), lazy if it would not fit the memory budget
    owners : (n_features,), the input behind each feature
    detail : (n_features,), True for bins
    masks  : for each input set, the features that it may read
    """

    X: Any
    owners: Array
    detail: Array
    masks: dict[Inputs, Array]
    parts: Sequence[Part]

    @classmethod
    def of(
        cls, data: TrainingData, rows: Array | slice, input_sets: Sequence[Inputs], kind: str
    ) -> "Features":
        """Only columns that some set uses. Whitening mixes columns, so there each has its own."""
        sets = list(dict.fromkeys(input_sets))
        pools = sets if kind == "whitened" else [tuple(sorted(set().union(*sets)))]
        parts, blocks, owners, detail = [], [], [], []
        for pool in pools:
            columns = data.columns(pool)
            Z = data.Z.part(rows, columns)
            basis = Basis.fit(Z, data.numeric[columns], kind, data.bounds[:, columns])
            parts.append(Part(columns, basis))
            blocks.append(LazyFeatures(basis, Z))
            owners.append(data.owners[columns][basis.sources])
            detail.append(np.arange(len(basis.sources)) >= len(columns))
        owner = np.concatenate(owners)
        pool_of = np.repeat(np.arange(len(pools)), [len(each) for each in owners])
        masks = {
            inputs: pool_of == i if kind == "whitened" else np.isin(owner, inputs)
            for i, inputs in enumerate(sets)
        }
        lazy = len(blocks) == 1 and FEATURE_BYTES * len(blocks[0]) * len(owner) > data.memory
        X = blocks[0] if lazy else np.concatenate([block[:] for block in blocks], axis=1)
        return cls(X, owner, np.concatenate(detail), masks, parts)

    def stack(
        self,
        data: TrainingData,
        rows: Array | slice,
        members: list[Member],
        steps: int,
        seed: int,
        pace: Pace,
    ) -> Stack:
        sources = np.concatenate([part.columns[part.basis.sources] for part in self.parts])
        stack = data.stack(self.X, data.Y[rows], sources, members, steps)
        if data.class_filled:
            stack = self.filled_by_class(stack, np.arange(len(data.Y))[rows], data.class_filled)
        return replace(stack, seed=seed, owners=self.owners, detail=self.detail, pace=pace)

    def filled_by_class(self, stack: Stack, rows: Array, filled: ClassFilled) -> Stack:
        """A row that one member trains on is validated by another. So its class goes only into a
        copy, below all other rows, which takes over its weight in training and has none else."""
        _, gappy, copies = np.intersect1d(rows, filled.rows, return_indices=True)

        def moved(member: Member) -> Member:
            weights, stopping = np.append(member.rows, member.rows[gappy]), member.stopping
            weights[gappy] = 0
            stopping = None if stopping is None else np.pad(stopping, (0, len(gappy)))
            return replace(member, rows=weights, stopping=stopping)

        return replace(
            stack,
            X=np.concatenate([stack.X[:], self.of_rows(filled.Z[copies])]),
            Y=np.concatenate([stack.Y, stack.Y[gappy]]),
            members=list(map(moved, stack.members)),
        )

    def of_rows(self, Z: Array) -> Array:
        """The same features for other rows of the whole encoded matrix."""
        return np.concatenate(
            [part.basis.features(Z[:, part.columns]) for part in self.parts], axis=1
        )
