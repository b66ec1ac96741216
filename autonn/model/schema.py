"""What a model knows of the table that it was trained on, and how a new table is matched to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from autonn.errors import AutoNNError, listed
from autonn.options import Notation
from autonn.sampling import Array
from autonn.tables.reading.table import Codebook, Learnt, Table
from autonn.tables.target import Target, like


@dataclass(frozen=True)
class Schema:
    """classes       : the labels, in the order of the probabilities; none for a regression
    columns       : every column that was offered as an input, in the order that an array has them
    named         : whether those had names
    other_columns : the rest of the table, such as the target
    header        : both together, in the table's order; none if that is not known
    notation      : how the table was read, and `separator` what parted its cells
    codebooks     : of the targets, and of the inputs of any of the models
    with_gaps     : those inputs that had missing cells
    exposure      : the column to which the prediction is proportional
    target_range  : the lowest and the highest value of a number, for each unit of exposure
    """

    targets: list[str]
    classes: list[Any]
    columns: list[str]
    named: bool
    other_columns: list[str]
    header: list[str] = field(default_factory=list)
    notation: Notation = field(default_factory=Notation)
    separator: str | None = None
    codebooks: dict[str, Codebook] = field(default_factory=dict)
    with_gaps: list[str] = field(default_factory=list)
    exposure: str | None = None
    target_range: list[float] = field(default_factory=list)

    @cached_property
    def learnt(self) -> Learnt:
        rest = [name for name in self.header if name not in self.targets]
        orders = [each for each in (self.header, rest, self.columns) if each]
        return Learnt(self.notation, self.separator, orders)

    def completed(self, table: Table, sources: dict[str, str]) -> Table:
        """With what the model knows of how such a table is written, where the table is silent.

        sources : the table's name for some columns of the model
        """
        own, new = self.notation, table.notation
        books = {sources[name]: self.codebooks[name] for name in sources.keys() & self.codebooks}
        if not (books or own.missing or own.decimal or own.first_year):
            return table
        notation = replace(
            new,
            missing=(*new.missing, *own.missing),
            first_year=new.first_year or own.first_year,
            # A file of several columns has been given the model's mark if it should have it.
            decimal=new.decimal or (None if table.separator else own.decimal),
        )
        return replace(table, notation=notation, codebooks=books | dict(table.codebooks))

    @property
    def outputs(self) -> list[str]:
        """The names of the probabilities or the predictions, in a file or an export."""
        if self.classes:
            return [f"p_{label}" for label in self.classes]
        several = len(self.targets) > 1
        return [f"prediction_{name}" if several else "prediction" for name in self.targets]

    def needed(self, inputs: Sequence[str]) -> list[str]:
        """The columns that new rows must have for a model of these inputs."""
        return [*inputs, *filter(None, [self.exposure])]

    def target_in(self, table: Table) -> Target:
        sources = {name: table.names.one(name, "The target") for name in self.targets}
        return like(self.completed(table, sources), self.targets, self.classes)

    @cached_property
    def class_array(self) -> Array:
        mixed = len({type(label) for label in self.classes}) > 1
        text = any(isinstance(label, str) for label in self.classes)
        return np.array(self.classes, object if mixed or text else None)

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.columns)}

    def sources(self, table: Table, inputs: Sequence[str]) -> list[str]:
        """The table's name for each input: matched by name, or in an array by position."""
        names = table.names.names
        if not table.named or not (self.named or self.has_own_names(table, inputs)):
            if self.exposure:
                raise AutoNNError(f"Give a frame, whose column {self.exposure!r} is the exposure.")
            if len(names) != len(self.columns):
                raise AutoNNError(
                    f"The model has {len(self.columns)} columns, and the table {len(names)}."
                    f" Give all of them in order, or columns named {listed(inputs)}."
                )
            return [names[self.position[name]] for name in inputs]
        found = {name: self.spellings(table, name) for name in inputs}
        if missing := [name for name, near in found.items() if not near]:
            raise AutoNNError(
                f"The model needs columns that the table lacks: {listed(missing, 20)}."
            )
        for name, near in found.items():
            if len(near) > 1:
                raise AutoNNError(f"The input {name!r} could be any of {listed(near)}. Rename one.")
        return [near[0] for near in found.values()]

    def has_own_names(self, table: Table, inputs: Sequence[str]) -> bool:
        """For a model that learnt from an array, whose columns it calls x0, x1 and so on. A user's
        own x1 may well be its x0, so a frame that has them all goes by position."""
        names = table.names.names
        numbered = {name for name in names if re.fullmatch(r"x\d+", name)}
        if len(names) == len(self.columns) and not table.from_file:
            return False
        meant = "x0" in numbered or numbered == set(inputs)
        return meant and set(inputs) <= numbered <= set(self.columns)

    def spellings(self, table: Table, name: str) -> list[str]:
        """`dms` cannot stand in for `DMS` if it was a column of its own in training."""
        return [
            near
            for near in table.names.near(name)
            if near == name or (near not in self.position and near not in self.other_columns)
        ]
