"""The commands predict and suggest."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from autonn.cli import complain
from autonn.cli.applying import check_out, models, one_model
from autonn.cli.parser import given
from autonn.errors import AutoNNError, printable
from autonn.options import Notation
from autonn.report import sheet_files
from autonn.report.predictions import Doubts, Wanted, pieces_of, predicted, reading_for
from autonn.results.findings import Findings
from autonn.storage.run_folder import RunFolder
from autonn.tables import numbers
from autonn.tables.reading.table import Table
from autonn.tables.text import Names


def predict(options: Namespace) -> None:
    found, doubts = models(options), Doubts()
    wanted = Wanted(**given(options, Wanted))
    write(predicted(found, tables_of(options, found), wanted, doubts), options, found)
    for notice in doubts.notices():
        complain(f"Notice: {notice}")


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
    goal = numbers.as_typed(options.goal)
    write([search(findings, goal, fixed, bounds, options.minimise)], options, [findings])


def ends_of(text: str) -> list[str]:
    """Parted at the middle colon, since a time has colons of its own."""
    parts = text.split(":")
    half = len(parts) // 2
    return parts if len(parts) % 2 else [":".join(parts[:half]), ":".join(parts[half:])]


def tables_of(options: Namespace, found: Sequence[Findings]) -> Iterable[Table]:
    if bool(options.set) == bool(options.file):
        raise AutoNNError("Give either a FILE, or one case with --set NAME=VALUE for each input.")
    how = reading_for(found, Notation(**given(options, Notation)), options.carry)
    if options.set:
        return [one_case(options.set, found, how.notation)]
    return pieces_of(Path(options.file), how)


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
