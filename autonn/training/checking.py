"""Holds a final model to what its validation promised."""

import math
from dataclasses import dataclass

import numpy as np

from autonn.errors import AutoNNError
from autonn.execution.job import Priority, Round
from autonn.model.predictor import Predictor
from autonn.results.findings import Shortfall
from autonn.sampling import Array
from autonn.strategies.messages import Scored
from autonn.strategies.selection import Option, Selection
from autonn.training.finishing import Models, train_model, train_ordinary, with_students
from autonn.training.folds import Folds
from autonn.training.training_set import TrainingSet

FAR_WORSE, OF_THE_GAIN = 0.25, 0.05
"""A model falls short if its loss passes the validated one by this share of it, and by the second
share of the lead over the constant model. It has trained on those rows, so it should do better."""


@dataclass(frozen=True)
class Checked:
    """`pick` is the search's, unless its model went wrong and another has taken its place."""

    models: Models
    pick: Option
    shortfall: Shortfall | None


def train_checked(
    selection: Selection, searched: TrainingSet, all_rows: TrainingSet
) -> Round[Checked]:
    """The final models. A student that falls short gives way to its teacher, if the caps allow."""
    pick, teacher = selection.pick, selection.teacher
    models = yield from train_ordinary(all_rows, selection)
    models[teacher], own = yield from sound(models[teacher], teacher.scored, searched, all_rows)
    models = yield from with_students(all_rows, selection, models)
    allows = searched.spec.allows
    allowed = [
        each for each, model in models.items() if allows(each.genome.inputs, model.n_weights)
    ]
    if not allowed:
        least = min(model.n_weights for model in models.values())
        raise AutoNNError(f"max_weights is too low: the smallest model found has {least} weights.")
    if pick not in allowed:  # on all rows, a category may have a level more
        pick = min(allowed, key=lambda each: each.loss)
    shortfall = own if pick is teacher else shortfall_of(models[pick], pick.scored, searched)
    if shortfall and teacher in allowed:
        return Checked(models, teacher, own)
    return Checked(models, pick, shortfall)


def sound(
    model: Predictor, scored: Scored, searched: TrainingSet, all_rows: TrainingSet
) -> Round[tuple[Predictor, Shortfall | None]]:
    """One that falls short is trained again, and the better of the two is kept."""
    if (shortfall := shortfall_of(model, scored, searched)) is None:
        return model, None
    if second := (yield from train_model(all_rows, scored, Priority.MUST_FINISH, again=True)):
        left = shortfall_of(second, scored, searched)
        if left is None or left.own < shortfall.own:
            return second, left
    return model, shortfall


def shortfall_of(model: Predictor, pick: Scored, searched: TrainingSet) -> Shortfall | None:
    """On the very rows that validated the pick."""
    if not model.inputs or not math.isfinite(validated := pick.loss):
        return None
    data = searched.data
    folds = Folds.of(data, pick.candidate.folds, pick.candidate.fidelity)
    rows = searched.positions[folds.validated]

    def loss(values: Array) -> float:
        made = data.rule.labelled(folds.beside_truth(values), pick.result.fit.threshold)
        return data.metric.loss(made)

    own = loss(
        model.predict([searched.columns[i].take(rows) for i in pick.genome.inputs], len(rows))
    )
    gain = loss(np.tile(data.constant(), (len(rows), 1))) - validated
    if own - validated <= max(FAR_WORSE * abs(validated), OF_THE_GAIN * gain):
        return None
    return Shortfall(own, validated)
