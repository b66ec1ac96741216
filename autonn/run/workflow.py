"""A whole run. A terminal, an estimator and an app are all just its callers."""

import secrets
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from autonn import strategies
from autonn.assessment.baselines import comparison
from autonn.assessment.new_rows import score_table
from autonn.errors import AutoNNError
from autonn.execution.cancel import CancelToken
from autonn.execution.clock import Clock
from autonn.execution.journal import Journal
from autonn.execution.pool import Pool
from autonn.execution.scheduler import Scheduler
from autonn.problem import dataset as datasets
from autonn.problem.problem import Problem, pose
from autonn.report import page, sheets
from autonn.results import archive
from autonn.results.findings import Findings
from autonn.results.progress import OnProgress, Progress, Started
from autonn.run.findings import findings_of, provenance_of
from autonn.run.header import End, Header
from autonn.run.request import Request
from autonn.run.resuming import check_same, header_of
from autonn.run.stages import Finished, run_stages
from autonn.run.target import TargetRun
from autonn.storage.run_folder import RunFolder
from autonn.strategies import space as spaces
from autonn.tables.columns import NESTED, typed
from autonn.tables.reading import reader
from autonn.tables.reading.table import Reading, Table, text_among
from autonn.tables.target import exposure_in


class Run:
    """Making one reads the table and refuses bad input, before its folder is touched."""

    def __init__(self, request: Request) -> None:
        self.request, settings = request, request.settings
        settings.validate()
        self.clock = Clock(settings.limit, request.started)
        self.space = spaces.load(settings.space)
        self.folder = None
        if settings.run_dir is not None:
            self.folder = RunFolder(Path(settings.run_dir).expanduser())
            check_folder(self.folder, request.fresh)
        table = datasets.read(
            request.source, request.notation, settings, request.roles, has_y=bool(request.given)
        )
        self.dataset = datasets.dataset_of(table, request.roles, settings, request.given)
        self.test = None if request.roles.test is None else checked_test(request, self.dataset)
        self.targets = self.posed(seed_of(settings.random_state))

    def posed(self, seed: int) -> list[TargetRun]:
        dataset, settings = self.dataset, self.request.settings
        return [TargetRun(pose(dataset, t, settings, self.space, seed)) for t in dataset.targets]

    def execute(self, on_progress: OnProgress, cancel: CancelToken) -> list[Findings]:
        """Search for each target, or continue the run that the folder holds."""
        request = self.request
        baselines = comparison.USUAL if request.baselines is None else request.baselines
        with Journal(self.folder).locked() as journal:
            header = self.start(journal)
            for target in self.targets:
                on_progress(started(target.problem))

            def announce(progress: Progress) -> None:
                journal.write("progress", progress)
                on_progress(progress)

            with closing(
                Pool(request.settings.n_jobs, journal, cancel, strategies.VERSION)
            ) as pool:
                scheduler = Scheduler(pool, self.clock)
                finished = run_stages(self.targets, baselines, scheduler, announce)
            provenance = provenance_of(header, self.clock.elapsed)
            findings = [
                self.tested(findings_of(target, each, provenance, scheduler.cut), target.problem)
                for target, each in zip(self.targets, finished, strict=True)
            ]
            if self.folder:
                write_results(self.folder, findings, finished)
                journal.write("end", End([each.summary() for each in findings]))
        return findings

    def start(self, journal: Journal) -> Header:
        """A continued run that was given no seed takes that of its journal."""
        earlier = Header.read(journal.start) if journal.start else None
        if earlier and self.request.settings.random_state is None:
            self.targets = self.posed(earlier.settings.random_state)
        header = header_of(self.request, self.space, self.targets)
        if earlier and self.folder:
            check_same(earlier, header, self.folder)
        journal.write("start", header)
        return header

    def tested(self, findings: Findings, problem: Problem) -> Findings:
        if self.test is None:
            return findings
        metric = problem.objective.headline(problem.target.values)
        return replace(findings, test=score_table(findings, self.test, metric))


def started(problem: Problem) -> Started:
    return Started(
        target=problem.target.name,
        n_rows=len(problem.rows),
        n_inputs=len(problem.columns),
        n_classes=len(problem.target.classes),
        assessment=problem.method,
    )


def check_folder(folder: RunFolder, fresh: bool) -> None:
    if folder.path.exists() and not folder.path.is_dir():
        raise AutoNNError(f"{folder} is a file. Name a folder for the run.")
    if folder.journal.exists() and folder.journal.stat().st_size:
        if fresh:
            raise AutoNNError(
                f"{folder} already holds a run. Continue it with `autonn resume`, or name "
                "another folder."
            )
        return
    for path in (folder.model, folder.report, folder.predictions):
        if path.exists():
            raise AutoNNError(
                f"{folder} holds a {path.name}, which a run would overwrite. Name another folder."
            )


def checked_test(request: Request, dataset: datasets.Dataset) -> Table:
    """Any input may be selected, so the test table is checked for all before the search starts."""
    schema = dataset.schema(dataset.targets[0], dataset.offered)
    labelled = [name for each in dataset.targets if each.classes for name in each.names]
    labelled += [column.name for column in dataset.columns if column.kind == "category"]
    how = Reading(text=text_among(labelled), learnt=schema.learnt)
    try:
        test = reader.read(request.roles.test, how)
        names = [column.name for column in dataset.columns if column.style != NESTED]
        sources = dict(zip(names, schema.sources(test, names), strict=True))
        completed = schema.completed(test, sources)
        for column in (each for each in dataset.columns if each.name in sources):
            typed(completed, sources[column.name], column.kind, column.style)
        if schema.exposure:
            exposure_in(test, schema.sources(test, [schema.exposure])[0])
        for target in dataset.targets:
            dataset.schema(target, ()).target_in(test)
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


def write_results(
    folder: RunFolder, findings: Sequence[Findings], finished: Sequence[Finished]
) -> None:
    archive.save(findings, folder.model)
    page.write(findings, folder.report)
    held_out = [each.scoring.rows if each.scoring else None for each in finished]
    sheets.write_held_out(findings, held_out, folder.predictions)
