"""The honest score: each outer fold's pick, built as the final model is, on rows it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.assessment import curves
from autonn.assessment.baselines.comparison import compared, fit_baselines
from autonn.assessment.figures import figures
from autonn.assessment.folds import OuterFold
from autonn.assessment.intervals import assess
from autonn.execution.job import Round
from autonn.problem.metrics import Predictions
from autonn.results.scores import HeldOut, HeldOutRows, Method, Scores
from autonn.rounds import Pending, complete, together
from autonn.training.finishing import train_pick


@dataclass(frozen=True)
class Scoring:
    held_out: HeldOut
    rows: HeldOutRows


def score_folds(folds: Sequence[OuterFold], names: Sequence[str]) -> Round[Scoring | None]:
    """Beside the baselines of those names. None if there are no folds."""
    if not folds:
        return None
    models = Pending(together(train_pick(fold.training, fold.selection.pick) for fold in folds))
    baselines = Pending(fit_baselines(names, folds))
    yield from complete(models, baselines)

    problem = folds[0].training.problem
    method: Method = "nested" if problem.method == "nested" else "holdout"
    metric = problem.objective.headline(problem.target.values)
    positive, held = problem.objective.rule.positive, np.concatenate([f.held for f in folds])
    made = Predictions.joined([f.predictions(m) for f, m in zip(folds, models.result, strict=True)])
    beside = made.take(np.concatenate([np.isin(f.held, f.evidence_rows) for f in folds]))
    held_out = HeldOut(
        scores=Scores(
            len(held), assess(metric, made, method), figures(made, problem.target.classes)
        ),
        comparisons=[
            compared(name, metric, beside, theirs, method)
            for name, theirs in baselines.result.predictions.items()
        ],
        failures=baselines.result.failures,
        plot=curves.scatter(made) if positive is None else curves.class_curves(made, positive),
    )
    rows = problem.dataset.table.frame.index.to_numpy()[problem.rows[held]]
    return Scoring(held_out, HeldOutRows(rows, made.truth, made.values, made.labels))
