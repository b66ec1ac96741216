"""What enters a student is a source: an input, or the ratio or the product of two.

Either is one whole number, so that all genes treat them alike. An input's is its position.
"""

from typing import NamedTuple

KINDS = ("ratio", "product")

BASE = 2**20
"""Above any position. A pair's number has its kind and its two positions as digits."""


class Pair(NamedTuple):
    kind: str
    first: int
    second: int

    @classmethod
    def of(cls, source: int) -> "Pair | None":
        if source < BASE:
            return None
        return cls(KINDS[source // BASE**2 - 1], source // BASE % BASE, source % BASE)

    @property
    def source(self) -> int:
        return ((KINDS.index(self.kind) + 1) * BASE + self.first) * BASE + self.second


def inputs_in(source: int) -> tuple[int, ...]:
    return (pair.first, pair.second) if (pair := Pair.of(source)) else (source,)
