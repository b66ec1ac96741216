"""Trains finished networks on all of a training set's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.execution.job import Job, Pace
from autonn.model.calibration import Calibration
from autonn.model.committee import Committee
from autonn.networks.families import FAMILIES
from autonn.networks.losses import loss_for
from autonn.networks.stack import Member, Weights, select
from autonn.problem.splits import TRAIN, VALID
from autonn.sampling import Sample
from autonn.strategies.messages import Fit, Genome
from autonn.training.cost_model import steps_of
from autonn.training.data import TrainingData
from autonn.training.features import Features

AVERAGED = 0.7
"""An average of networks is less overconfident than one, and needs this power of its correction."""
MANY_MORE_ROWS = 3
"""With this many times the rows that the search had, its moment of overfitting no longer holds."""
SEED = 2
"""Sets the random streams of finished networks apart from those of the search and of confirming."""


@dataclass(frozen=True)
class Recipe:
    """How to train `size` networks for each of some genomes, which differ only in their inputs.

    bagging : the split of which each network leaves out a fold
    blind   : whether that fold is to score it, and so may not tell it when to stop
    """

    genomes: Sequence[Genome]
    fidelity: float
    fit: Fit
    size: int
    bagging: str | None = None
    seed: int = SEED
    blind: bool = False

    def features(self, data: TrainingData, sample: Sample) -> Features:
        input_sets = [genome.inputs for genome in self.genomes]
        return Features.of(data, sample.rows, input_sets, self.genomes[0].architecture.numbers)

    def train(self, data: TrainingData, sample: Sample, features: Features, pace: Pace) -> Weights:
        first, weights = self.genomes[0], data.weights_of(sample).astype(np.float32)
        n_rows, roles = len(weights), np.full((1, len(weights)), TRAIN)
        if self.bagging:
            roles = data.splits[self.bagging][::-1, sample.rows]
        train, stopping = weights * (roles == TRAIN), weights * (roles == VALID)
        members = [
            Member(
                architecture=genome.architecture,
                training=genome.training,
                features=features.masks[genome.inputs],
                rows=train[i % len(roles)],
                seed=data.seed_of(self.seed, i),
                stopping=None if self.blind else stopping[i % len(roles)],
            )
            for genome in self.genomes
            for i in range(self.size)
        ]
        steps = steps_of(first, self.fidelity, n_rows)
        stack = features.stack(data, sample.rows, members, steps, data.seed_of(self.seed), pace)
        if self.bagging and not self.blind:
            stack = replace(stack, monitored=np.eye(len(members), dtype=np.float32))
        elif first.architecture.is_solved or n_rows <= MANY_MORE_ROWS * data.n_rows(self.fidelity):
            stack = replace(stack, stop_at=self.fit.stop_at)
        return FAMILIES[first.architecture.family].train(stack).weights

    def calibration(self, data: TrainingData) -> Calibration:
        if not data.classify:
            return data.to_units
        mean = np.average(data.Y, axis=0, weights=data.weights)
        prior = loss_for(True, data.Y.shape[1]).prior(mean)
        return Calibration.of_logits(
            prior, self.fit.logit_scale ** (AVERAGED if self.size > 1 else 1)
        )


@dataclass(frozen=True)
class Refitted:
    """`committee` is None if every network diverged."""

    committee: Committee | None


@dataclass(frozen=True)
class Refit(Job[TrainingData, Refitted]):
    """The committee of one genome."""

    recipe: Recipe
    answer_type = Refitted

    def run(self, data: TrainingData, pace: Pace) -> Refitted:
        recipe, (genome,) = self.recipe, self.recipe.genomes
        sample = data.final_sample()
        features = recipe.features(data, sample)
        weights = recipe.train(data, sample, features, pace)
        if not (sound := finite_members(weights, recipe.size)):
            return Refitted(None)
        committee = Committee(
            architecture=genome.architecture,
            basis=features.parts[0].basis,
            weights={name: array.copy() for name, array in select(weights, sound).items()},
            calibration=recipe.calibration(data),
            factors=data.rule.factors_at(recipe.fit.threshold),
        )
        return Refitted(committee)


def finite_members(weights: Weights, n_members: int) -> list[int]:
    finite = np.ones(n_members, bool)
    for array in weights.values():
        finite &= np.isfinite(array).reshape(len(array), -1).all(axis=1)
    return np.flatnonzero(finite).tolist()
