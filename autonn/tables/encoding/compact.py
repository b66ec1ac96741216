"""An encoded matrix that holds a category's indicators as one column, until rows are asked for."""

from dataclasses import dataclass

import numpy as np

from autonn.sampling import Array, Rows


@dataclass(frozen=True)
class CompactMatrix:
    """stored : (n_rows, n_stored)
    places : (n_columns,), the stored column behind each of the matrix's
    slots  : (n_columns,), the stored value at which an indicator is 1; -1 for any other column
    """

    stored: Array
    places: Array
    slots: Array

    def __len__(self) -> int:
        return len(self.stored)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.stored), len(self.places)

    def part(self, rows: Rows, columns: Array) -> "CompactMatrix":
        """A copy of some of it, laid out for reading by rows."""
        needed, places = np.unique(self.places[columns], return_inverse=True)
        whole = self.stored
        part = whole[rows, needed] if isinstance(rows, slice) else whole.T[np.ix_(needed, rows)].T
        return CompactMatrix(np.ascontiguousarray(part), places, self.slots[columns])

    def __getitem__(self, rows: Rows) -> Array:
        """(n_rows, n_columns), in full."""
        indicators = self.slots >= 0
        if not indicators.any():
            return self.stored[rows]
        values = self.stored[rows].take(self.places, axis=1)
        return np.where(indicators, values == self.slots.astype(values.dtype), values)
