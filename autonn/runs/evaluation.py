"""The jobs that answer a strategy's candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from autonn.networks.families import FAMILIES
from autonn.networks.losses import loss_for
from autonn.networks.stack import Array, Member, Stack, Weights, select
from autonn.networks.stepwise import stepwise_relevance
from autonn.runs.data import SAMPLE_ROWS, Data, Estimator, steps_of
from autonn.runs.features import Features
from autonn.runs.folds import Folds
from autonn.runs.job import Job, Pace
from autonn.strategies.messages import Candidate, Checkpoint, Inputs, Result


@dataclass(frozen=True)
class Rank(Job):
    """The linear scout. It is quick, so even a run with no time left gets its ranking."""

    candidates: Sequence[Candidate]
    essential = True

    def run(self, data: Data, pace: Pace) -> list[dict[str, Any]]:
        first = self.candidates[0]
        most_rows = max(500, data.memory / (16 * data.Z.shape[1]))  # it holds about four copies
        folds = Folds.of(data, first.folds, min(first.fidelity, most_rows / SAMPLE_ROWS))
        features = Features.of(data, folds.rows, [first.genome.inputs], "plain")
        X, Y = features.X[:], data.Y[folds.rows]
        relevance = stepwise_relevance(X, Y, folds.train, features.owners, data.n_inputs)
        return [{"relevance": relevance}] * len(self.candidates)


@dataclass
class Trained:
    """What is kept of one fold's network."""

    halt: float
    scores: Array = field(init=False)
    extras: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluate(Job):
    """Candidates that `stacking` has found alike enough to train, fold by fold, as one stack."""

    candidates: Sequence[Candidate]

    @property
    def essential(self) -> bool:  # type: ignore[override]
        return self.candidates[0].essential

    def run(self, data: Data, pace: Pace) -> list[dict[str, Any]]:
        folds = Folds.of(data, self.candidates[0].folds, self.candidates[0].fidelity)
        stack, n_folds = self.stack(data, folds, pace), len(folds.valid)
        genomes, n_members = [each.genome for each in self.candidates], len(stack.members)
        _, n_bytes = Estimator(data).cost(genomes, n_folds, stack.steps, len(stack.Y))
        n_parts = min(n_members, math.ceil(n_bytes / data.memory))
        parts = np.array_split(np.arange(n_members), n_parts)
        trained = [each for part in parts for each in self.train(stack, part, folds)]
        return [
            answer(candidate, folds, stack, stack.members[i], trained[i : i + n_folds])
            for candidate, i in zip(self.candidates, range(0, n_members, n_folds), strict=True)
        ]

    def stack(self, data: Data, folds: Folds, pace: Pace) -> Stack:
        first = self.candidates[0]
        places = [(each, fold) for each in self.candidates for fold in range(len(folds.valid))]
        input_sets = [inputs_of(*place) for place in places]
        features = Features.of(data, folds.rows, input_sets, first.genome.architecture.numbers)
        members = [
            Member(
                each.genome.architecture,
                each.genome.training,
                features.masks[inputs],
                folds.train[fold],
                data.seed_of(each.seed, fold),
                folds.judging[fold],
                each.start.weights[fold] if each.start else None,
            )
            for (each, fold), inputs in zip(places, input_sets, strict=True)
        ]
        steps = steps_of(first.genome, first.fidelity, len(features.X))
        return features.stack(data, folds.rows, members, steps, data.seed_of(first.seed), pace)

    def train(self, whole: Stack, part: Array, folds: Folds) -> list[Trained]:
        """Some members of the stack. Each is stopped by the other folds of its candidate."""
        team, fold_of = np.divmod(part, len(folds.valid))
        juries = ((team[:, None] == team) & (fold_of[:, None] != fold_of)).astype(np.float32)
        members = [whole.members[i] for i in part]
        stack = replace(whole, members=members, juries=juries if juries.any() else None)
        family, shape = FAMILIES[stack.architecture.family], stack.architecture
        weights = family.train(stack)
        trained = [Trained(halt) for halt in weights.pop("halt", np.ones(len(part)))]
        for fold in np.unique(fold_of):
            alike = np.flatnonzero(fold_of == fold).tolist()
            scores = family.predict(select(weights, alike), shape, stack.X[folds.valid[fold]])
            for i, each in zip(alike, scores, strict=True):
                trained[i].scores = each

        wanted = {want for each in self.candidates for want in each.wants}
        if "relevance" in wanted:
            with np.errstate(all="ignore"):
                relevance = family.relevance(weights, stack, folds.data.n_inputs)
        for i, (each, member) in enumerate(zip(trained, members, strict=True)):
            if "relevance" in wanted:
                each.extras["relevance"] = np.nan_to_num(relevance[i], posinf=0)
            if "worth" in wanted:
                each.extras["worth"] = losses_without(stack, select(weights, [i]), member)
            if "checkpoint" in wanted:
                each.extras["checkpoint"] = family.checkpoint(weights, i, member)
        return trained


def inputs_of(candidate: Candidate, fold: int) -> Inputs:
    return candidate.fold_inputs[fold] if candidate.fold_inputs else candidate.genome.inputs


def losses_without(stack: Stack, weights: Weights, member: Member) -> list[float]:
    """The summed loss on a member's validation rows: as it is, then with each input at its mean."""
    assert member.stopping is not None
    rows, family = np.flatnonzero(member.stopping), FAMILIES[stack.architecture.family]
    X, Y, row_weights, owners = (
        stack.X[rows],
        stack.Y[rows].T,
        member.stopping[rows],
        stack.input_of,
    )
    loss, switched_off = loss_for(stack.classify, len(Y)), (-1, *np.unique(owners[member.features]))
    scores = (family.predict(weights, stack.architecture, X * (owners != i)) for i in switched_off)
    return [float(loss.of(each[0], Y) @ row_weights) for each in scores]


def alone(stack: Stack, member: Member) -> list[float]:
    """For each of a member's inputs, the log likelihood that a line on its best feature gains."""
    rows = slice(None, None, len(stack.Y) // 5000 + 1)
    X, Y = (each - each.mean(axis=0) for each in (stack.X[rows], stack.Y[rows]))
    shared = np.square(Y.T @ X) / (np.outer(Y.var(axis=0), X.var(axis=0)) * len(X) + 1e-9)
    gains, owners = shared.max(axis=0) / 2, stack.input_of
    return [float(gains[owners == i].max()) for i in np.unique(owners[member.features])]


def answer(
    candidate: Candidate, folds: Folds, stack: Stack, member: Member, trained: list[Trained]
) -> dict[str, Any]:
    """The fields of a `Result`, as plain data for the journal."""
    found = folds.judged(candidate, [each.scores for each in trained])
    shape, (n_rows, n_outputs) = member.architecture, stack.Y.shape
    sizes = int(member.features.sum()), n_outputs, n_rows
    found["parameters"] = FAMILIES[shape.family].parameters(shape, *sizes)
    found["halt"] = float(np.median([each.halt for each in trained]))
    extras = {name: [each.extras[name] for each in trained] for name in trained[0].extras}
    if "relevance" in candidate.wants:
        found["relevance"] = np.array(extras["relevance"], np.float32)
    if "worth" in candidate.wants and "loss" in found:
        worth = zip(folds.worth(np.sum(extras["worth"], axis=0)), alone(stack, member), strict=True)
        found["worth"] = [(*missed, gain) for missed, gain in worth]
    if "checkpoint" in candidate.wants:
        found["checkpoint"] = extras["checkpoint"]
    return found


def result_of(found: dict[str, Any], key: str) -> Result:
    """An answer, fresh or from the journal, as a strategy is told it."""
    fields: dict[str, Any] = {"loss": math.inf, **found}
    if "blocks" in found:
        fields["blocks"] = np.array(found["blocks"])
    if "checkpoint" in found:
        fields["checkpoint"] = Checkpoint(key, found["checkpoint"])
    return Result(**fields)
