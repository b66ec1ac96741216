"""Gathers the evidence for each input, on held-out rows and with networks that never saw them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autonn.assessment.evidence.permutation import importances
from autonn.assessment.evidence.variants import Variants, relatedness
from autonn.assessment.evidence.verdicts import verdicts
from autonn.assessment.folds import OuterFold, pooled
from autonn.assessment.retraining import retrain
from autonn.execution.job import Round
from autonn.model.predictor import Predictor
from autonn.networks.stack import Training
from autonn.problem.metrics import default_metric
from autonn.results.inputs import Evidence
from autonn.rounds import Pending, complete, together
from autonn.strategies.messages import CONSTANT, Scored
from autonn.strategies.selection import Selection
from autonn.training.finishing import train_model
from autonn.training.training_set import TrainingSet

MOST_TESTED = 64
"""Each costs a retraining. A model with more inputs owes little to any one past its likeliest."""


def measure_evidence(
    training: TrainingSet, selection: Selection, folds: Sequence[OuterFold]
) -> Round[dict[str, Evidence]]:
    """For the inputs that were selected on `training`, and the likeliest others, by name."""
    tested = (yield from test_inputs(training, selection, folds)) if folds else {}
    choices = (
        [fold.selection.inputs for fold in folds] if len(folds) > 1 else selection.fold_choices
    )
    if choices:
        chosen = np.array([i for inputs in choices for i in inputs], int)
        shares = np.bincount(chosen, minlength=training.spec.n_inputs) / len(choices)
        listed = {*tested, *chosen.tolist()}
        tested = {i: replace(tested.get(i, Evidence()), chosen=shares[i]) for i in listed}
    return {training.problem.columns[i].name: tested[i] for i in sorted(tested)}


def test_inputs(
    training: TrainingSet, selection: Selection, folds: Sequence[OuterFold]
) -> Round[dict[int, Evidence]]:
    """Nothing, if time runs out for any part of it."""
    problem, spec, selected = training.problem, training.spec, selection.inputs
    inside = set(selected)
    tested = tuple(sorted([i for i in selection.ranking if i in inside][:MOST_TESTED]))
    related = relatedness(training.data.Z, training.data.owners, tested)
    variants = Variants.plan(selected, tested, selection.ranking, related)
    network = shortened(selection.network, spec.space.training)
    # Folds average out the chance in a training; a lone holdout gets two networks for that.
    size = 1 if len(folds) > 1 or spec.effort.fidelity < 1 else 2
    retrained = Pending(together(retrain(f, network, variants.input_sets, size) for f in folds))
    models = Pending(together(train_on(fold, selection) for fold in folds))
    yield from complete(retrained, models)

    by_fold = [values for values in retrained.result if values]
    committees = [model.committee for model in models.result if model]
    if min(len(by_fold), len(committees)) < len(folds):
        return {}
    predictions = {
        inputs: pooled(folds, [values[i] for values in by_fold])
        for i, inputs in enumerate(variants.input_sets)
    }
    metric, names = default_metric(problem.target.values), [c.name for c in problem.columns]
    return verdicts(
        variants, metric, predictions, importances(folds, committees, selected, tested), names
    )


def train_on(fold: OuterFold, selection: Selection) -> Round[Predictor | None]:
    """A model of the selected inputs that never saw the fold's held-out rows. No student will do
    in a nested fold: its weights evolved on all rows."""
    if fold.selection.pick is selection.pick:
        return fold.model
    network = shortened(selection.network, fold.training.spec.space.training)
    genome = replace(network.genome, inputs=selection.inputs) if selection.inputs else CONSTANT
    candidate = replace(network.candidate, genome=genome)
    return (yield from train_model(fold.training, Scored(candidate, network.result)))


def shortened(network: Scored, usual: Training) -> Scored:
    """Dozens of variants are trained, so none for longer than the search's own candidates were."""
    training, result = network.genome.training, network.result
    shorter = replace(training, length=min(training.length, usual.length))
    fit = replace(result.fit, stop_at=min(1, result.fit.stop_at * training.length / shorter.length))
    fidelity = min(1, network.candidate.fidelity)
    candidate = replace(network.candidate.but(training=shorter), fidelity=fidelity)
    return Scored(candidate, replace(result, fit=fit))
