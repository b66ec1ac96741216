"""Scores candidates: all their folds train as one stack."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.assessment.decision import sharpness_of
from autonn.assessment.metrics import Predictions
from autonn.assessment.splits import TRAIN, VALID
from autonn.networks.families import FAMILIES
from autonn.networks.losses import loss_for, probabilities
from autonn.networks.stack import Array, Member, Stack, Weights, select
from autonn.networks.stepwise import stepwise_relevance
from autonn.runs.data import SAMPLE_ROWS, Data, Estimator, steps_of
from autonn.runs.features import Features
from autonn.runs.job import Job, Pace
from autonn.strategies.messages import Candidate, Checkpoint, Inputs, Result


@dataclass(frozen=True)
class Folds:
    """A split, on the rows that a fidelity allows.

    train : (n_folds, n_rows), training weights
    valid : for each fold, the rows that score it
    """

    rows: Array | slice
    train: Array
    valid: list[Array]

    @classmethod
    def of(cls, data: Data, candidate: Candidate) -> "Folds":
        rows = data.sample(candidate.fidelity)
        roles = data.splits[candidate.folds][:, rows]
        train = (roles == TRAIN) * data.weights[rows].astype(np.float32)
        return cls(rows, train, [np.flatnonzero(fold == VALID) for fold in roles])


@dataclass(frozen=True)
class Rank(Job):
    """The linear scout. It is quick, and never cut, so that even a stopped run has a ranking."""

    candidates: Sequence[Candidate]
    essential = True

    def run(self, data: Data, pace: Pace) -> list[dict[str, Any]]:
        (candidate,) = self.candidates
        # It holds about four copies of its rows.
        most = max(500, data.memory / (16 * data.Z.shape[1])) / SAMPLE_ROWS
        folds = Folds.of(data, replace(candidate, fidelity=min(candidate.fidelity, most)))
        features = Features.of(data, folds.rows, [candidate.genome.inputs], "plain")
        X, Y = features.X[:], data.Y[folds.rows]
        return [
            {"relevance": stepwise_relevance(X, Y, folds.train, features.owners, data.n_inputs)}
        ]


@dataclass(frozen=True)
class Evaluate(Job):
    """Candidates that `stacking` has found alike enough to train together."""

    candidates: Sequence[Candidate]

    def run(self, data: Data, pace: Pace) -> list[dict[str, Any]]:
        first = self.candidates[0]
        folds, shape = Folds.of(data, first), first.genome.architecture
        family, n_folds = FAMILIES[shape.family], len(folds.valid)
        places = [(each, fold) for each in self.candidates for fold in range(n_folds)]
        features = Features.of(
            data, folds.rows, [inputs_of(*place) for place in places], shape.numbers
        )
        Y, judging = data.Y[folds.rows], np.zeros_like(folds.train)
        for fold, rows in enumerate(folds.valid):
            judging[fold, rows] = data.weights[folds.rows][rows]
        members = [
            Member(
                each.genome.architecture,
                each.genome.training,
                features.masks[inputs_of(each, fold)],
                folds.train[fold],
                data.seed_of(each.seed, fold),
                judging[fold],
                each.start.weights[fold] if each.start else None,
            )
            for each, fold in places
        ]
        steps = steps_of(first.genome, first.fidelity, len(Y))
        whole = Stack(
            features.X,
            Y,
            data.classify,
            members,
            steps,
            data.seed_of(first.seed),
            features.owners,
            features.detail,
            pace=pace,
        )
        _, n_bytes = Estimator(data).cost(
            [c.genome for c in self.candidates], n_folds, steps, len(Y)
        )
        wanted = {want for each in self.candidates for want in each.wants}
        trained: list[dict[str, Any]] = []
        n_stacks = min(len(members), math.ceil(n_bytes / data.memory))
        for part in np.array_split(np.arange(len(members)), n_stacks):
            trained += train_part(whole, part, folds, wanted, data.n_inputs)

        answers = []
        for i, candidate in enumerate(self.candidates):
            own = trained[i * n_folds : (i + 1) * n_folds]
            n_features = int(members[i * n_folds].features.sum())
            answer = judged(data, folds, candidate, [each["scores"] for each in own])
            answer["parameters"] = family.parameters(
                candidate.genome.architecture, n_features, Y.shape[1], len(Y)
            )
            answer["halt"] = float(np.median([each["halt"] for each in own]))
            if "relevance" in candidate.wants:
                answer["relevance"] = np.array([each["relevance"] for each in own], np.float32)
            if "worth" in candidate.wants and "loss" in answer:
                answer["worth"] = worth_of(
                    np.sum([each["losses"] for each in own], axis=0), folds, data.classify
                )
            if "checkpoint" in candidate.wants:
                answer["checkpoint"] = [each["checkpoint"] for each in own]
            answers.append(answer)
        return answers


def inputs_of(candidate: Candidate, fold: int) -> Inputs:
    return candidate.fold_inputs[fold] if candidate.fold_inputs else candidate.genome.inputs


def train_part(
    whole: Stack, part: Array, folds: Folds, wanted: set[str], n_inputs: int
) -> list[dict[str, Any]]:
    """Train some members of a stack. Each is stopped by the other folds of its candidate."""
    team, fold_of = np.divmod(part, len(folds.valid))
    juries = (team[:, None] == team) & (fold_of[:, None] != fold_of)
    members = [whole.members[i] for i in part]
    stack = replace(
        whole, members=members, juries=juries.astype(np.float32) if juries.any() else None
    )
    family = FAMILIES[stack.architecture.family]
    weights = family.train(stack)
    trained = [{"halt": halt} for halt in weights.pop("halt", np.ones(len(part)))]
    for fold in np.unique(fold_of):
        alike = np.flatnonzero(fold_of == fold).tolist()
        scores = family.predict(
            select(weights, alike), stack.architecture, stack.X[folds.valid[fold]]
        )
        for i, each in zip(alike, scores, strict=True):
            trained[i]["scores"] = each
    if "relevance" in wanted:
        with np.errstate(all="ignore"):
            relevance = np.nan_to_num(family.relevance(weights, stack, n_inputs), posinf=0)
        for found, each in zip(trained, relevance, strict=True):
            found["relevance"] = each
    if "worth" in wanted:
        for i, fold in enumerate(fold_of):
            trained[i]["losses"] = losses_without(
                stack, select(weights, [i]), members[i], folds.valid[fold]
            )
    if "checkpoint" in wanted:
        for i, member in enumerate(members):
            trained[i]["checkpoint"] = family.checkpoint(weights, i, member)
    return trained


def losses_without(stack: Stack, weights: Weights, member: Member, rows: Array) -> list[float]:
    """The summed training loss on `rows`: as it is, and then with each input at its mean."""
    assert member.stopping is not None
    X, Y, family = stack.X[rows], stack.Y[rows].T, FAMILIES[stack.architecture.family]
    loss, owners = loss_for(stack.classify, len(Y)), stack.input_of
    return [
        float(
            loss.of(family.predict(weights, stack.architecture, X * (owners != off))[0], Y)
            @ member.stopping[rows]
        )
        for off in (-1, *np.unique(owners[member.features]))
    ]


def worth_of(losses: Array, folds: Folds, classify: bool) -> list[tuple[float, float]]:
    """Squared errors become a log likelihood by way of their own variance, which has a floor."""
    n_rows, (level, *without) = sum(map(len, folds.valid)), losses.tolist()
    unit = level + 1e-9 if classify else 2 * level + 1e-2 * n_rows
    shares = [(each - level) / unit for each in without]
    return [(share * (unit if classify else n_rows), share) for share in shares]


def judged(
    data: Data, folds: Folds, candidate: Candidate, fold_scores: list[Array]
) -> dict[str, Any]:
    """The loss of all folds' predictions taken together, which suits even folds of one row."""
    scores, valid = np.concatenate(fold_scores, axis=1), np.concatenate(folds.valid)
    if not np.isfinite(scores).all():
        return {}
    truth, weights, blocks = (
        a[folds.rows][valid] for a in (data.truth, data.score_weights, data.blocks)
    )
    answer: dict[str, Any] = {}
    if data.classify:
        Y = data.Y[folds.rows]
        means = folds.train @ Y / folds.train.sum(axis=1, keepdims=True).clip(1e-30)
        prior = (
            loss_for(True, Y.shape[1]).prior(means).repeat([len(v) for v in folds.valid], axis=0).T
        )
        if candidate.genome.inputs:
            answer["sharpness"] = sharpness_of(
                scores, prior, Y[valid].T, data.weights[folds.rows][valid]
            )
        values = probabilities(prior + (scores - prior) * answer.get("sharpness", 1)).T
    else:
        values = scores.T * data.scale + data.centre
    predictions = Predictions(truth, values, weights, blocks)
    answer["cut"] = data.rule.best_cut(data.metric, predictions)
    predictions = data.rule.labelled(predictions, answer["cut"])
    answer["loss"] = data.metric.loss(predictions)
    if "blocks" in candidate.wants:
        answer["blocks"] = data.metric.block_losses(predictions).tolist()
    return answer if math.isfinite(answer["loss"]) else {}


def result_of(answer: dict[str, Any], key: str) -> Result:
    """An answer, fresh or from the journal, as a strategy is told it."""
    fields = {"loss": math.inf} | answer
    if "blocks" in answer:
        fields["blocks"] = np.array(answer["blocks"])  # type: ignore[assignment]
    if "checkpoint" in answer:
        fields["checkpoint"] = Checkpoint(key, answer["checkpoint"])  # type: ignore[assignment]
    return Result(**fields)  # type: ignore[arg-type]
