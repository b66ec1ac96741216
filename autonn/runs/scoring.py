"""Scores a finished model on other rows."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from autonn.assessment.metrics import Cost, Metric, Predictions, Rmse, default_metric
from autonn.assessment.score import assess, figures
from autonn.assessment.splits import Design
from autonn.errors import AutoNNError
from autonn.model.findings import Findings
from autonn.runs.cast import checked_weights
from autonn.runs.goal import scorer_of
from autonn.tables import target as targets
from autonn.tables.columns import typed
from autonn.tables.reader import Table


def score_table(findings: Findings, table: Table, metric: Metric | None = None) -> dict[str, Any]:
    """The assessment and figures on `table`, with weights and groups if it has their columns."""
    facts, surprises = findings.facts, Counter[str]()
    target = targets.like(table, findings.targets, findings.classes)
    values = findings.predict(table, surprises)
    weight, group = (
        facts["roles"][role] and table.names.near(facts["roles"][role])
        for role in ("weight", "group")
    )
    weights = checked_weights(typed(table, weight[0], "number").values if weight else 1, len(table))
    units = typed(table, group[0], "category").values + 1 if group else np.arange(len(table))
    assert weights is not None
    rows = np.flatnonzero(target.known & (weights > 0))
    if not len(rows):
        raise AutoNNError(
            f"No row has a value for {findings.name!r}, so there is nothing to score."
        )
    times = np.arange(len(table)) if facts["settings"]["time"] else None
    blocks = (
        Design(target.values, units, bool(group), times)
        .take(rows)
        .blocks(400, np.random.default_rng(0))
    )
    labels = findings.model.committee.decide(values[rows])
    made = Predictions(target.values[rows], values[rows], weights[rows], blocks, labels)
    metric = metric or recorded_metric(findings, target.take(rows), made.weights)
    return {
        "rows": len(rows),
        "assessment": asdict(assess(metric, made, "test")),
        "metrics": figures(made, findings.classes),
        "notices": findings.notices(surprises),
    }


def recorded_metric(findings: Findings, target: targets.Target, weights: Any) -> Metric:
    """The search's headline metric, or the default for a scorer that was an object."""
    facts = findings.facts
    scoring = facts["settings"]["scoring"]
    if isinstance(scoring, str) and (
        scorer := scorer_of(scoring, target, weights, facts["positive"])
    ):
        return scorer
    if facts["error_costs"]:
        return Cost(costs=tuple(facts["error_costs"]))
    if len(findings.targets) > 1:
        return Rmse("standardised_rmse", scales=tuple(findings.model.committee.gain.tolist()))
    return default_metric(target.values)
