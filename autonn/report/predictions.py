"""Predicts a whole file, piece by piece, and gathers what a reader should know of its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autonn.answers.rows import Answers
from autonn.model.predicting import Unfamiliar, notices
from autonn.options import Notation
from autonn.report import sheets
from autonn.results.findings import Findings
from autonn.tables.reading import reader
from autonn.tables.reading.table import Reading, Table
from autonn.tables.text import Names

CHUNK_CELLS = 2_000_000
"""Cells that `predict` reads at once, so that a file of any length fits in memory."""
ALL = "*"

MOST_NAMED = 3
"""Rows that are unlike those of training, and are named in a notice."""


@dataclass(frozen=True)
class Wanted:
    """What goes beside each prediction. `carry` names columns of the file."""

    carry: Any = None
    interval: float | None = None
    check: bool = False
    reasons: int | None = None


class Doubts:
    """Gathers what is unlike the training rows, over all pieces of a file and all targets."""

    def __init__(self) -> None:
        self.unfamiliar, self.named = Unfamiliar(), list[str]()
        self.n_rows = self.n_doubted = 0

    def add(self, by_target: Sequence[Answers]) -> None:
        counted = Unfamiliar()
        for each in by_target:
            counted |= each.predicted.unfamiliar  # an input of several targets counts once
        self.unfamiliar.update(counted)
        doubted = np.flatnonzero(~np.all([each.check.trusted for each in by_target], axis=0))
        first = doubted[: MOST_NAMED - len(self.named)]
        reasons = zip(*(each.check.why(first) for each in by_target), strict=True)
        for row, why in zip(first + self.n_rows + 1, reasons, strict=True):
            self.named.append(f"  data row {row}: {next(filter(None, why))}")
        self.n_rows += len(by_target[0].rows)
        self.n_doubted += len(doubted)

    def notices(self) -> list[str]:
        rows = f"{self.n_doubted:,} of {self.n_rows:,}"
        lead = f"Rows that are unlike those of training: {rows}. See --check."
        return notices(self.unfamiliar) + ["\n".join([lead, *self.named])] * bool(self.n_doubted)


def carried(names: Names, carry: Any) -> list[str]:
    return names.many(carry, "The carried column")


def reading_for(found: Sequence[Findings], notation: Notation, carry: Any = None) -> Reading:
    """A carried column stays as it was typed, as the labels of each model do."""
    readings = [each.reading(notation) for each in found]

    def as_typed(header: Sequence[str]) -> set[str]:
        return set(carried(Names(header), carry)).union(*(each.text(header) for each in readings))

    return replace(readings[0], text=as_typed)


def pieces_of(path: Path, how: Reading) -> Iterator[Table]:
    return reader.read_chunks(path, replace(how, chunk_cells=CHUNK_CELLS))


def predicted(
    found: Sequence[Findings], tables: Iterable[Table], wanted: Wanted, doubts: Doubts
) -> Iterator[pd.DataFrame]:
    for table in tables:
        own = table.frame[carried(table.names, wanted.carry)]
        by_target = [Answers.to(findings, table) for findings in found]
        parts = [
            sheets.answered(each, wanted.interval, wanted.check, wanted.reasons)
            for each in by_target
        ]
        if len(found) > 1:
            parts = [p.add_suffix(f"_{f.name}") for p, f in zip(parts, found, strict=True)]
        doubts.add(by_target)
        yield pd.concat([own.reset_index(drop=True), *parts], axis=1)
