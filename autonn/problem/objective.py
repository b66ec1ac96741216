"""What counts as predicting a target well."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autonn.errors import AutoNNError
from autonn.networks.stack import Array
from autonn.options import Settings, number_by_name
from autonn.problem.decision import DecisionRule
from autonn.problem.metrics import Cost, Metric, Predictions, default_metric
from autonn.tables.target import Target, named_class


@dataclass(frozen=True)
class Objective:
    """scorer : the user's, which steers the search; costs, class_weights : one for each class"""

    rule: DecisionRule = DecisionRule()
    scorer: Metric | None = None
    costs: tuple[float, ...] = ()
    class_weights: tuple[float, ...] = ()

    def steering(self, truth: Array) -> Metric:
        """Error costs are too coarse a guide, so they only set the rule that names a class."""
        return self.scorer or default_metric(truth)

    def headline(self, truth: Array) -> Metric:
        return Cost(costs=self.costs) if self.costs and not self.scorer else self.steering(truth)


def objective_of(target: Target, weights: Array, settings: Settings) -> Objective:
    classes = target.classes
    if not classes:
        for name in ("positive", "class_weight", "error_costs"):
            if getattr(settings, name) is not None:
                raise AutoNNError(
                    f"{name} is for classes, and {target.name!r} is taken for numbers. "
                    "Leave it out, or set the task to classification."
                )
        return Objective(scorer=scorer_of(settings.scoring, target, weights, None))
    totals = np.bincount(target.values, weights, len(classes))
    positive = len(classes) - 1 - int(totals[::-1].argmin())
    if settings.positive is not None:
        positive = named_class(classes, settings.positive, "positive")
    class_weights = np.ones(len(classes))
    if settings.class_weight in ("balanced", ["balanced"]):
        class_weights = totals.mean() / np.where(totals > 0, totals, totals.mean())
    elif settings.class_weight is not None:
        class_weights = per_class(settings.class_weight, classes, "class_weight")
    costed = settings.error_costs is not None
    costs = per_class(settings.error_costs, classes, "error_costs") if costed else np.zeros(0)
    # Class weights tilt the probabilities, and the least expected cost needs them level again.
    factors = costs / class_weights if costed else np.ones(len(classes))
    return Objective(
        DecisionRule(tuple(factors.tolist()), positive, costed),
        scorer_of(settings.scoring, target, weights, positive),
        tuple(costs.tolist()),
        tuple(class_weights.tolist()),
    )


def per_class(given: Any, classes: tuple[Any, ...], role: str) -> Array:
    """A class that is not named gets 1."""
    values = np.ones(len(classes))
    for label, value in number_by_name(given, role).items():
        if not value:
            raise AutoNNError(f"{role} must be above zero, and is 0 for {label!r}.")
        values[named_class(classes, label, role)] = value
    return values


def scorer_of(scoring: Any, target: Target, weights: Array, positive: int | None) -> Metric | None:
    usual = (
        ("log_loss", "neg_log_loss") if target.classes else ("rmse", "neg_root_mean_squared_error")
    )
    if scoring is None or scoring in usual:
        return None
    from autonn.problem.scorers import scorer_metric

    truth, n = target.values, len(target.classes)
    perfect = (np.eye(n)[truth] + 1 / n) / 2 if n else truth
    trial = Predictions(truth, perfect, weights, np.arange(len(truth)), truth if n else None)
    return scorer_metric(scoring, target.classes, positive, trial)
