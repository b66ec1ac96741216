"""From a classifier's probabilities to the class that it names."""

from dataclasses import dataclass, replace

import numpy as np

from autonn.problem.metrics import Metric, Predictions
from autonn.sampling import Array

CLEARLY_BETTER = 0.005
"""The share of the loss that a threshold has to save before it replaces the rule's own."""
HIGH_THRESHOLD = 0.65
"""Tried for metrics that prize precision. The others follow the share of the positive class."""


@dataclass(frozen=True)
class DecisionRule:
    """Names the class whose probability times its factor is the largest.

    With the costs of missing each class as factors, that is the choice of least expected cost.
    """

    factors: tuple[float, ...] = ()
    positive: int | None = None
    fixed: bool = False

    def factors_at(self, threshold: float | None) -> Array:
        """The factors that name the positive class from the probability `threshold` on."""
        if threshold is None:
            return np.array(self.factors)
        return np.where(np.arange(2) == self.positive, 1 - threshold, threshold)

    def labelled(self, predictions: Predictions, threshold: float | None = None) -> Predictions:
        if not self.factors:
            return predictions
        return replace(
            predictions, labels=(predictions.values * self.factors_at(threshold)).argmax(axis=1)
        )

    def best_threshold(self, metric: Metric, predictions: Predictions) -> float | None:
        """For two classes under a label metric. Its own stays unless one is clearly better."""
        if not metric.on_labels or self.fixed or self.positive is None or len(self.factors) != 2:
            return None
        own = self.factors[1 - self.positive] / sum(self.factors)
        share = float(np.average(predictions.truth == self.positive, weights=predictions.weights))
        tried = [own, *np.linspace(share, 0.5, 4).tolist(), share / 2, HIGH_THRESHOLD]
        losses = np.nan_to_num(
            [metric.loss(self.labelled(predictions, t)) for t in tried], nan=np.inf
        )
        clearly = losses.min() < losses[0] - CLEARLY_BETTER * abs(losses[0])
        return tried[int(losses.argmin())] if clearly else own
