"""Gathers the evidence for each input, on held rows and with networks that never saw them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from autonn.assessment import evidence
from autonn.assessment.metrics import Predictions, default_metric
from autonn.model.predictor import Committee
from autonn.networks.stack import Array
from autonn.runs.scope import Round, Scope, joined
from autonn.strategies.messages import Entry
from autonn.strategies.rounds import together

SHUFFLED_ROWS = 2000


def examine(lead: Scope, outer: Sequence[Scope], blocks: Array) -> Round[dict[int, dict[str, Any]]]:
    """What is known of each input that was tested, by its position. `lead` chose the inputs."""
    problem, pick = lead.problem, lead.refinement.pick
    selected = pick.genome.inputs
    related = evidence.relatedness(lead.data.Z, lead.data.owners, selected)
    trials = evidence.Trials.plan(selected, lead.strategy.ranking, related)
    variants = trials.variants
    model = brief_training(pick if selected else lead.refinement.guess(), lead)
    size = 1 if len(outer) > 1 or problem.brief.effort.fidelity < 1 else 2
    plans: list[Any] = [scope.variants(model, variants, size) for scope in outer]
    done = yield from together(plans + [scope.committee(pick) for scope in outer])
    if any(each is None for each in done):
        return {}
    predicted, committees = done[: len(outer)], done[len(outer) :]
    made = {
        inputs: joined(outer, [values[i] for values in predicted], blocks)
        for i, inputs in enumerate(variants)
    }
    loss = partial(shuffled_loss, list(zip(outer, committees, strict=True)), selected, blocks)
    level, columns = loss(None, False), problem.columns
    shuffles = {
        i: evidence.importance(partial(loss, i), level, bool(columns[i].missing.any()))
        for i in selected
    }
    metric = default_metric(problem.target.values)
    return trials.verdicts(metric, made, shuffles, [column.name for column in columns])


def brief_training(entry: Entry, lead: Scope) -> Entry:
    """Dozens of variants are trained, so none for longer than the search's own candidates were."""
    training, usual = entry.genome.training, lead.problem.brief.space.training
    shorter = replace(training, length=min(training.length, usual.length))
    halt = min(1, entry.result.halt * training.length / shorter.length)
    candidate = replace(
        entry.candidate.but(training=shorter), fidelity=min(1, entry.candidate.fidelity)
    )
    return Entry(candidate, replace(entry.result, halt=halt))


def shuffled_loss(
    trained: Sequence[tuple[Scope, Committee]],
    selected: tuple[int, ...],
    blocks: Array,
    mixed: int | None,
    filled_only: bool,
) -> float:
    parts = []
    for scope, committee in trained:
        some = slice(None, None, len(scope.witnesses) // SHUFFLED_ROWS + 1)
        rows, columns = scope.witnesses[some], scope.data.columns(selected)
        Z = scope.data.held[some][:, columns]
        if mixed is not None:
            among = np.flatnonzero(~(filled_only & scope.problem.columns[mixed].take(rows).missing))
            own = np.flatnonzero(scope.data.owners[columns] == mixed)
            Z = evidence.shuffled(Z, own, among, np.random.default_rng(scope.seed))
        parts.append(scope.predictions(rows, committee.predict(Z), blocks))
    return default_metric(trained[0][0].problem.target.values).loss(Predictions.joined(parts))


def chosen_shares(lead: Scope, outer: Sequence[Scope]) -> Array | None:
    """How often each input was chosen: by the outer searches, or else by the folds of the one."""
    choices = [scope.refinement.pick.genome.inputs for scope in outer]
    if len(outer) < 2:
        choices = list(lead.strategy.fold_choices(len(lead.refinement.pick.genome.inputs)))
    if not choices:
        return None
    flat = np.array([i for inputs in choices for i in inputs], int)
    return np.bincount(flat, minlength=lead.problem.brief.n_inputs) / len(choices)
