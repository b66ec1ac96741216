"""Predicts the rows of a table, and counts what in them is unlike the training rows."""

from collections import Counter
from dataclasses import dataclass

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
    columns, unfamiliar = [], Counter[str]()
    sources = schema.sources(table, model.inputs)
    for source, known in zip(sources, model.encoder.inputs, strict=True):
        columns.append(typed(table, source, known.kind, known.style))
        if count := known.count_unfamiliar(columns[-1]):
            unfamiliar[known.name] = count
    values = model.predict(columns, len(table))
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
