"""What a family is asked to train: a stack of networks that share their rows and features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.sampling import Array, keeping_rare

Weights = dict[str, Array]
"""A trained stack. Axis 0 is the member; an array that all members share has length 1 there."""


@dataclass(frozen=True, slots=True)
class Architecture:
    """A network's shape. A family ignores the fields that mean nothing to it."""

    family: str = "mlp"
    hidden: tuple[int, ...] = ()
    activation: str = "relu"
    skip: bool = False
    numbers: str = "plain"
    spread: float = 1.0

    @property
    def is_solved(self) -> bool:
        """A ridge or logistic regression on its features, which needs no training by descent."""
        return self.family == "mlp" and not self.hidden and self.numbers.startswith("linear")

    @property
    def is_linear(self) -> bool:
        return self.is_solved and self.numbers == "linear"


LINEAR, PIECEWISE = Architecture(numbers="linear"), Architecture(numbers="linear-bins")


@dataclass(frozen=True, slots=True)
class Training:
    """How a network learns. `docs/search-spaces.md` explains each field."""

    optimiser: str = "adamw"
    learning_rate: float = 0.015
    weight_decay: float = 0.0
    input_penalty: float = 0.0
    length: float = 1.0
    batch_size: int = 128
    epochs: int = 0
    patience: int = 0
    momentum: float = 0.5
    rate_decay: bool = True
    offset: float = 0.0
    temperature: float = 0.0


@dataclass(frozen=True)
class Member:
    """One network of a stack.

    features : (n_features,), True where it may read the feature
    rows     : (n_rows,), its training weight for each row; 0 outside its fold
    stopping : (n_rows,), the weight of each row in its validation loss, for early stopping
    start    : weights to continue from, as `Family.checkpoint` gives them
    """

    architecture: Architecture
    training: Training
    features: Array
    rows: Array
    seed: int
    stopping: Array | None = None
    start: Weights | None = None


@dataclass(frozen=True)
class Directions:
    """Output k may only rise with feature j if `outputs[k] * features[j]` is 1, and only fall if
    it is -1. A feature with 0 is free."""

    features: Array
    outputs: Array


@dataclass(frozen=True)
class Stack:
    """Members of one family, depth, activation, optimiser and batch size, and their data.

    X      : (n_rows, n_features); only its shape, its type and `X[rows]` are used, so a table too
             long to expand at once may stand in for it
    Y      : (n_rows, n_outputs): standardised numbers, a 0/1 column, or one-hot classes
    owners : (n_features,), the input behind each feature; the input penalty groups by it
    detail : (n_features,), True for features that start switched off and have to earn weight
    monitored : (n_members, n_members), 1 where the row's member stops early by the validation
             loss of the column's; a member that monitors none trains to the end
    stop_at : the share of the schedule after which training stops
    pace   : takes the share of the steps that is done, and gives the share of the schedule
             that should be; it may raise, to abandon the training
    power  : of the Tweedie loss, under a log link; then Y are numbers over their mean
    """

    X: Any
    Y: Array
    classify: bool
    members: Sequence[Member]
    steps: int
    seed: int = 0
    owners: Array | None = None
    detail: Array | None = None
    monitored: Array | None = None
    stop_at: float = 1.0
    pace: Callable[[float], float] = float
    power: float = 0
    directions: Directions | None = None

    @property
    def architecture(self) -> Architecture:
        return self.members[0].architecture

    @property
    def training(self) -> Training:
        return self.members[0].training

    @property
    def batch_size(self) -> int:
        return min(self.training.batch_size, len(self.X))

    @property
    def input_of(self) -> Array:
        return np.arange(self.X.shape[1]) if self.owners is None else self.owners

    def each(self, value: Callable[[Member], object]) -> Array:
        """One value per member, as an array of the data's type."""
        return np.array([value(member) for member in self.members], self.X.dtype)


@dataclass(frozen=True)
class Trained:
    """stop_at : (n_members,), the share of the schedule at which each member's weights were
    taken; None for a family that has no schedule
    """

    weights: Weights
    stop_at: Array | None = None


def thinned(stack: Stack, most: int) -> Stack:
    """On a weighted sample of about `most` rows, whose features are then a real array."""
    sample = keeping_rare(stack.Y, most)
    rows, factors = sample.rows, sample.factors
    members = [
        replace(
            member,
            rows=member.rows[rows] * factors,
            stopping=None if member.stopping is None else member.stopping[rows] * factors,
        )
        for member in stack.members
    ]
    return replace(stack, X=stack.X[rows], Y=stack.Y[rows], members=members)


def select(weights: Weights, members: Sequence[int]) -> Weights:
    """The weights of some members only."""
    return {name: a if len(a) == 1 else a[list(members)] for name, a in weights.items()}


def with_ones(X: Array) -> Array:
    """`X` with a last column of ones, so that a bias is one more weight."""
    padded = np.ones((*X.shape[:-1], X.shape[-1] + 1), X.dtype)
    padded[..., :-1] = X
    return padded
