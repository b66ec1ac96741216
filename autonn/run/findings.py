"""Writes up what a run did for one target."""

import platform
from dataclasses import replace
from importlib.metadata import version

from autonn import __version__
from autonn.execution.scheduler import Cut
from autonn.results.findings import DataRecord, Findings, ObjectiveRecord, Provenance, SearchRecord
from autonn.run.header import Header
from autonn.run.stages import Finished
from autonn.run.target import TargetRun
from autonn.storage.files import digest_of

LIBRARIES = ("numpy", "pandas", "deap", "optuna", "scikit-learn")
"""Those whose version can change a seed's result."""


def provenance_of(header: Header, seconds: float) -> Provenance:
    versions = {"autonn": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    files = [digest_of(path) for path in header.files]
    return Provenance(header.command, header.settings, header.roles, versions, seconds, files)


def findings_of(
    target: TargetRun, finished: Finished, provenance: Provenance, cut: Cut | None
) -> Findings:
    problem, selection = target.problem, target.main.selection
    dataset, objective = problem.dataset, problem.objective
    steering = objective.steering(problem.target.values)
    inputs = {name for point in finished.fronts.points for name in point.model.inputs}
    inputs |= {each.name for point in finished.fronts.points for each in point.model.helpers}
    return Findings(
        schema=replace(dataset.schema(problem.target, inputs), target_range=problem.target_range),
        fronts=finished.fronts,
        data=DataRecord(
            rows=len(problem.rows),
            notes=target.notes(),
            leaks=problem.leaks,
            set_aside=problem.set_aside,
            outlying_rows=(dataset.table.frame.index[problem.outlying.rows] + 1).tolist(),
        ),
        objective=ObjectiveRecord(
            metric=steering.name,
            sign=steering.sign,
            positive=objective.rule.positive,
            error_costs=list(objective.costs),
            priced=problem.spec.assays is not None,
        ),
        search=SearchRecord(
            stopped_by=cut.by if cut else selection.stopped_by,
            fidelity=problem.spec.effort.fidelity,
            training=selection.teacher.genome.training,
            history=target.main.log.history(problem),
        ),
        provenance=provenance,
        held_out=finished.scoring.held_out if finished.scoring else None,
        unassessed=None if finished.scoring else "the assessment was switched off",
        shortfall=finished.shortfall,
        evidence=finished.evidence,
        curves=finished.curves,
        joint=finished.joint,
        coefficients=finished.coefficients,
        profiles=finished.profiles,
    )
