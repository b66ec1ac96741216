"""When two pieces of text are the same name or label."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import numpy as np

from autonn.errors import AutoNNError, listed, suggestion

WHOLE = re.compile(r"-?\d+\.0+")


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces, and with 7.0 as 7."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", str(cell)).replace("\0", " ").split())


def folded(cell: object) -> str:
    """What all spellings of a label share."""
    text = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    return text.partition(".")[0] if WHOLE.fullmatch(text) else text


def loose(name: str) -> str:
    """What all spellings of a column's name share."""
    return re.sub(r"[\s_]", "", folded(name))


class Names:
    """A table's column names, found as people type them. An exact name always wins."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.position = {name: i for i, name in enumerate(self.names)}

    def near(self, name: str) -> list[str]:
        if name in self.position:
            return [name]
        key = loose(name)
        return [other for other in self.names if loose(other) == key]

    def one(self, name: object, role: str) -> str:
        found = self.near(name if isinstance(name, str) else tidy(name))
        if len(found) > 1:
            raise AutoNNError(f"{role} {name!r} could be any of {listed(found)}. Give it exactly.")
        if not found:
            raise AutoNNError(f"{role} {name!r} is not a column. {suggestion(name, self.names)}")
        return found[0]

    def many(self, patterns: object, role: str) -> list[str]:
        """The columns that names, globs and `first:last` ranges stand for, in the order given."""
        if patterns is None:
            return []
        several = isinstance(patterns, Iterable) and not isinstance(patterns, str)
        items = list(patterns) if several else [patterns]  # type: ignore[call-overload]
        return list(dict.fromkeys(name for item in items for name in self.expand(item, role)))

    def expand(self, item: object, role: str) -> Sequence[str]:
        pattern = item if isinstance(item, str) else tidy(item)
        if self.near(pattern):
            return [self.one(pattern, role)]
        if isinstance(item, int | np.integer) and 0 <= item < len(self.names):
            return [self.names[item]]
        if f"column {pattern}" in self.position:  # of a file with no header
            return [f"column {pattern}"]
        for colon in (i for i, letter in enumerate(pattern) if letter == ":"):
            ends = pattern[:colon], pattern[colon + 1 :]
            if all(map(self.near, ends)):
                first, last = sorted(self.position[self.one(end, role)] for end in ends)
                return self.names[first : last + 1]
        if "," in pattern:
            return self.many(map(str.strip, pattern.split(",")), role)
        matches = [name for name in self.names if fnmatchcase(name, pattern)]
        matches = matches or [n for n in self.names if fnmatchcase(folded(n), folded(pattern))]
        return matches or [self.one(pattern, role)]
