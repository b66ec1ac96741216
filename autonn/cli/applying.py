"""Chooses a finished model, and the commands score, report and export."""

import json
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autonn.answers.thresholds import at_threshold
from autonn.cli import complain
from autonn.cli.parser import given
from autonn.errors import AutoNNError, listed, printable, suggestion
from autonn.options import Notation
from autonn.results import archive
from autonn.results.findings import Findings
from autonn.results.scores import figures_by_name
from autonn.storage.files import check_spared, digest_of
from autonn.storage.records import as_json
from autonn.storage.run_folder import RunFolder
from autonn.tables.reading import reader
from autonn.tables.text import Names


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
        found = [findings.at(options.at, options.at_weights) for findings in found]
    found = [findings.at_reference() for findings in found] if options.reference else found
    threshold = getattr(options, "threshold", None)
    return found if threshold is None else [at_threshold(each, threshold) for each in found]


def one_model(options: Namespace) -> Findings:
    if len(found := models(options)) > 1:
        raise AutoNNError(
            f"The run has the targets {listed(f.name for f in found)}. Pick one with --target."
        )
    return found[0]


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


def score(options: Namespace) -> None:
    from autonn.assessment.new_rows import score_table
    from autonn.report import page, terminal
    from autonn.report.predictions import reading_for

    found, tested = models(options), []
    check_out(options, found, RunFolder(Path(options.run).expanduser()).report)
    table = reader.read(options.file, reading_for(found, Notation(**given(options, Notation))))
    for findings in found:
        scored = score_table(findings, table, by=options.by)
        tested.append(replace(findings, test=scored))
        for notice in scored.notices:
            complain(f"Notice: {notice}")
        line = {
            "target": findings.name,
            "rows": scored.rows,
            "assessment": as_json(scored.assessment),
            "metrics": [figures_by_name(each) for each in scored.figures],
            "agreement": [as_json(each) for each in scored.agreement],
            "drift": {each.trained.name: each.index for each in scored.drift},
            "subgroups": [as_json(each) for each in scored.subgroups],
        }
        print(json.dumps(line) if options.json else terminal.scores(findings, scored))
    if options.out:
        page.write(tested, options.out, "validation")


def report(options: Namespace) -> None:
    from autonn.report import page

    found, run = archive.load(options.run), Path(options.run).expanduser()
    check_out(options, found)
    path = options.out or (RunFolder(run).report if run.is_dir() else Path(f"{run}.html"))
    page.write(found, path)
    print(path)


def export(options: Namespace) -> None:
    from autonn.report import exports

    findings = one_model(options)
    if not options.out:
        if options.format:
            raise AutoNNError("Name the file to write with --out.")
        print(printable(exports.formula(findings)))
        return
    check_out(options, [findings])
    for_sql = options.table, options.dialect, options.carry
    exports.export(findings, options.out, options.format, *for_sql)
    print(options.out)
