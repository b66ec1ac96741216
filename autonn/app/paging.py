"""Shows some of many things, so that a page stays quick."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    """number : counted from 0"""

    everything: Sequence[T]
    size: int
    number: int

    @classmethod
    def of(cls, everything: Sequence[T], size: int, form: Mapping[str, str]) -> "Page[T]":
        """A button's `turn` goes before the `page` that is shown."""
        wanted = form.get("turn") or form.get("page", "")
        last = max(0, math.ceil(len(everything) / size) - 1)
        return cls(everything, size, min(int(wanted) if wanted.isdecimal() else 0, last))

    @property
    def start(self) -> int:
        return self.number * self.size

    @property
    def stop(self) -> int:
        return min(self.start + self.size, len(self.everything))

    @property
    def shown(self) -> Sequence[T]:
        return self.everything[self.start : self.stop]
