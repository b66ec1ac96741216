"""Retrains a network on other sets of inputs, to see what they predict for the evidence rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.assessment.folds import FoldData, OuterFold
from autonn.execution.job import Job, Pace, Round
from autonn.networks.families import FAMILIES
from autonn.sampling import Array
from autonn.strategies.messages import CONSTANT, Candidate, Inputs, Scored
from autonn.training.refit import Recipe
from autonn.training.stacking import stacks


@dataclass(frozen=True)
class Retrained:
    """values : (n_genomes, n_evidence_rows, n_outputs or n_classes)"""

    values: Array


@dataclass(frozen=True)
class Retrain(Job[FoldData, Retrained]):
    """Several input sets under one architecture, trained alike, as a stack, to be compared."""

    recipe: Recipe
    answer_type = Retrained

    def run(self, data: FoldData, pace: Pace) -> Retrained:
        recipe, sample = self.recipe, data.train.sample(self.recipe.fidelity)
        features, shape = recipe.features(data.train, sample), recipe.genomes[0].architecture
        weights = recipe.train(data.train, sample, features, pace)
        scores = FAMILIES[shape.family].predict(weights, shape, features.of_rows(data.held))
        by_genome = np.split(np.nan_to_num(scores), len(recipe.genomes))
        calibration = recipe.calibration(data.train)
        return Retrained(np.array([calibration.outputs(each) for each in by_genome]))


def retrain(
    fold: OuterFold,
    network: Scored,
    input_sets: Sequence[Inputs],
    size: int,
    bagging: str | None = None,
) -> Round[list[Array] | None]:
    """The predictions of a committee of `size` for each set, or None if time ran out."""
    size = network.genome.members(size)
    genomes = [replace(network.genome, inputs=each) if each else CONSTANT for each in input_sets]
    fidelity, fit = network.candidate.fidelity, network.result.fit
    batches = stacks([Candidate(genome, fidelity) for genome in genomes], fold.training, size)
    tasks = [
        fold.task(
            Retrain(Recipe([genomes[i] for i in batch.places], fidelity, fit, size, bagging)),
            batch.work,
        )
        for batch in batches
    ]
    values: dict[int, Array] = {}
    for batch, answer in zip(batches, (yield tasks), strict=True):
        if answer is None:
            return None
        values.update(zip(batch.places, answer.values, strict=True))
    return [values[i] for i in range(len(genomes))]
