"""Scores a finished model on other rows."""

from dataclasses import replace

import numpy as np

from autonn.assessment.figures import figures
from autonn.assessment.intervals import SCORE_BLOCKS, assess
from autonn.errors import AutoNNError
from autonn.model.predicting import NewRows, notices, predict
from autonn.problem.amounts import POISSON, TWEEDIE
from autonn.problem.dataset import checked_weights
from autonn.problem.metrics import Cost, Deviance, Metric, Predictions, Rmse, default_metric
from autonn.problem.objective import scorer_of, trial_predictions
from autonn.problem.scorers import Scorer
from autonn.problem.splits import SplitRules
from autonn.results.findings import Findings
from autonn.results.scores import Scores
from autonn.tables import target as targets
from autonn.tables.columns import typed
from autonn.tables.reading.table import Table


def score_table(findings: Findings, table: Table, metric: Metric | None = None) -> Scores:
    """The assessment and figures on `table`, with weights and groups if it has their columns."""
    schema, roles = findings.schema, findings.provenance.roles
    target = schema.target_in(table)
    predicted = predict(schema, findings.model, NewRows.of(schema, findings.model, table))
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
    return Scores(
        rows=len(rows),
        assessment=assess(metric, made, "test"),
        figures=figures(made, schema.classes),
        notices=notices(predicted.unfamiliar),
    )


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
