"""The commands that use a finished model: predict, score, report and export."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from autonn.cli import complain
from autonn.cli.parser import given
from autonn.errors import AutoNNError, listed, printable, suggestion
from autonn.model import predicting
from autonn.options import Notation
from autonn.report import sheet_files, sheets
from autonn.results import archive
from autonn.results.findings import Findings
from autonn.results.scores import figures_by_name
from autonn.storage.files import check_spared, digest_of
from autonn.storage.records import as_json
from autonn.storage.run_folder import RunFolder
from autonn.tables import numbers
from autonn.tables.reading import reader
from autonn.tables.reading.table import Reading, Table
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


def check_out(options: Namespace, found: Sequence[Findings], *others: Path) -> None:
    """No output may take the place of a file that the command or its run uses."""
    if not options.out or not Path(options.out).expanduser().exists():
        return
    from autonn.run.status import status_of

    given_run = Path(options.run).expanduser()
    run = RunFolder(given_run if given_run.is_dir() else given_run.parent)
    used = [given_run, run.model, run.journal, run.predictions, getattr(options, "file", None)]
    with suppress(AutoNNError):  # a model file may be all that there is
        used += status_of(run).header.moved_to(run.path).files
    digests = [digest_of(path) for path in (*used, *others) if path]
    check_spared(options.out, [*digests, *found[0].provenance.files])


def predict(options: Namespace) -> None:
    found, unfamiliar = models(options), predicting.Unfamiliar()
    check_out(options, found, RunFolder(Path(options.run).expanduser()).report)

    def frames() -> Iterator[pd.DataFrame]:
        for table in tables_of(options, found):
            carried = table.frame[table.names.many(options.carry, "The carried column")]
            parts, counted = [carried.reset_index(drop=True)], predicting.Unfamiliar()
            for findings in found:
                predicted = predicting.predict(findings.schema, findings.model, table)
                counted |= predicted.unfamiliar  # an input of several targets counts once
                made = sheets.predicted(findings.schema, predicted.values, predicted.labels)
                parts.append(made.add_suffix(f"_{findings.name}") if len(found) > 1 else made)
            unfamiliar.update(counted)
            yield pd.concat(parts, axis=1)

    if options.out:
        sheet_files.write(frames(), options.out)
    else:
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        sys.stdout.writelines(map(printable, sheet_files.as_text(frames())))
    for notice in predicting.notices(unfamiliar):
        complain(f"Notice: {notice}")


def reading_for(options: Namespace, found: Sequence[Findings]) -> Reading:
    """A carried column stays as it was typed, as the labels of each model do."""
    readings = [each.reading(Notation(**given(options, Notation))) for each in found]

    def as_typed(header: Sequence[str]) -> set[str]:
        carried = Names(header).many(getattr(options, "carry", None), "The carried column")
        return set(carried).union(*(each.text(header) for each in readings))

    return replace(readings[0], text=as_typed)


def tables_of(options: Namespace, found: Sequence[Findings]) -> Iterable[Table]:
    if bool(options.set) == bool(options.file):
        raise AutoNNError("Give either a FILE, or one case with --set NAME=VALUE for each input.")
    how = reading_for(options, found)
    if options.set:
        return [one_case(options.set, found, how.notation)]
    return reader.read_chunks(Path(options.file), replace(how, chunk_cells=CHUNK_CELLS))


def one_case(pairs: Sequence[str], found: Sequence[Findings], notation: Notation) -> Table:
    """Names and values may hold `=` too, so the split that gives a known name is taken."""
    known, cells = Names(dict.fromkeys(name for each in found for name in each.schema.columns)), {}
    for pair in pairs:
        splits = [(pair[:i], pair[i + 1 :]) for i, letter in enumerate(pair) if letter == "="]
        if not splits:
            raise AutoNNError(f"--set takes NAME=VALUE, and got {pair!r}.")
        name, value = next((split for split in splits if known.near(split[0])), splits[0])
        cells[known.one(name, "The input")] = value
    if found[0].schema.notation.decimal == "," and notation.decimal is None:
        for name, value in cells.items():  # whoever types it may not write as the table did
            if "." in value and len(set(numbers.readings(value).values())) > 1:
                raise numbers.ambiguous(name, value)
    return Table(pd.DataFrame([cells], dtype=object), notation, from_file=True)


def score(options: Namespace) -> None:
    from autonn.assessment.new_rows import score_table
    from autonn.report import terminal

    found = models(options)
    table = reader.read(options.file, reading_for(options, found))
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
    check_out(options, found)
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
    check_out(options, found)
    write(found[0].schema, found[0].model, options.out, options.format)
    print(options.out)
