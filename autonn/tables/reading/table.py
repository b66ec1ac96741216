"""A table of cells, and what a reader is asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from autonn.options import Notation
from autonn.tables.reading.limits import check_size
from autonn.tables.text import Names, loose

AsText = Callable[[Sequence[str]], set[str]]
"""Picks, from the names in a header, the columns whose cells must stay as they were typed."""


@dataclass(frozen=True)
class Codebook:
    """What the cells of one column stand for.

    labels  : the label of each code or spelling
    missing : ranges of numbers that mark a missing cell, each from its lowest to its highest
    """

    labels: dict[str, str] = field(default_factory=dict)
    missing: list[tuple[float, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Table:
    """Cells as they came, under their names. The index counts data rows from 0.

    notation  : as it was given, and as far as the file shows it
    separator : that of a text with several columns
    from_file : whether its text was typed, and so may well stand for numbers
    """

    frame: pd.DataFrame
    notation: Notation = field(default_factory=Notation)
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    separator: str | None = None
    named: bool = True
    from_file: bool = False

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def names(self) -> Names:
        return Names(self.frame.columns)


@dataclass(frozen=True)
class Learnt:
    """How the table that trained a model was written. It settles what a new one leaves open.

    orders : the columns that a file with no header may have, the likeliest first
    """

    notation: Notation = field(default_factory=Notation)
    separator: str | None = None
    orders: Sequence[Sequence[str]] = ()

    @cached_property
    def keys(self) -> set[str]:
        return {loose(name) for order in self.orders[:1] for name in order}

    def has_names_in(self, line: str) -> bool:
        """Whether a line, however it splits, holds most of the first names that are words."""
        names, text = [n for n in self.orders[0][:10] if not n[:1].isdigit()], loose(line)
        return sum(loose(name) in text for name in names) > len(names) / 2

    def n_known(self, cells: Iterable[str]) -> int:
        """How many of the cells are names of that table's columns."""
        return len(self.keys.intersection(map(loose, cells))) if self.orders else 0


def no_text(header: Sequence[str]) -> set[str]:
    return set()


def text_among(names: Iterable[str]) -> AsText:
    """Leaves these columns as they were typed, however the header spells them."""
    wanted = set(map(loose, names))
    return lambda header: {name for name in header if loose(name) in wanted} if wanted else set()


@dataclass(frozen=True)
class Reading:
    """notation    : what the user says of this table
    chunk_cells : the size of the pieces in which to read a file; None for all of it at once
    """

    notation: Notation = field(default_factory=Notation)
    text: AsText = no_text
    learnt: Learnt = field(default_factory=Learnt)
    chunk_cells: int | None = None

    @property
    def number_repeats(self) -> bool:
        return self.notation.number_repeats or self.learnt.notation.number_repeats

    @property
    def encoding(self) -> str | None:
        """For a format that does not say which its text has."""
        return self.notation.encoding or self.learnt.notation.encoding

    def chunk_rows(self, n_rows: int, n_columns: int) -> int:
        """Of a table whose size is known. One that is to be read whole has to be within limits."""
        check_size(0 if self.chunk_cells else n_rows, n_columns)
        return max(1, self.chunk_cells // max(1, n_columns) if self.chunk_cells else n_rows)
