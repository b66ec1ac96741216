"""Metrics. Inside a search each is a loss, lower being better; users see its natural sign."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from autonn.networks.stack import Array


@dataclass(frozen=True)
class Predictions:
    """truth   : (n_rows, n_outputs) values, or (n_rows,) classes
    values  : (n_rows, n_outputs) values, or (n_rows, n_classes) probabilities
    weights : (n_rows,)
    blocks  : (n_rows,), rows that are resampled together share a number
    labels  : (n_rows,), the classes that were named
    """

    truth: Array
    values: Array
    weights: Array
    blocks: Array
    labels: Array | None = None

    def arrays(self) -> list[Array]:
        return [a for f in fields(self) if (a := getattr(self, f.name)) is not None]

    def take(self, rows: Array) -> "Predictions":
        return Predictions(*(array[rows] for array in self.arrays()))

    @staticmethod
    def joined(parts: list["Predictions"]) -> "Predictions":
        return Predictions(*map(np.concatenate, zip(*(p.arrays() for p in parts), strict=True)))


@dataclass(frozen=True)
class Metric:
    """A function of the weighted mean of a loss per row. This one is the log loss."""

    name: str = "log_loss"
    sign: int = 1
    """Turns the loss into the score that users know."""
    on_labels: bool = False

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

    def block_losses(self, predictions: Predictions) -> Array:
        """Jackknife pseudo-values: for any metric, they vary as each block's own loss would."""
        present, blocks = np.unique(predictions.blocks, return_inverse=True)
        n = len(present)
        if n < 2:
            return np.zeros(2)
        without = self.resampled(predictions, blocks, 1 - np.eye(n, dtype=int))
        return np.nan_to_num(n * self.loss(predictions) - (n - 1) * without)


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
