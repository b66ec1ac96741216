"""Predicts the rows of a table, and counts what in them is unlike the training rows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.networks.stack import Array
from autonn.tables.columns import typed
from autonn.tables.reading.reader import Table


@dataclass(frozen=True)
class Predicted:
    """values     : (n_rows, n_outputs) values, or (n_rows, n_classes) probabilities
    labels     : (n_rows,), the position of the class that is named
    unfamiliar : for each input, how many of its values were unseen or far out
    """

    values: Array
    labels: Array | None
    unfamiliar: Counter[str]


def predict(schema: Schema, model: Predictor, table: Table) -> Predicted:
    """The inputs are read as the types that they had in training."""
    inputs, unfamiliar = model.encoder.inputs, Counter[str]()
    sources = zip(schema.sources(table, model.inputs), inputs, strict=True)
    columns = [typed(table, source, known.kind, known.style) for source, known in sources]
    values, floor = model.predict(columns, len(table)), model.committee.calibration.floor
    floored: Any = floor is not None and (values <= floor).any(axis=1)
    for known, column in zip(inputs, columns, strict=True):
        if count := known.count_unfamiliar(column, floored):
            unfamiliar[known.name] = count
    return Predicted(values, model.committee.decide(values), unfamiliar)


def notices(model: Predictor, unfamiliar: Counter[str]) -> list[str]:
    """A sentence for each of the model's inputs that `unfamiliar` counts."""
    unseen = "of a category that training never saw, treated as unknown."
    far = "far outside the training range, where predictions are not to be trusted."
    return [
        f"Column {name!r} has {count:,} value{'s' * (count > 1)} "
        + (unseen if name in model.categories else far)
        for name, count in unfamiliar.items()
        if name in model.inputs
    ]
