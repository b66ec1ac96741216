"""Typed columns to one float32 matrix. An encoder is fitted on training rows alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autonn.tables.columns import Column
from autonn.tables.encoding.category import MANY_POOLED, MAX_LEVELS, Category
from autonn.tables.encoding.compact import CompactMatrix
from autonn.tables.encoding.number import LARGEST, Number
from autonn.tables.encoding.preparation import Preparation

MOST_INDICATORS = 512
"""Of all categories together. Past that, those with the most levels rely on their effects."""


@dataclass(frozen=True)
class Encoder:
    inputs: Sequence[Number | Category]

    @classmethod
    def fit(
        cls,
        columns: Iterable[Column],
        preparation: Preparation,
        time: str | None = None,
        classes: NDArray[np.int_] | None = None,
    ) -> "Encoder":
        """`time` names the column that orders the rows. Only cuts by entropy read the `classes`."""
        inputs, categories = list[Number | Category](), dict[int, Column]()
        for i, column in enumerate(columns):
            if column.kind == "category":
                categories[i] = column
                inputs.append(Category.fit(column, preparation))
            else:
                inputs.append(Number.fit(column, preparation, column.name == time, classes))
        most = most_levels([inputs[i].width for i in categories])
        for i, column in categories.items():
            if most < MAX_LEVELS and inputs[i].width > most:
                inputs[i] = Category.fit(column, preparation, MANY_POOLED)
        return cls(inputs)

    def directed(self, directions: Mapping[str, int]) -> "Encoder":
        return Encoder(
            [
                replace(each, direction=directions[each.name])
                if isinstance(each, Number) and each.name in directions
                else each
                for each in self.inputs
            ]
        )

    @property
    def directions(self) -> NDArray[np.int_]:
        """(n_columns,). The mark of a missing cell has none."""
        directions = np.zeros(len(self.owners), int)
        directions[self.starts] = [getattr(each, "direction", 0) for each in self.inputs]
        return directions

    @cached_property
    def owners(self) -> NDArray[np.int_]:
        """(n_columns,): the input that each column of the matrix belongs to."""
        return np.repeat(np.arange(len(self.inputs)), [each.width for each in self.inputs])

    @cached_property
    def numeric(self) -> NDArray[np.bool_]:
        """(n_columns,): True for those that a basis may squash, bin or whiten."""
        return np.array([flag for each in self.inputs for flag in each.numeric], bool)

    @cached_property
    def bounds(self) -> NDArray[np.float32]:
        """(3, n_columns): the lowest and highest value of training, and zero, scaled; else NaN."""
        bounds = np.full((3, len(self.owners)), np.nan, np.float32)
        for each, place in zip(self.inputs, self.starts, strict=True):
            if isinstance(each, Number) and not each.cuts:
                bounds[0, place] = max((each.low - each.centre) / each.scale, -LARGEST)
                bounds[1, place] = min((each.high - each.centre) / each.scale, LARGEST)
                bounds[2, place] = -min(each.centre / each.scale, LARGEST)
        return bounds

    @property
    def starts(self) -> NDArray[np.int_]:
        """(n_inputs,): the first matrix column of each."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def encode(self, columns: Iterable[Column], n_rows: int) -> NDArray[np.float32]:
        """Column-major, since it is written and gathered by columns."""
        matrix, start = np.empty((n_rows, len(self.owners)), np.float32, order="F"), 0
        for each, column in zip(self.inputs, columns, strict=True):
            each.encode(column, matrix[:, start : start + each.width])
            start += each.width
        return matrix

    def compact(self, columns: Iterable[Column], n_rows: int) -> CompactMatrix:
        """`encode`, for the rows that it was fitted on: among those no level is unknown."""
        indicated = [e.indicated if isinstance(e, Category) else range(0) for e in self.inputs]
        n_stored = len(self.owners) - sum(len(slots) - 1 for slots in indicated if slots)
        stored, start = np.empty((n_rows, n_stored), np.float32, order="F"), 0
        places, slots = list[int](), list[int]()
        for each, column, own in zip(self.inputs, columns, indicated, strict=True):
            n_plain = each.width - len(own)
            if isinstance(each, Category):
                level_places = each.places(column)
                stored[:, start] = each.slot_at[level_places]
                places += [start] * len(own)
                start += 1
                if n_plain:
                    stored[:, start : start + n_plain] = each.effects[level_places]
            else:
                each.encode(column, stored[:, start : start + n_plain])
            places += range(start, start + n_plain)
            slots += [*own, *[-1] * n_plain]
            start += n_plain
        return CompactMatrix(stored, np.array(places), np.array(slots))

    def only(self, inputs: Sequence[int]) -> "Encoder":
        return Encoder([self.inputs[i] for i in inputs])


def most_levels(widths: Sequence[int]) -> int:
    """The most indicators for a category with which all together stay within bounds."""
    allowed = range(MAX_LEVELS, MANY_POOLED, -1)
    fitting = (n for n in allowed if sum(w for w in widths if w <= n) <= MOST_INDICATORS)
    return MAX_LEVELS if sum(widths) <= MOST_INDICATORS else next(fitting, MANY_POOLED)
