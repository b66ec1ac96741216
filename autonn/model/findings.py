"""All that a search found for one target."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from autonn.errors import AutoNNError, listed
from autonn.model.predictor import Predictor
from autonn.networks.stack import Array
from autonn.tables.columns import Column, typed
from autonn.tables.reader import Table

SCORED = ("assessment", "metrics", "test", "comparisons", "evidence", "held_out", "curves")
"""The facts that are about the search's pick alone."""


@dataclass(frozen=True)
class Findings:
    """columns : every column that was offered as an input, in the order that an array has them
    front   : models by rising cost; the last is the one that predicts
    facts   : plain data for summaries and reports, as `docs/model-file.md` lists it
    history : lists of equal length, with an entry for each evaluation
    """

    targets: Sequence[str]
    classes: Sequence[Any]
    columns: Sequence[str]
    named: bool
    front: Sequence[Predictor]
    facts: dict[str, Any]
    history: dict[str, list[Any]]

    @property
    def name(self) -> str:
        return ", ".join(self.targets)

    @property
    def model(self) -> Predictor:
        return self.front[-1]

    @cached_property
    def positions(self) -> list[int]:
        """Where the selected inputs lie among `columns`."""
        position = {name: i for i, name in enumerate(self.columns)}
        return [position[name] for name in self.model.inputs]

    @property
    def categories(self) -> list[str]:
        return [each.name for each in self.model.encoder.inputs if each.kind == "category"]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "target": self.targets[0] if len(self.targets) == 1 else list(self.targets),
            "task": self.facts["task"],
            "rows": self.facts["rows"],
            "selected_inputs": self.model.inputs,
            "topology": self.model.topology,
            "assessment": self.facts.get("assessment"),
            "evaluations": self.facts["evaluations"],
            "stopped_by": self.facts["stopped_by"],
        } | ({"test": self.facts["test"]["assessment"]} if "test" in self.facts else {})

    def at(self, n_inputs: int) -> "Findings":
        """The best model with at most `n_inputs` inputs. Only the search's pick has a score."""
        within = [point for point in self.front if len(point.inputs) <= n_inputs]
        if not within:
            sizes = listed(len(point.inputs) for point in self.front)
            raise AutoNNError(f"No model has at most {n_inputs} inputs. The front has {sizes}.")
        if within[-1] is self.model:
            return self
        reason = "only the search's own pick is scored; score this one on new rows"
        facts = {key: value for key, value in self.facts.items() if key not in SCORED}
        return replace(self, front=within, facts=facts | {"unassessed": reason})

    def sources(self, table: Table) -> list[str]:
        """The table's name for each selected input: matched by name, or in an array by position."""
        names = table.names
        if not table.named or not (self.named or set(self.model.inputs) <= set(names.names)):
            if len(names.names) != len(self.columns):
                raise AutoNNError(
                    f"The model has {len(self.columns)} columns, and the table {len(names.names)}."
                    f" Give all of them in order, or columns named {listed(self.model.inputs)}."
                )
            return [names.names[i] for i in self.positions]
        found = [self.spellings(table, name) for name in self.model.inputs]
        if missing := [
            name for name, near in zip(self.model.inputs, found, strict=True) if not near
        ]:
            raise AutoNNError(
                f"The model needs columns that the table lacks: {listed(missing, 20)}."
            )
        for name, near in zip(self.model.inputs, found, strict=True):
            if len(near) > 1:
                raise AutoNNError(f"The input {name!r} could be any of {listed(near)}. Rename one.")
        return [near[0] for near in found]

    def spellings(self, table: Table, name: str) -> list[str]:
        """`dms` cannot stand in for `DMS` if it was a column of its own in training."""
        others = self.facts["other_columns"]
        return [
            near
            for near in table.names.near(name)
            if near == name or (near not in self.columns and near not in others)
        ]

    def read(self, table: Table) -> list[Column]:
        """The selected inputs, as the types that they had in training."""
        pairs = zip(self.sources(table), self.model.encoder.inputs, strict=True)
        return [typed(table, source, known.kind, known.style) for source, known in pairs]

    def predict(self, table: Table, surprises: Counter[str]) -> Array:
        """Values or probabilities. Adds each input's unseen and far-out values to `surprises`."""
        columns = self.read(table)
        for known, column in zip(self.model.encoder.inputs, columns, strict=True):
            if count := known.surprises(column):
                surprises[known.name] += count
        return self.model.predict(columns, len(table))

    def labels(self, predicted: Array) -> Array:
        return self.class_array[self.model.committee.decide(predicted)]

    @cached_property
    def class_array(self) -> Array:
        mixed = len({type(label) for label in self.classes}) > 1
        text = any(isinstance(label, str) for label in self.classes)
        return np.array(self.classes, object if mixed or text else None)

    def notices(self, surprises: Counter[str]) -> list[str]:
        kinds = {each.name: each.kind for each in self.model.encoder.inputs}
        return [
            f"Column {name!r} has {count:,} value{'s' * (count > 1)} "
            + (
                "of a category that training never saw, treated as unknown."
                if kinds[name] == "category"
                else "far outside the training range, where predictions are not to be trusted."
            )
            for name, count in surprises.items()
            if name in kinds
        ]

    def to_tree(self) -> dict[str, Any]:
        plain = ("targets", "classes", "columns", "named", "facts", "history")
        front = [point.to_tree() for point in self.front]
        return {name: getattr(self, name) for name in plain} | {"front": front}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> "Findings":
        tree["front"] = [Predictor.from_tree(point) for point in tree["front"]]
        return cls(**tree)
