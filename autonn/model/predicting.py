"""Predicts the rows of a table, and counts what in them is unlike the training rows."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from autonn.errors import AutoNNError
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.sampling import Array
from autonn.tables.columns import Column, typed
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number
from autonn.tables.reading.table import Table
from autonn.tables.target import exposure_in


class Unlike(Enum):
    """How a cell may be unlike those of training, and the words for it."""

    UNSEEN = "of a category that training never saw, treated as unknown."
    FAR = "far outside the training range, where predictions are not to be trusted."
    MISSING = "missing, where training had none, and taken as typical."


Unfamiliar = Counter[tuple[str, Unlike]]
"""How many cells of each input are unlike those of training, in each way."""


@dataclass(frozen=True)
class Predicted:
    """values : (n_rows, n_outputs) values, or (n_rows, n_classes) probabilities
    labels : (n_rows,), the position of the class that is named
    """

    values: Array
    labels: Array | None
    unfamiliar: Unfamiliar


class Cells:
    """Some columns of a new table, found by the model's names for them."""

    def __init__(self, schema: Schema, table: Table, names: Sequence[str]) -> None:
        self.sources = dict(zip(names, schema.sources(table, names), strict=True))
        self.table = schema.completed(table, self.sources)

    def column(self, known: Number | Category) -> Column:
        column = typed(self.table, self.sources[known.name], known.kind, known.style, merge=False)
        return known.in_own_units(column) if isinstance(known, Number) else column


def helpers_in(
    schema: Schema, model: Predictor, table: Table, columns: Sequence[Column]
) -> dict[str, Column]:
    """Those that these rows need, for the gaps that they have."""
    found = dict[str, Column]()
    for filler in model.fillers:
        if columns[model.inputs.index(filler.name)].missing.any():
            try:
                cells = Cells(schema, table, filler.helper_names)
            except AutoNNError as error:
                lead = f"Gaps in {filler.name!r} are filled from other columns."
                raise AutoNNError(f"{lead} {error}") from None
            found |= {each.name: cells.column(each) for each in filler.helpers.inputs}
    return found


@dataclass(frozen=True)
class NewRows:
    """columns  : the model's inputs, with the types and on the scales that they had in training
    exposure : (n_rows, 1), to which the predictions are proportional; else ones
    table    : that they came from, with its other columns
    """

    columns: list[Column]
    exposure: Array
    table: Table | None = None

    def __len__(self) -> int:
        return len(self.exposure)

    @classmethod
    def of(cls, schema: Schema, model: Predictor, table: Table) -> "NewRows":
        cells = Cells(schema, table, schema.needed(model.inputs))
        columns = [cells.column(known) for known in model.encoder.inputs]
        if model.fillers:
            columns = model.filled(columns, helpers_in(schema, model, table, columns))
        if schema.exposure is None:
            return cls(columns, np.ones((len(table), 1)), cells.table)
        exposure = exposure_in(cells.table, cells.sources[schema.exposure])
        return cls(columns, exposure[:, None], cells.table)

    def others(self, schema: Schema, names: Sequence[str]) -> list[Array] | None:
        """The values of columns that the model does not need, if the table has them as numbers."""
        with suppress(AutoNNError):
            if table := self.table:
                return [
                    typed(table, each, "number").values for each in schema.sources(table, names)
                ]
        return None


def predict(schema: Schema, model: Predictor, rows: NewRows) -> Predicted:
    values, floor = model.predict(rows.columns, len(rows)), model.committee.calibration.floor
    floored: Any = floor is not None and (values <= floor).any(axis=1)
    unfamiliar = Unfamiliar()
    for known, column in zip(model.encoder.inputs, rows.columns, strict=True):
        way = Unlike.FAR if isinstance(known, Number) else Unlike.UNSEEN
        unfamiliar[known.name, way] = known.count_unfamiliar(column, floored)
        if known.name not in schema.with_gaps:
            n_missing = int(np.count_nonzero(column.missing)) - column.n_infinite
            unfamiliar[known.name, Unlike.MISSING] = n_missing
    return Predicted(values * rows.exposure, model.committee.decide(values), +unfamiliar)


def notices(unfamiliar: Unfamiliar) -> list[str]:
    return [
        f"Column {name!r} has {count:,} value{'s' * (count > 1)} {way.value}"
        for (name, way), count in unfamiliar.items()
    ]
