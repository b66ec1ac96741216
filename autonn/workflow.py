"""A whole run, from a request to its findings and its folder. Python and the CLI both call this."""

import secrets
import time
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from autonn.errors import AutoNNError
from autonn.model import archive
from autonn.model.findings import Findings
from autonn.model.trees import as_stored
from autonn.report import page, sheets
from autonn.report.progress import Display
from autonn.runs import cast as casting
from autonn.runs import comparison
from autonn.runs.clock import Clock
from autonn.runs.journal import Journal
from autonn.runs.problem import pose
from autonn.runs.request import Request, check_same, fingerprints, versions
from autonn.runs.runner import Runner
from autonn.runs.scoring import score_table
from autonn.runs.study import Outcome, Study
from autonn.strategies import space as spaces
from autonn.tables import reader
from autonn.tables import target as targets
from autonn.tables.columns import typed

RESULTS = (archive.FILE_NAME, "report.html", "predictions.csv")


def run(request: Request, fresh: bool = False, started: float | None = None) -> list[Findings]:
    """Search for each target, or continue the run in the folder unless `fresh` forbids it."""
    settings = request.settings
    settings.check()
    clock = Clock(settings.limit, started)
    space = spaces.load(settings.space)
    folder = None if settings.run_dir is None else Path(settings.run_dir).expanduser()
    if folder:
        check_folder(folder, fresh)
    table = casting.read(request.source, request.notation, settings)
    cast = casting.cast_of(table, request.roles, settings, request.given)
    test = None if request.roles.test is None else checked_test(request, cast)

    def studies_for(seed: int) -> list[Study]:
        return [
            Study(pose(cast, target, settings, space, seed), settings) for target in cast.targets
        ]

    # Bad input is refused here, before the folder is touched.
    seed = seed_of(settings.random_state)
    studies = studies_for(seed)
    with (
        Journal(folder).locked() as journal,
        Display(settings.verbose) as display,
        clock.listening(),
    ):
        if journal.start and settings.random_state is None:
            studies = studies_for(seed := journal.start["settings"]["random_state"])
        header = request.header(space, seed) | {"data": fingerprints(studies) if folder else {}}
        if folder and journal.start:
            check_same(journal.start, header, folder)
        journal.write("start", **header, targets=[study.problem.outline() for study in studies])
        for study in studies:
            display.begin(study.problem)
        rivals = comparison.USUAL if request.rivals is None else request.rivals
        outcomes = Runner(studies, settings.n_jobs, journal, clock, display.show).run(rivals)
        findings = [
            completed(outcome.findings, study, header, test, clock)
            for outcome, study in zip(outcomes, studies, strict=True)
        ]
        if folder:
            write_results(folder, findings, outcomes)
            journal.write("end", results=[each.summary() for each in findings])
    return findings


def check_folder(folder: Path, fresh: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise AutoNNError(f"{str(folder)!r} is a file. Name a folder for the run.")
    journal = folder / "journal.jsonl"
    if journal.exists() and journal.stat().st_size:
        if fresh:
            raise AutoNNError(
                f"{str(folder)!r} already holds a run. Continue it with `autonn resume`, or name "
                "another folder."
            )
    elif found := [name for name in RESULTS if (folder / name).exists()]:
        raise AutoNNError(
            f"{str(folder)!r} holds a {found[0]}, which a run would overwrite. Name another folder."
        )


def checked_test(request: Request, cast: casting.Cast) -> reader.Table:
    """Any input may be selected, so the test table is checked for all before the search starts."""
    codes = {column.name for column in cast.columns if column.kind == "category"}
    test = reader.read(request.roles.test, request.notation, reader.text_among(codes))
    try:
        for column in cast.columns:
            typed(test, test.names.one(column.name, "The input"), column.kind, column.style)
        for target in cast.targets:
            targets.like(test, target.names, target.classes)
    except AutoNNError as error:
        raise AutoNNError(f"In the test table: {error}") from None
    return test


def seed_of(random_state: Any) -> int:
    if random_state is None:
        return secrets.randbits(31)
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    raise AutoNNError(f"The seed must be a whole number from 0, and is {random_state!r}.")


def completed(
    findings: Findings,
    study: Study,
    header: dict[str, Any],
    test: reader.Table | None,
    clock: Clock,
) -> Findings:
    """With the facts of the run as a whole, and in just the form that a saved model has."""
    facts = findings.facts | {name: header[name] for name in ("command", "settings", "roles")}
    facts |= {"versions": versions(), "seconds": time.time() - clock.started}
    findings = replace(findings, facts=facts)
    if test is not None:
        problem = study.problem
        facts["test"] = score_table(findings, test, problem.goal.headline(problem.target.values))
    return replace(findings, facts=as_stored(facts))


def write_results(folder: Path, findings: list[Findings], outcomes: list[Outcome]) -> None:
    archive.save(findings, folder / RESULTS[0])
    page.write(findings, folder / RESULTS[1])
    sheets.write_held_out(outcomes, folder / RESULTS[2])
