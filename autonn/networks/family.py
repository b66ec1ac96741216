"""What every network family offers."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from autonn.networks.stack import Architecture, Member, Stack, Trained, Weights
from autonn.sampling import Array

BLOCK_ROWS = 512
"""Rows that are predicted at once; their activations stay in the cache."""
PARAMETER_NS, UNIT_NS, OUTPUT_NS = 0.075, 1.5, 8
"""Measured nanoseconds of training for each row shown: per parameter, hidden unit and output."""


class Family(ABC):
    """Trains a stack and predicts with it. A family holds no state."""

    name: str
    regresses = classifies = True
    descends = True
    """Whether it learns by gradient descent, and so reads a `Training`."""
    genes: tuple[str, ...] = ()
    """The fields of an architecture that it reads, beside `numbers`."""
    depths: tuple[int, ...] = (0,)
    numbers: str | None = None
    """The encoding that it starts from, if it has one of its own and the space allows it."""

    @abstractmethod
    def train(self, stack: Stack) -> Trained:
        """Train all members. None may depend on another, nor read rows that it weighs at 0."""

    @abstractmethod
    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        """(n_rows, n_features) to (n_members, n_outputs, n_rows): standard scores or logits."""

    @abstractmethod
    def parameters(self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int) -> int:
        """How many numbers one network keeps."""

    def work(
        self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int, n_seen: int
    ) -> float:
        """About how many nanoseconds one member takes to train, if it is shown `n_seen` rows."""
        parameters = self.parameters(shape, n_features, n_outputs, n_rows)
        return n_seen * (
            PARAMETER_NS * parameters + UNIT_NS * sum(shape.hidden) + OUTPUT_NS * n_outputs
        )

    def checkpoint(self, weights: Weights, index: int, member: Member) -> Weights:
        """One member's own weights for `Member.start`, or none if it can only start afresh."""
        return {}

    def relevance(self, weights: Weights, stack: Stack, n_inputs: int) -> Array:
        """(n_members, n_inputs): how much each member leans on each input. Here, all alike."""
        return np.ones((len(stack.members), n_inputs))

    def units(self, shape: Architecture, n_rows: int) -> tuple[int, ...]:
        """The widths to print between the inputs and the outputs."""
        return shape.hidden

    def normal(self, shape: Architecture) -> Architecture:
        """`shape` with the unread genes at rest, so that equal networks compare equal."""
        read = {gene: getattr(shape, gene) for gene in self.genes}
        return replace(Architecture(self.name, numbers=shape.numbers), **read)

    def predict(self, weights: Weights, architecture: Architecture, X: Any) -> Array:
        """`scores`, in blocks of rows that stay in the cache."""
        with np.errstate(all="ignore"):
            blocks = (X[i : i + BLOCK_ROWS] for i in range(0, max(1, len(X)), BLOCK_ROWS))
            return np.concatenate([self.scores(weights, architecture, b) for b in blocks], axis=2)
