"""Scores a finished model on other rows."""

from dataclasses import replace

import numpy as np

from autonn.assessment.agreement import agreement
from autonn.assessment.curves import plot_of
from autonn.assessment.describing import tallies_of
from autonn.assessment.figures import figures
from autonn.assessment.intervals import SCORE_BLOCKS, assess
from autonn.assessment.profiles import drift_of
from autonn.assessment.subgroups import subgroups_of
from autonn.errors import AutoNNError
from autonn.model.predicting import NewRows, notices, predict
from autonn.problem.amounts import POISSON, TWEEDIE
from autonn.problem.dataset import checked_weights
from autonn.problem.metrics import Cost, Deviance, Metric, Predictions, Rmse, default_metric
from autonn.problem.objective import scorer_of, trial_predictions
from autonn.problem.scorers import Scorer
from autonn.problem.splits import SplitRules
from autonn.results.findings import Findings
from autonn.results.review import Drift
from autonn.results.scores import Scores, Subgroup
from autonn.sampling import Array
from autonn.tables import target as targets
from autonn.tables.columns import typed
from autonn.tables.encoding.category import Category
from autonn.tables.reading.table import Table


def score_table(
    findings: Findings, table: Table, metric: Metric | None = None, by: str | None = None
) -> Scores:
    """The assessment and figures on `table`, with weights and groups if it has their columns.

    by : a column, for each of whose subgroups there are figures too
    """
    schema, roles = findings.schema, findings.provenance.roles
    target = schema.target_in(table)
    new = NewRows.of(schema, findings.model, table)
    predicted = predict(schema, findings.model, new)
    weight, group = (name and table.names.near(name) for name in (roles.weight, roles.group))
    given = typed(table, weight[0], "number").values if weight else 1
    weights = checked_weights(np.where(target.known, given, 0), len(table))
    units = typed(table, group[0], "category").values + 1 if group else np.arange(len(table))
    assert weights is not None
    rows = np.flatnonzero(target.known & (weights > 0))
    if not len(rows):
        raise AutoNNError(
            f"No row has a value for {findings.name!r}, so there is nothing to score."
        )
    times = np.arange(len(table)) if findings.provenance.settings.time else None
    rules = SplitRules(target.values, units, bool(group), times).take(rows)
    made = Predictions(
        truth=target.values[rows],
        values=predicted.values[rows],
        weights=weights[rows],
        blocks=rules.blocks(SCORE_BLOCKS, np.random.default_rng(0)),
        labels=None if predicted.labels is None else predicted.labels[rows],
        places=rows,
    )
    metric = metric or recorded_metric(findings, target.take(rows), made)
    if isinstance(metric, Scorer) and metric.X is not None:
        metric = replace(metric, X=table.frame.drop(columns=schema.other_columns, errors="ignore"))
    positive, by = (
        findings.objective.positive,
        by and table.names.one(by, "The column for subgroups"),
    )

    def subgroup(label: str, part: Predictions) -> Subgroup:
        assert metric
        assessment = assess(metric, part, "test")
        return Subgroup(label, len(part.truth), assessment, agreement(part, positive, "test"))

    parts = subgroups_of(typed(table, by).take(rows)) if by else {}
    return Scores(
        rows=len(rows),
        assessment=assess(metric, made, "test"),
        figures=figures(made, schema.classes),
        notices=notices(predicted.unfamiliar),
        agreement=agreement(made, positive, "test"),
        plot=plot_of(made, positive),
        tallies=None if positive is None else tallies_of(made, positive),
        drift=drifts(findings, new, rows),
        by=by,
        subgroups=[subgroup(label, made.take(part)) for label, part in parts.items()],
    )


def drifts(findings: Findings, new: NewRows, rows: Array) -> list[Drift]:
    """The largest first. A label counts as the level that the model takes it for."""
    found = []
    for known, column in zip(findings.model.encoder.inputs, new.columns, strict=True):
        if isinstance(known, Category):
            places = known.places(column)
            values = np.where(column.missing, -1, np.minimum(places, len(known.levels)))
            column = replace(column, values=values, levels=(*known.levels, "(unseen)"))
        if trained := findings.profiles.get(known.name):
            found.append(drift_of(trained, findings.data.rows, column.take(rows)))
    return sorted(found, key=lambda each: -each.index)


def recorded_metric(findings: Findings, target: targets.Target, made: Predictions) -> Metric:
    """The search's headline metric, or the default for a scorer that was an object."""
    scoring, objective = findings.provenance.settings.scoring, findings.objective
    trial = trial_predictions(target, made.weights, np.arange(len(made.weights)))
    if isinstance(scoring, str) and (
        scorer := scorer_of(scoring, target.classes, objective.positive, trial, lambda: None)
    ):
        return scorer
    for power in (POISSON, TWEEDIE):
        if objective.metric == Deviance.of(power).name:
            return Deviance.of(power)
    if objective.error_costs:
        return Cost(costs=tuple(objective.error_costs))
    if len(target.names) > 1:
        scales = findings.model.committee.calibration.gain
        return Rmse("standardised_rmse", scales=tuple(scales.tolist()))
    return default_metric(target.values)
