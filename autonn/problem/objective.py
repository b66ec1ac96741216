"""What counts as predicting a target well."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autonn.errors import AutoNNError
from autonn.model.calibration import floor_of
from autonn.options import Settings, number_by_name
from autonn.problem.amounts import power_of
from autonn.problem.dataset import Dataset
from autonn.problem.decision import DecisionRule
from autonn.problem.metrics import Cost, Deviance, Metric, Predictions, default_metric
from autonn.sampling import Array
from autonn.tables.target import Target, named_class


@dataclass(frozen=True)
class Objective:
    """scorer : the user's, which steers the search; costs : of missing each class"""

    rule: DecisionRule = DecisionRule()
    scorer: Metric | None = None
    costs: tuple[float, ...] = ()

    def steering(self, truth: Array) -> Metric:
        """Error costs are too coarse a guide, so they only set the rule that names a class."""
        return self.scorer or default_metric(truth)

    def headline(self, truth: Array) -> Metric:
        return Cost(costs=self.costs) if self.costs and not self.scorer else self.steering(truth)


def objective_of(
    target: Target, weights: Array, places: Array, dataset: Dataset, settings: Settings
) -> Objective:
    """`places` are those of the target's rows in the table."""
    classes = target.classes

    def scorer(positive: int | None) -> Metric | None:
        if settings.scoring is None:
            return None
        trial = trial_predictions(target, weights, places)
        return scorer_of(settings.scoring, classes, positive, trial, dataset.user_rows)

    if not classes:
        for name in ("positive", "class_weight", "error_costs"):
            if getattr(settings, name) is not None:
                raise AutoNNError(
                    f"{name} is for classes, and {target.name!r} is taken for numbers. "
                    "Leave it out, or set the task to classification."
                )
        if dataset.exposure and settings.scoring is None:
            return Objective(scorer=Deviance.of(power_of(target, exposed=True)))
        return Objective(scorer=scorer(None))
    totals = np.bincount(target.values, weights, len(classes))
    positive = len(classes) - 1 - int(totals[::-1].argmin())
    if settings.positive is not None:
        positive = named_class(classes, settings.positive, "positive")
    class_weights = np.ones(len(classes))
    weighted = settings.class_weight
    if isinstance(weighted, str | list) and weighted in ("balanced", ["balanced"]):
        class_weights = totals.mean() / np.where(totals > 0, totals, totals.mean())
    elif weighted is not None:
        class_weights = per_class(weighted, classes, "class_weight")
    costed = settings.error_costs is not None
    costs = per_class(settings.error_costs, classes, "error_costs") if costed else np.zeros(0)
    # Training never sees either, so the probabilities stay true to the real rates.
    factors = costs if costed else class_weights
    rule = DecisionRule(tuple(factors.tolist()), positive, fixed=costed)
    return Objective(rule, scorer(positive), tuple(costs.tolist()))


def per_class(given: Any, classes: tuple[Any, ...], role: str) -> Array:
    """A class that is not named gets 1."""
    values = np.ones(len(classes))
    for label, value in number_by_name(given, role).items():
        if not value:
            raise AutoNNError(f"{role} must be above zero, and is 0 for {label!r}.")
        values[named_class(classes, label, role)] = value
    return values


def trial_predictions(
    target: Target, weights: Array, places: Array, noise: float = 0
) -> Predictions:
    """Made-up predictions on which to try a scorer. With `noise`, about that share is wrong."""
    truth, n, rng = target.values, len(target.classes), np.random.default_rng(0)
    wrong = rng.random(len(truth)) < noise
    guess = truth[np.where(wrong, rng.permutation(len(truth)), np.arange(len(truth)))]
    if n:
        sureness = rng.uniform(0.2, 0.9, (len(truth), 1))
        values = sureness * np.eye(n)[guess] + (1 - sureness) / n
    else:
        values = guess if (floor := floor_of(truth)) is None else np.maximum(guess, floor)
    return Predictions(truth, values, weights, np.arange(len(truth)), guess if n else None, places)


def scorer_of(
    scoring: Any,
    classes: Sequence[Any],
    positive: int | None,
    trial: Predictions,
    user_rows: Callable[[], Any],
) -> Metric | None:
    """None for the usual metric."""
    usual = ("log_loss", "neg_log_loss") if classes else ("rmse", "neg_root_mean_squared_error")
    if scoring in usual:
        return None
    from autonn.problem.scorers import scorer_metric

    return scorer_metric(scoring, classes, positive, trial, user_rows)
