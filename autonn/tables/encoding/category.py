"""How a category enters the matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autonn.tables.columns import Column
from autonn.tables.encoding.preparation import Preparation
from autonn.tables.text import folded

MAX_LEVELS = 64
"""The most levels that each get an indicator, which costs a matrix column."""
LEAST_ROWS, COMMON_SHARE = 5, 0.02
"""A level needs that many rows for an indicator, or this share of all. Where there are too many
levels for each to have one, it needs the share."""
MANY_POOLED = 5
"""From this many levels without an indicator, the levels are also given their effects."""


@dataclass(frozen=True)
class Category:
    """Indicators for the common levels, and where many are rare, each level's effect.

    The rare share a slot, and an unknown level is spread over all slots, by their shares.

    slots   : the slot of each level, and last that of a missing cell; -1 stands for unknown
    effects : (n_levels + 2, n_effects): for each level, a missing cell, and an unknown level
    """

    name: str
    levels: Sequence[str]
    slots: Sequence[int]
    shares: Sequence[float]
    kind: str = "category"
    style: None = None
    effects: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @classmethod
    def fit(cls, column: Column, preparation: Preparation, most: int = MAX_LEVELS) -> "Category":
        """With at most `most` indicators of single levels, and as yet without effects."""
        n_rows = len(column.values)
        counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)
        n_missing, seen, counts = counts[0], np.flatnonzero(counts[1:]), counts[1:][counts[1:] > 0]
        common = counts >= min(LEAST_ROWS, COMMON_SHARE * n_rows)
        if common.sum() > most:
            common = counts >= max(COMMON_SHARE, 1 / most) * n_rows
        slots = np.where(common, np.cumsum(common) - 1, common.sum())
        if n_missing and (preparation.indicator or not len(seen)):
            missing_slot = slots.max(initial=-1) + 1
        else:
            missing_slot = -1 if preparation.indicator else slots[counts.argmax()]
        slots = np.append(slots, missing_slot)
        shares = np.bincount(np.maximum(slots, 0), np.append(counts, n_missing)) / n_rows
        return cls(column.name, [column.levels[i] for i in seen], slots.tolist(), shares.tolist())

    @property
    def n_pooled(self) -> int:
        """The levels that share their slot."""
        surplus = len(self.levels) - len(set(self.slots[:-1]))
        return surplus + 1 if surplus else 0

    @property
    def needs_effects(self) -> bool:
        return self.n_pooled >= MANY_POOLED

    @property
    def indicated(self) -> range:
        """The slots that have a matrix column. Of two, one is enough."""
        return range(len(self.shares) == 2, len(self.shares))

    @property
    def width(self) -> int:
        return len(self.indicated) + self.effects.shape[1]

    @property
    def numeric(self) -> list[bool]:
        return [False] * len(self.indicated) + [True] * self.effects.shape[1]

    @cached_property
    def codes(self) -> NDArray[np.float32]:
        """(n_slots + 1, n_indicators): what each slot becomes, and last an unknown level."""
        return np.vstack([np.eye(len(self.shares)), self.shares])[:, self.indicated].astype("f4")

    @cached_property
    def place_of(self) -> dict[str, int]:
        """Exact spellings win over other cases, and those over 7 for 007 and 1 for True."""
        exact = {level: i for i, level in enumerate(self.levels)}
        unpadded = {level.lstrip("0") or "0": exact[level] for level in exact if level.isdigit()}
        lower = {folded(level): i for level, i in exact.items()}
        truths = (
            {"0": lower["false"], "1": lower["true"]} if {"false", "true"} <= set(lower) else {}
        )
        return truths | unpadded | lower | exact

    @cached_property
    def slot_at(self) -> NDArray[np.int_]:
        """For each of the `places`."""
        return np.array([*self.slots, -1])

    @cached_property
    def commonest_first(self) -> list[int]:
        """The places of the levels. The rare ones, which share a slot, are last."""
        slots = np.array(self.slots[:-1], int)
        alike = np.bincount(slots, minlength=1)[slots]
        return np.argsort(-np.array(self.shares)[slots] / alike, kind="stable").tolist()

    def places(self, column: Column) -> NDArray[np.int_]:
        """Each cell's position among the levels; one more if it is missing, and two if unknown."""
        known, missing = self.place_of, len(self.levels)
        found = [
            known[level] if level in known else known.get(folded(level), missing + 1)
            for level in column.levels
        ]
        places = np.array([*found, missing])[column.values]
        return places if column.fills is None else np.where(column.missing, column.fills, places)

    def encode(self, column: Column, out: NDArray[np.float32]) -> None:
        places, n_indicators = self.places(column), len(self.indicated)
        out[:, :n_indicators] = self.codes[self.slot_at[places]]
        if self.effects.size:
            out[:, n_indicators:] = self.effects[places]

    def count_unfamiliar(self, column: Column, floored: object = False) -> int:
        """How many cells hold a level that training never saw."""
        return int(np.count_nonzero(self.places(column) > len(self.levels)))
