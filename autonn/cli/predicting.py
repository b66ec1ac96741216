"""The commands predict and suggest."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from autonn.answers.rows import Answers
from autonn.cli import complain
from autonn.cli.applying import check_out, models, one_model, reading_for
from autonn.errors import AutoNNError, printable
from autonn.model.predicting import Unfamiliar, notices
from autonn.options import Notation
from autonn.report import sheet_files, sheets
from autonn.results.findings import Findings
from autonn.storage.run_folder import RunFolder
from autonn.tables import numbers
from autonn.tables.reading import reader
from autonn.tables.reading.table import Table
from autonn.tables.text import Names

CHUNK_CELLS = 2_000_000
"""Cells that `predict` reads at once, so that a file of any length fits in memory."""
MOST_NAMED = 3
"""Rows that are unlike those of training, and are named on stderr."""


class Warnings:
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

    def say(self) -> None:
        for notice in notices(self.unfamiliar):
            complain(f"Notice: {notice}")
        if self.n_doubted:
            rows = f"{self.n_doubted:,} of {self.n_rows:,}"
            lead = f"Notice: Rows that are unlike those of training: {rows}. See --check."
            complain("\n".join([lead, *self.named]))


def predict(options: Namespace) -> None:
    found, warnings = models(options), Warnings()

    def frames() -> Iterator[pd.DataFrame]:
        for table in tables_of(options, found):
            carried = table.frame[table.names.many(options.carry, "The carried column")]
            by_target = [Answers.to(findings, table) for findings in found]
            parts = [
                sheets.answered(each, options.interval, options.check, options.reasons)
                for each in by_target
            ]
            if len(found) > 1:
                parts = [p.add_suffix(f"_{f.name}") for p, f in zip(parts, found, strict=True)]
            warnings.add(by_target)
            yield pd.concat([carried.reset_index(drop=True), *parts], axis=1)

    write(frames(), options, found)
    warnings.say()


def write(frames: Iterable[pd.DataFrame], options: Namespace, found: Sequence[Findings]) -> None:
    if options.out:
        check_out(options, found, RunFolder(Path(options.run).expanduser()).report)
        return sheet_files.write(frames, options.out)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.writelines(map(printable, sheet_files.as_text(frames)))


def suggest(options: Namespace) -> None:
    from autonn.answers.suggesting import suggest as search

    findings = one_model(options)
    fixed = by_name(options.set or (), [findings], "--set takes NAME=VALUE")
    within = by_name(options.within or (), [findings], "--within takes NAME=LOW:HIGH")
    bounds = {
        name: text.split(":") if name in findings.model.categories else ends_of(text)
        for name, text in within.items()
    }
    read = numbers.readings(options.goal)
    goal = read.get(".", read.get(",", options.goal))
    write([search(findings, goal, fixed, bounds, options.minimise)], options, [findings])


def ends_of(text: str) -> list[str]:
    """Parted at the middle colon, since a time has colons of its own."""
    parts = text.split(":")
    half = len(parts) // 2
    return parts if len(parts) % 2 else [":".join(parts[:half]), ":".join(parts[half:])]


def tables_of(options: Namespace, found: Sequence[Findings]) -> Iterable[Table]:
    if bool(options.set) == bool(options.file):
        raise AutoNNError("Give either a FILE, or one case with --set NAME=VALUE for each input.")
    how = reading_for(options, found)
    if options.set:
        return [one_case(options.set, found, how.notation)]
    return reader.read_chunks(Path(options.file), replace(how, chunk_cells=CHUNK_CELLS))


def by_name(pairs: Iterable[str], found: Sequence[Findings], usage: str) -> dict[str, str]:
    """Names and values may hold `=` too, so the split that gives a known name is taken."""
    names = (name for each in found for name in each.schema.needed(each.schema.columns))
    known, cells = Names(dict.fromkeys(names)), {}
    for pair in pairs:
        splits = [(pair[:i], pair[i + 1 :]) for i, letter in enumerate(pair) if letter == "="]
        if not splits:
            raise AutoNNError(f"{usage}, and got {pair!r}.")
        name, value = next((split for split in splits if known.near(split[0])), splits[0])
        cells[known.one(name, "The input")] = value
    return cells


def one_case(pairs: Sequence[str], found: Sequence[Findings], notation: Notation) -> Table:
    cells = by_name(pairs, found, "--set takes NAME=VALUE")
    if found[0].schema.notation.decimal == "," and notation.decimal is None:
        for name, value in cells.items():  # whoever types it may not write as the table did
            if "." in value and len(set(numbers.readings(value).values())) > 1:
                raise numbers.ambiguous(name, value)
    return Table(pd.DataFrame([cells], dtype=object), notation, from_file=True)
