"""Trains finished networks on all of a search's rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from autonn.assessment.splits import TRAIN, VALID
from autonn.networks.families import FAMILIES
from autonn.networks.losses import loss_for, probabilities
from autonn.networks.stack import Array, Member, Weights, select
from autonn.runs.data import Data, steps_of
from autonn.runs.features import Features
from autonn.runs.job import Job, Pace
from autonn.strategies.messages import Genome, Result

AVERAGED = 0.7
"""An average of networks is less overconfident than one, and needs this power of its correction."""


@dataclass(frozen=True)
class Refit(Job):
    """A committee of `size` networks for one genome, with what its validation taught in `lessons`.

    Where training was best stopped early, each network leaves out a fold that tells it when to
    stop. Otherwise, or where there are no such folds, each trains on all rows.
    """

    genomes: Sequence[Genome]
    fidelity: float
    lessons: Result
    size: int
    essential: bool = field(default=False, repr=False)

    def run(self, data: Data, pace: Pace) -> dict[str, Any]:
        """The fields of a `Committee`."""
        early = self.lessons.halt < 0.5 or bool(self.genomes[0].training.patience)
        bagged = early and "committee" in data.splits
        features, weights = self.train(data, slice(None), pace, bagged)
        gain, offset = self.outputs(data)
        return {
            "architecture": asdict(self.genomes[0].architecture),
            "basis": vars(features.parts[0][1]),
            "weights": sound(weights, self.size),
            "gain": gain,
            "offset": offset,
            "factors": data.rule.with_cut(self.lessons.cut),
        }

    def train(
        self, data: Data, rows: Array | slice, pace: Pace, bagged: bool
    ) -> tuple[Features, Weights]:
        first = self.genomes[0]
        features = Features.of(
            data, rows, [g.inputs for g in self.genomes], first.architecture.numbers
        )
        Y, row_weights = data.Y[rows], data.weights[rows].astype(np.float32)
        roles = (
            data.splits["committee"][:, rows] if bagged else np.full((1, len(Y)), TRAIN, np.int8)
        )
        train, stopping = row_weights * (roles == TRAIN), row_weights * (roles == VALID)
        members = [
            Member(
                genome.architecture,
                genome.training,
                features.masks[genome.inputs],
                train[i % len(roles)],
                data.seed_of(2, i),
                stopping[i % len(roles)],
            )
            for genome in self.genomes
            for i in range(self.size)
        ]
        # With far more rows than the search had, its moment of overfitting no longer holds.
        halt = 1.0 if bagged or len(Y) > 3 * data.n_rows(self.fidelity) else self.lessons.halt
        steps = steps_of(first, self.fidelity, len(Y))
        stack = features.stack(data, rows, members, steps, data.seed_of(2), pace)
        juries = np.eye(len(members), dtype=np.float32) if bagged else None
        stack = replace(stack, halt=halt, juries=juries)
        weights = FAMILIES[first.architecture.family].train(stack)
        weights.pop("halt", None)
        return features, weights

    def outputs(self, data: Data) -> tuple[Array, Array]:
        """The gain and offset that turn scores into the target's units or calibrated logits."""
        if not data.classify:
            return data.scale, data.centre
        prior = loss_for(True, data.Y.shape[1]).prior(
            np.average(data.Y, axis=0, weights=data.weights)
        )
        sharpness = self.lessons.sharpness ** (AVERAGED if self.size > 1 else 1)
        return np.full(len(prior), sharpness), (1 - sharpness) * prior


def sound(weights: Weights, n_members: int) -> Weights:
    """The members that did not diverge, or nothing if all did."""
    finite = np.ones(n_members, bool)
    for array in weights.values():
        finite &= np.isfinite(array).reshape(len(array), -1).all(axis=1)
    kept = select(weights, np.flatnonzero(finite).tolist()) if finite.any() else {}
    return {name: array.copy() for name, array in kept.items()}


@dataclass(frozen=True)
class Variants(Refit):
    """Several input sets under one architecture, trained alike, as a stack, to be compared."""

    def run(self, data: Data, pace: Pace) -> Any:
        """(n_genomes, n_held_rows, n_outputs or n_classes): predictions for the held rows."""
        features, weights = self.train(data, data.sample(self.fidelity), pace, bagged=False)
        shape = self.genomes[0].architecture
        scores = FAMILIES[shape.family].predict(weights, shape, features.of_rows(data.held))
        gain, offset = self.outputs(data)
        values = (
            np.nan_to_num(scores).transpose(1, 0, 2) * gain[:, None, None] + offset[:, None, None]
        )
        values = probabilities(values) if data.classify else values
        values = values.reshape(len(values), len(self.genomes), self.size, -1).mean(axis=2)
        return values.transpose(1, 2, 0).astype(np.float32)
