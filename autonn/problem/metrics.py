"""Metrics. Inside a search each is a loss, lower being better; users see its natural sign."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from autonn.networks.losses import Tweedie
from autonn.sampling import Array, Rows


@dataclass(frozen=True)
class Predictions:
    """truth   : (n_rows, n_outputs) values, or (n_rows,) classes
    values  : (n_rows, n_outputs) values, or (n_rows, n_classes) probabilities
    weights : (n_rows,)
    blocks  : (n_rows,), rows that are resampled together share a number
    labels  : (n_rows,), the classes that were named
    places  : (n_rows,), where the rows are in their table, for a scorer that reads them
    """

    truth: Array
    values: Array
    weights: Array
    blocks: Array
    labels: Array | None = None
    places: Array | None = None

    def take(self, rows: Rows) -> "Predictions":
        return Predictions(**{k: a[rows] for k, a in vars(self).items() if a is not None})

    @staticmethod
    def joined(parts: list["Predictions"]) -> "Predictions":
        present = [name for name, array in vars(parts[0]).items() if array is not None]
        return Predictions(**{k: np.concatenate([vars(p)[k] for p in parts]) for k in present})


@dataclass(frozen=True)
class Metric:
    """A function of the weighted mean of a loss per row. This one is the log loss."""

    name: str = "log_loss"
    sign: int = 1
    """Turns the loss into the score that users know."""
    on_labels: bool = False
    is_mean: ClassVar[bool] = True
    """Whether it is a mean over rows, which makes resampling cheap."""

    def rows(self, predictions: Predictions) -> Array:
        right = np.take_along_axis(predictions.values, predictions.truth[:, None], axis=1)[:, 0]
        return -np.log(np.maximum(right, 1e-15))

    def of_mean(self, mean: Any) -> Any:
        return mean

    def loss(self, predictions: Predictions) -> float:
        return float(self.of_mean(np.average(self.rows(predictions), weights=predictions.weights)))

    def score(self, predictions: Predictions) -> float:
        return self.sign * self.loss(predictions)

    def resampled(self, predictions: Predictions, blocks: Array, counts: Array) -> Array:
        """The loss with each block counted as often as a row of `counts` says."""
        weights = predictions.weights
        totals = np.bincount(blocks, self.rows(predictions) * weights)
        return self.of_mean(counts @ totals / (counts @ np.bincount(blocks, weights)))

    def without_each_block(self, predictions: Predictions) -> Array:
        """The jackknife's losses."""
        present, blocks = np.unique(predictions.blocks, return_inverse=True)
        return self.resampled(predictions, blocks, 1 - np.eye(len(present), dtype=int))

    def block_losses(self, predictions: Predictions) -> Array:
        """Jackknife pseudo-values: for any metric, they vary as each block's own loss would."""
        if predictions.blocks.min() == predictions.blocks.max():
            return np.zeros(2)
        without = self.without_each_block(predictions)
        return np.nan_to_num(len(without) * self.loss(predictions) - (len(without) - 1) * without)


@dataclass(frozen=True)
class Rmse(Metric):
    """With several outputs, each error is first divided by its entry in `scales`."""

    name: str = "rmse"
    scales: tuple[float, ...] = (1.0,)

    def rows(self, predictions: Predictions) -> Array:
        return np.square((predictions.values - predictions.truth) / self.scales).mean(axis=1)

    def of_mean(self, mean: Any) -> Any:
        return np.sqrt(mean)


@dataclass(frozen=True)
class Deviance(Metric):
    """The mean deviance of counts or amounts."""

    name: str = "poisson_deviance"
    power: float = 1

    @classmethod
    def of(cls, power: float) -> "Deviance":
        return cls() if power == 1 else cls("tweedie_deviance", power=power)

    def rows(self, predictions: Predictions) -> Array:
        # Over their mean, as the loss expects them; a deviance goes with that to this power.
        unit = predictions.values.mean() or 1
        scores = np.log(np.maximum(predictions.values.T / unit, 1e-30))
        halves = Tweedie(self.power).of(scores, predictions.truth.T / unit)
        return 2 * unit ** (2 - self.power) * halves


@dataclass(frozen=True)
class Cost(Metric):
    """The mean cost of the errors, where missing each class has its own."""

    name: str = "cost"
    costs: tuple[float, ...] = field(default=())

    def rows(self, predictions: Predictions) -> Array:
        return np.array(self.costs)[predictions.truth] * (predictions.labels != predictions.truth)


def default_metric(truth: Array) -> Metric:
    if truth.ndim == 1:
        return Metric()
    if truth.shape[1] == 1:
        return Rmse()
    return Rmse("standardised_rmse", scales=tuple(spread_of(truth).tolist()))


def spread_of(values: Array) -> Array:
    spread = values.std(axis=0)
    return np.where(spread > 0, spread, 1)
