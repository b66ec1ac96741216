"""The honest score: each outer fold's pick, built as the final model is, on rows it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.assessment import curves
from autonn.assessment.agreement import agreement
from autonn.assessment.baselines.comparison import compared, fit_baselines
from autonn.assessment.figures import figures
from autonn.assessment.folds import OuterFold, pooled
from autonn.assessment.intervals import assess
from autonn.assessment.subgroups import span
from autonn.execution.job import Round
from autonn.problem.metrics import Predictions
from autonn.problem.problem import Problem
from autonn.results.scores import HeldOut, HeldOutRows, Scores
from autonn.sampling import Array
from autonn.tables.columns import typed


@dataclass(frozen=True)
class Scoring:
    held_out: HeldOut
    rows: HeldOutRows


def score_picks(folds: Sequence[OuterFold], names: Sequence[str]) -> Round[Scoring | None]:
    """Beside the baselines of those names. None if there are no folds."""
    if not folds:
        return None
    baselines = yield from fit_baselines(names, folds)
    problem = folds[0].training.problem
    method = folds[0].method
    metric = problem.objective.headline(problem.target.values)
    positive, held = problem.objective.rule.positive, np.concatenate([f.held for f in folds])
    values = [fold.values(fold.held) for fold in folds]
    made = Predictions.joined(
        [f.beside_truth(f.held, v) for f, v in zip(folds, values, strict=True)]
    )
    beside = pooled(folds, [v[f.evidence.rows] for f, v in zip(folds, values, strict=True)])
    # The last fold has the latest rows under time, and is as good as any otherwise.
    fold = folds[-1]
    trained = fold.predictions(some_training_rows(fold)) if method == "holdout" else None
    with_outliers = None
    if len(problem.outlying.rows):
        everything = Predictions.joined([made, outlying(fold, made)])
        with_outliers = assess(metric, everything, method)
    held_out = HeldOut(
        scores=Scores(
            rows=len(held),
            assessment=assess(metric, made, method, trained),
            figures=figures(made, problem.target.classes),
            agreement=agreement(made, positive, method),
        ),
        comparisons=[
            compared(name, metric, beside, theirs, method)
            for name, theirs in baselines.predictions.items()
        ],
        failures=baselines.failures,
        listings=baselines.listings,
        plot=curves.plot_of(made, positive),
        with_outliers=with_outliers,
        period=period_of(problem, held),
    )
    rows = problem.dataset.table.frame.index.to_numpy()[problem.rows[held]]
    return Scoring(held_out, HeldOutRows(rows, made.truth, made.values, made.labels))


def period_of(problem: Problem, held: Array) -> str | None:
    dataset, rows = problem.dataset, problem.rows[held]
    if dataset.times is None:
        return None
    if dataset.time_column is None:
        numbers = dataset.table.frame.index.to_numpy()[rows] + 1
        return f"data rows {numbers.min():,} to {numbers.max():,}"
    column = typed(dataset.table, dataset.time_column)
    return f"{column.name} {span(column, column.values[rows])}"


def some_training_rows(fold: OuterFold) -> Array:
    return fold.training.positions[fold.training.data.sample(fidelity=1).rows]


def outlying(fold: OuterFold, held: Predictions) -> Predictions:
    """The rows with a wild value, weighted down to their share of the whole table."""
    problem, model = fold.training.problem, fold.model
    rows, whole = problem.outlying.rows, {c.name: c for c in problem.dataset.columns}
    helpers = {each.name: whole[each.name].take(rows) for each in model.helpers}
    columns = model.filled([whole[name].take(rows) for name in model.inputs], helpers)
    values = model.predict(columns, len(rows))
    made = Predictions(
        truth=problem.outlying.truth,
        values=values * problem.outlying.exposure[:, None],
        weights=problem.outlying.weights * len(held.truth) / len(problem.rows),
        blocks=np.resize(np.unique(held.blocks), len(rows)),
        places=rows,
    )
    return fold.labelled(made)
