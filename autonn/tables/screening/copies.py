"""Finds columns that say the same: minutes and their charge, or a label and its code."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column

NEAR_COPY = 0.999
"""The rank correlation from which two columns are near-copies."""
SAMPLE_ROWS, MOST_CELLS, LEAST_ROWS = 2000, 4e6, 100
"""The rows that are compared. A wide table gets fewer, but enough to rule out chance."""
BLOCK = 512
"""Columns that are compared with all others at once."""


class NearCopies:
    """Among some rows of some columns. Nothing is computed until it is asked."""

    def __init__(self, columns: Sequence[Column], rows: Array) -> None:
        most = int(np.clip(MOST_CELLS / max(1, len(columns)), LEAST_ROWS, SAMPLE_ROWS))
        self.columns, self.rows = columns, rows[some_rows(len(rows), most)]

    @cached_property
    def ranks(self) -> Array:
        """(n_columns, n_rows), each of length 1. A gap ranks lowest."""
        values = pd.DataFrame(np.column_stack([c.values[self.rows] for c in self.columns]))
        ranks = values.rank(na_option="top").to_numpy(np.float32).T
        ranks = ranks - ranks.mean(axis=1, keepdims=True)
        return ranks / (np.linalg.norm(ranks, axis=1, keepdims=True) + 1e-30)

    @cached_property
    def partitions(self) -> list[bytes | None]:
        """How each column groups the rows, whatever it calls the groups; None if it hardly does."""
        found = []
        for column in self.columns if any(c.kind == "category" for c in self.columns) else ():
            codes = pd.factorize(column.values[self.rows], use_na_sentinel=False)[0]
            found.append(codes.tobytes() if 0 < codes.max() < len(codes) / 2 else None)
        return found

    def of(self, inputs: Sequence[int]) -> dict[int, list[int]]:
        """For each of `inputs` that has any, the other columns that say the same."""
        found = {}
        for start in range(0, len(inputs), BLOCK):
            block = list(inputs[start : start + BLOCK])
            alike = np.abs(self.ranks[block] @ self.ranks.T) >= NEAR_COPY
            for i, row in zip(block, alike, strict=True):
                others = set(np.flatnonzero(row).tolist())
                if self.partitions and (own := self.partitions[i]):
                    others.update(j for j, each in enumerate(self.partitions) if each == own)
                if others - {i}:
                    found[i] = sorted(others - {i})
        return found
