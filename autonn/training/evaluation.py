"""The job that trains candidates in each fold, and scores them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.execution.job import Job, Pace
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Member, Stack, Weights, select
from autonn.sampling import Array
from autonn.strategies.messages import Candidate, Checkpoint, Extras, Inputs, Result
from autonn.training.cost_model import CostModel, steps_of
from autonn.training.data import TrainingData
from autonn.training.effects import input_effects, losses_without
from autonn.training.features import Features
from autonn.training.folds import Folds


@dataclass(frozen=True)
class FoldNetwork:
    """What is kept of the network of one candidate in one fold. All but two are extras.

    scores         : (n_outputs, n_validation_rows)
    losses_without : its summed loss as it is, and then without each input
    """

    scores: Array
    stop_at: float
    relevance: Array
    losses_without: list[float]
    checkpoint: Weights


@dataclass(frozen=True)
class Evaluate(Job[TrainingData, list[Result]]):
    """Candidates that `stacking` has found alike enough to train, fold by fold, as one stack."""

    candidates: Sequence[Candidate]
    answer_type = list[Result]

    def run(self, data: TrainingData, pace: Pace) -> list[Result]:
        folds = Folds.of(data, self.candidates[0].folds, self.candidates[0].fidelity)
        stack, n_folds = self.stack(data, folds, pace), len(folds.valid)
        genomes, n_members = [each.genome for each in self.candidates], len(stack.members)
        cost = CostModel(data).cost(genomes, n_folds, stack.steps, len(stack.Y))
        n_parts = min(n_members, math.ceil(cost.n_bytes / data.memory))
        parts = np.array_split(np.arange(n_members), n_parts)
        networks = [each for part in parts for each in self.train(stack, part, folds)]
        return [
            result(candidate, folds, stack, stack.members[i], networks[i : i + n_folds])
            for candidate, i in zip(self.candidates, range(0, n_members, n_folds), strict=True)
        ]

    def stack(self, data: TrainingData, folds: Folds, pace: Pace) -> Stack:
        first = self.candidates[0]
        places = [(each, fold) for each in self.candidates for fold in range(len(folds.valid))]
        input_sets = [inputs_of(*place) for place in places]
        features = Features.of(data, folds.rows, input_sets, first.genome.architecture.numbers)
        members = [
            Member(
                architecture=each.genome.architecture,
                training=each.genome.training,
                features=features.masks[inputs],
                rows=folds.train[fold],
                seed=data.seed_of(each.seed, fold),
                stopping=folds.judging[fold],
                start=each.start.weights[fold] if each.start else None,
            )
            for (each, fold), inputs in zip(places, input_sets, strict=True)
        ]
        steps = steps_of(first.genome, first.fidelity, len(features.X))
        return features.stack(data, folds.rows, members, steps, data.seed_of(first.seed), pace)

    def train(self, whole: Stack, part: Array, folds: Folds) -> list[FoldNetwork]:
        """Some members of the stack."""
        candidate_of, fold_of = np.divmod(part, len(folds.valid))
        members = [whole.members[i] for i in part]
        stack = replace(whole, members=members, monitored=other_folds(candidate_of, fold_of))
        family, shape = FAMILIES[stack.architecture.family], stack.architecture
        trained, scores = family.train(stack), dict[int, Array]()
        for fold in np.unique(fold_of):
            alike, X = np.flatnonzero(fold_of == fold).tolist(), stack.X[folds.valid[fold]]
            made = family.predict(select(trained.weights, alike), shape, X)
            scores.update(zip(alike, made, strict=True))

        extras = [self.candidates[i].extras for i in candidate_of]
        relevance = np.zeros((len(part), 0))
        if any(Extras.RELEVANCE in each for each in extras):
            with np.errstate(all="ignore"):
                relevance = family.relevance(trained.weights, stack, folds.data.n_inputs)
        networks = []
        for i, (member, wanted) in enumerate(zip(members, extras, strict=True)):
            without, checkpoint = [], {}
            if Extras.INPUT_EFFECTS in wanted:
                without = losses_without(stack, select(trained.weights, [i]), member)
            if Extras.CHECKPOINT in wanted:
                checkpoint = family.checkpoint(trained.weights, i, member)
            stop_at = 1.0 if trained.stop_at is None else trained.stop_at[i]
            networks.append(FoldNetwork(scores[i], stop_at, relevance[i], without, checkpoint))
        return networks


def other_folds(candidate_of: Array, fold_of: Array) -> Array | None:
    """`Stack.monitored`: each member stops by the other folds of its candidate, never its own."""
    monitored = (candidate_of[:, None] == candidate_of) & (fold_of[:, None] != fold_of)
    return monitored.astype(np.float32) if monitored.any() else None


def inputs_of(candidate: Candidate, fold: int) -> Inputs:
    return candidate.fold_inputs[fold] if candidate.fold_inputs else candidate.genome.inputs


def result(
    candidate: Candidate, folds: Folds, stack: Stack, member: Member, networks: list[FoldNetwork]
) -> Result:
    shape, (n_rows, n_outputs) = member.architecture, stack.Y.shape
    n_features = int(member.features.sum())
    found = folds.judged(candidate, [each.scores for each in networks])
    found = replace(
        found,
        parameters=FAMILIES[shape.family].parameters(shape, n_features, n_outputs, n_rows),
        fit=replace(found.fit, stop_at=float(np.median([each.stop_at for each in networks]))),
    )
    if Extras.RELEVANCE in candidate.extras:
        relevance = np.nan_to_num([each.relevance for each in networks], posinf=0)
        found = replace(found, relevance=relevance.astype(np.float32))
    if Extras.INPUT_EFFECTS in candidate.extras and math.isfinite(found.loss):
        losses = np.sum([each.losses_without for each in networks], axis=0)
        found = replace(found, input_effects=input_effects(folds, stack, member, losses))
    if Extras.CHECKPOINT in candidate.extras:
        found = replace(found, checkpoint=Checkpoint.of([each.checkpoint for each in networks]))
    return found
