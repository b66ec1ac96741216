"""Describes the rows, and gives each model what intervals, checks, reasons and thresholds need."""

from collections.abc import Sequence

import numpy as np

from autonn.assessment.folds import OuterFold
from autonn.assessment.profiles import profile_of
from autonn.model.background import background_of
from autonn.model.domain import WITNESS_ROWS, Survey
from autonn.model.predictor import Predictor
from autonn.model.residuals import MOST_COLUMNS, Residuals
from autonn.problem.metrics import Predictions
from autonn.problem.problem import Problem
from autonn.results.fronts import Point
from autonn.results.review import Profile
from autonn.results.scores import Assessment
from autonn.results.thresholds import Tallies, Tally
from autonn.sampling import some_rows
from autonn.strategies.selection import Option, Selection
from autonn.tables.columns import Column
from autonn.tables.reading.table import Table
from autonn.training.finishing import Models

SURVEYED_ROWS = 20_000
"""A combination that none of these has is rare enough to be flagged."""
MOST_PROFILES = 200
"""Inputs that are described, those of the pick first."""


def points_of(
    problem: Problem,
    selection: Selection,
    models: Models,
    scores: dict[Option, Assessment],
    held_out: dict[Option, Predictions],
    folds: Sequence[OuterFold],
) -> list[Point]:
    """held_out : for the evidence rows of `folds`"""
    rows = some_rows(len(problem.rows), SURVEYED_ROWS)
    used = {i for option in models for i in option.genome.inputs}
    ranked = dict.fromkeys([*selection.inputs, *selection.ranking, *sorted(used)])
    columns = {problem.columns[i].name: problem.columns[i].take(rows) for i in ranked if i in used}
    few = some_rows(len(problem.rows), WITNESS_ROWS)
    numbers = [c.take(few) for c in problem.columns if c.kind == "number" and not c.style]
    survey = Survey(columns, problem.rules.units[rows], numbers)
    background = dict(zip(columns, background_of(list(columns.values())), strict=True))
    n_made = max((len(each.values) for each in background.values()), default=1)
    points = []
    for option, model in models.items():
        made, positive = held_out.get(option), problem.objective.rule.positive
        points.append(
            Point(
                model,
                scores.get(option),
                survey.domain(model.encoder.inputs),
                model.encoder.encode([background[name] for name in model.inputs], n_made),
                residuals_of(model, option, made, folds) if made and positive is None else [],
                tallies_of(made, positive) if made and positive is not None else None,
            )
        )
    return points


def residuals_of(
    model: Predictor, option: Option, made: Predictions, folds: Sequence[OuterFold]
) -> list[Residuals]:
    problem, rows = folds[0].training.problem, np.concatenate([f.evidence_rows for f in folds])
    inputs = option.genome.inputs[:MOST_COLUMNS]
    encoder = model.encoder.only(range(len(inputs)))
    Z = encoder.encode([problem.columns[i].take(rows) for i in inputs], len(rows))
    pairs = zip(made.truth.T, made.values.T, strict=True)
    return [Residuals.fit(truth, values, Z, made.weights, made.blocks) for truth, values in pairs]


def tallies_of(made: Predictions, positive: int) -> Tallies:
    chances, happened = made.values[:, positive], made.truth == positive
    return Tallies(
        *(Tally.of(chances, made.weights, made.blocks, o) for o in (happened, ~happened))
    )


def profiles_of(problem: Problem, selection: Selection, models: Models) -> dict[str, Profile]:
    used = (i for option in models for i in option.genome.inputs)
    inputs = list(dict.fromkeys([*selection.inputs, *used]))[:MOST_PROFILES]
    target = problem.target
    if target.classes:
        outputs = [Column(target.name, "category", target.values, tuple(map(str, target.classes)))]
    else:
        pairs = zip(target.names, target.values.T, strict=True)
        outputs = [Column(name, "number", values) for name, values in pairs]
    return {c.name: profile_of(c) for c in (*outputs, *(problem.columns[i] for i in inputs))}


def declared_orders(table: Table, names: Sequence[str]) -> dict[str, list[str]]:
    """Of the columns that are ordered categories."""
    kinds = {name: table.frame[name].dtype for name in names if name in table.frame}
    return {
        n: list(map(str, k.categories)) for n, k in kinds.items() if getattr(k, "ordered", False)
    }
