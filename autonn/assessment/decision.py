"""From a classifier's scores to calibrated probabilities and to the class that it names."""

from dataclasses import dataclass, replace

import numpy as np

from autonn.assessment.metrics import Metric, Predictions
from autonn.networks.losses import loss_for
from autonn.networks.stack import Array

SHARPNESSES = np.geomspace(0.25, 1.6, 9)


def sharpness_of(scores: Array, prior: Array, Y: Array, weights: Array) -> float:
    """The factor on the logits, about their prior, that fits best. All are (n_outputs, n_rows)."""
    stride = len(weights) // 4000 + 1
    scores, prior, Y = (each[:, None, ::stride] for each in (scores, prior, Y))
    scaled = prior + (scores - prior) * SHARPNESSES[:, None].astype(scores.dtype)
    return float(SHARPNESSES[np.argmin(loss_for(True, len(Y)).of(scaled, Y) @ weights[::stride])])


@dataclass(frozen=True)
class Rule:
    """Names the class whose probability times its factor is the largest.

    With the costs of missing each class as factors, that is the choice of least expected cost.
    """

    factors: tuple[float, ...] = ()
    positive: int | None = None
    fixed: bool = False

    def with_cut(self, cut: float | None) -> Array:
        """The factors that name the positive class from the probability `cut` on."""
        if cut is None:
            return np.array(self.factors)
        return np.where(np.arange(2) == self.positive, 1 - cut, cut)

    def labelled(self, predictions: Predictions, cut: float | None = None) -> Predictions:
        if not self.factors:
            return predictions
        return replace(predictions, labels=(predictions.values * self.with_cut(cut)).argmax(axis=1))

    def best_cut(self, metric: Metric, predictions: Predictions) -> float | None:
        """For two classes under a label metric. 0.5 stays unless another is clearly better."""
        if not metric.on_labels or self.fixed or len(self.factors) != 2:
            return None
        share = float(np.average(predictions.truth == self.positive, weights=predictions.weights))
        cuts = [0.5, *np.linspace(share, 0.5, 4)[:3].tolist(), share / 2, 0.65]
        losses = np.nan_to_num(
            [metric.loss(self.labelled(predictions, cut)) for cut in cuts], nan=np.inf
        )
        return (
            cuts[int(losses.argmin())] if losses.min() < losses[0] - 0.005 * abs(losses[0]) else 0.5
        )
