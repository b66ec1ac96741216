"""Holds a final model to what its validation promised."""

import math
from dataclasses import dataclass

import numpy as np

from autonn.execution.job import Priority, Round
from autonn.model.predictor import Predictor
from autonn.results.findings import Shortfall
from autonn.sampling import Array
from autonn.strategies.messages import Scored
from autonn.training.finishing import train_model
from autonn.training.folds import Folds
from autonn.training.training_set import TrainingSet

FAR_WORSE, OF_THE_GAIN = 0.25, 0.05
"""A model falls short if its loss passes the validated one by this share of it, and by the second
share of the lead over the constant model. It has trained on those rows, so it should do better."""


@dataclass(frozen=True)
class Checked:
    model: Predictor
    shortfall: Shortfall | None


def checked(
    model: Predictor, pick: Scored, searched: TrainingSet, all_rows: TrainingSet
) -> Round[Checked]:
    """One that falls short is trained again, and the better of the two is kept."""
    if (shortfall := shortfall_of(model, pick, searched)) is None:
        return Checked(model, None)
    if second := (yield from train_model(all_rows, pick, Priority.MUST_FINISH, again=True)):
        left = shortfall_of(second, pick, searched)
        if left is None or left.own < shortfall.own:
            return Checked(second, left)
    return Checked(model, shortfall)


def shortfall_of(model: Predictor, pick: Scored, searched: TrainingSet) -> Shortfall | None:
    """On the very rows that validated the pick."""
    if not model.inputs or not math.isfinite(validated := pick.loss):
        return None
    data, problem = searched.data, searched.problem
    folds = Folds.of(data, pick.candidate.folds, pick.candidate.fidelity)
    rows = searched.positions[folds.validated]

    def loss(values: Array) -> float:
        made = data.rule.labelled(folds.beside_truth(values), pick.result.fit.threshold)
        return data.metric.loss(made)

    own = loss(
        model.predict([problem.columns[i].take(rows) for i in pick.genome.inputs], len(rows))
    )
    gain = loss(np.tile(data.constant(), (len(rows), 1))) - validated
    if own - validated <= max(FAR_WORSE * abs(validated), OF_THE_GAIN * gain):
        return None
    return Shortfall(own, validated)
