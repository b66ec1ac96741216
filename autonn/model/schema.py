"""What a model knows of the table that it was trained on, and how a new table is matched to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autonn.errors import AutoNNError, listed
from autonn.networks.stack import Array
from autonn.tables.reading.reader import Table


@dataclass(frozen=True)
class Schema:
    """classes       : the labels, in the order of the probabilities; none for a regression
    columns       : every column that was offered as an input, in the order that an array has them
    named         : whether those had names
    other_columns : the rest of the table, such as the target
    """

    targets: list[str]
    classes: list[Any]
    columns: list[str]
    named: bool
    other_columns: list[str]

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
        if not table.named or not (self.named or set(inputs) <= set(names)):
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

    def spellings(self, table: Table, name: str) -> list[str]:
        """`dms` cannot stand in for `DMS` if it was a column of its own in training."""
        return [
            near
            for near in table.names.near(name)
            if near == name or (near not in self.position and near not in self.other_columns)
        ]
