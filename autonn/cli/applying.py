"""The commands that use a finished model: predict, score, report and export."""

import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from autonn.cli import complain
from autonn.cli.parser import given
from autonn.errors import AutoNNError, listed, suggestion
from autonn.model import predicting
from autonn.options import Notation
from autonn.report import sheets
from autonn.results import archive
from autonn.results.findings import Findings
from autonn.results.scores import figures_by_name
from autonn.storage.files import replacing
from autonn.storage.records import as_json
from autonn.storage.run_folder import RunFolder
from autonn.tables.reading import reader
from autonn.tables.text import Names

CHUNK_CELLS = 2_000_000
"""Cells that `predict` reads at once, so that a file of any length fits in memory."""


def models(options: Namespace) -> list[Findings]:
    """The run's models, narrowed by --target, and chosen by --at, --at-weights or --reference."""
    found = archive.load(options.run)
    if options.target is not None:
        names = Names(name for findings in found for name in findings.schema.targets)
        near = names.near(options.target)
        if not near:
            raise AutoNNError(
                f"The run has no target {options.target!r}. "
                + suggestion(options.target, names.names)
            )
        found = [findings for findings in found if near[0] in findings.schema.targets]
    limited = options.at is not None or options.at_weights is not None
    if limited and options.reference:
        raise AutoNNError(
            "The reference has its own size, so give it without --at or --at-weights."
        )
    if limited:
        return [findings.at(options.at, options.at_weights) for findings in found]
    return [findings.at_reference() for findings in found] if options.reference else found


def check_out(options: Namespace) -> None:
    """No output may take the place of what it was made from."""
    run = RunFolder(Path(options.run).expanduser())
    sources = [run.path, run.model, run.journal, run.predictions, getattr(options, "file", None)]
    if options.out and Path(options.out).expanduser().resolve() in [
        Path(s).expanduser().resolve() for s in sources if s
    ]:
        raise AutoNNError(
            f"--out {options.out} would overwrite this command's input or run. Name another file."
        )


def predict(options: Namespace) -> None:
    found, unfamiliar = models(options), Counter[str]()
    check_out(options)
    with output(options.out) as file:
        for i, table in enumerate(tables_of(options, found)):
            carried = table.frame[table.names.many(options.carry, "The carried column")]
            parts, counted = [carried.reset_index(drop=True)], Counter[str]()
            for findings in found:
                predicted = predicting.predict(findings.schema, findings.model, table)
                counted |= predicted.unfamiliar  # an input of several targets counts once
                made = sheets.predicted(findings.schema, predicted.values, predicted.labels)
                parts.append(made.add_suffix(f"_{findings.name}") if len(found) > 1 else made)
            unfamiliar += counted
            sheets.write(pd.concat(parts, axis=1), file, header=not i)
    notices = [notice for each in found for notice in predicting.notices(each.model, unfamiliar)]
    for notice in dict.fromkeys(notices):
        complain(f"Notice: {notice}")


@contextmanager
def output(path: str | None) -> Iterator[IO[str]]:
    if path is None:
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def tables_of(options: Namespace, found: Sequence[Findings]) -> Iterable[reader.Table]:
    notation = Notation(**given(options, Notation))
    if bool(options.set) == bool(options.file):
        raise AutoNNError("Give either a FILE, or one case with --set NAME=VALUE for each input.")
    if options.set:
        return [one_case(options.set, found, notation)]
    codes = reader.text_among(name for findings in found for name in findings.model.categories)

    def as_typed(header: Sequence[str]) -> set[str]:
        return codes(header) | set(Names(header).many(options.carry, "The carried column"))

    return reader.read_chunks(Path(options.file), notation, as_typed, CHUNK_CELLS)


def one_case(pairs: Sequence[str], found: Sequence[Findings], notation: Notation) -> reader.Table:
    """Names and values may hold `=` too, so the split that gives a known name is taken."""
    known, cells = Names(dict.fromkeys(name for each in found for name in each.schema.columns)), {}
    for pair in pairs:
        splits = [(pair[:i], pair[i + 1 :]) for i, letter in enumerate(pair) if letter == "="]
        if not splits:
            raise AutoNNError(f"--set takes NAME=VALUE, and got {pair!r}.")
        name, value = next((split for split in splits if known.near(split[0])), splits[0])
        cells[known.one(name, "The input")] = value
    return reader.read(pd.DataFrame([cells], dtype=object), notation)


def score(options: Namespace) -> None:
    from autonn.assessment.new_rows import score_table
    from autonn.report import terminal

    found = models(options)
    codes = reader.text_among(name for findings in found for name in findings.model.categories)
    table = reader.read(options.file, Notation(**given(options, Notation)), codes)
    for findings in found:
        scored = score_table(findings, table)
        for notice in scored.notices:
            complain(f"Notice: {notice}")
        line = {
            "target": findings.name,
            "rows": scored.rows,
            "assessment": as_json(scored.assessment),
            "metrics": [figures_by_name(each) for each in scored.figures],
        }
        print(json.dumps(line) if options.json else terminal.scores(findings, scored))


def report(options: Namespace) -> None:
    from autonn.report import page

    found, run = archive.load(options.run), Path(options.run).expanduser()
    check_out(options)
    path = options.out or (RunFolder(run).report if run.is_dir() else Path(f"{run}.html"))
    page.write(found, path)
    print(path)


def export(options: Namespace) -> None:
    from autonn.model.export import export as write

    found = models(options)
    if len(found) > 1:
        raise AutoNNError(
            f"The run has the targets {listed(f.name for f in found)}. Pick one with --target."
        )
    check_out(options)
    write(found[0].schema, found[0].model, options.out, options.format)
    print(options.out)
