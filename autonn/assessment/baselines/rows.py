"""What a baseline is given of an outer fold: the raw columns, which it prepares by itself."""

from dataclasses import dataclass

import numpy as np

from autonn.assessment.folds import OuterFold
from autonn.model.calibration import Calibration
from autonn.sampling import Array, keeping_rare
from autonn.tables.columns import Column

MOST_ROWS, LEAST_ROWS, MOST_CELLS, MOST_INPUTS = 50_000, 5000, 3e7, 20_000
"""These bound a baseline's time and memory. A wide table gets fewer rows, down to the second."""


@dataclass(frozen=True)
class Origin:
    """A column, without its rows. A number is `shift + scale * x`."""

    column: Column
    shift: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, column: Column) -> "Origin":
        """Shifting and scaling change no baseline, and keep a number's digits."""
        bare = Column(column.name, column.kind, np.zeros(0), column.levels, column.style)
        if column.kind == "category" or not len(known := np.sort(column.values[~column.missing])):
            return cls(bare)
        return cls(bare, known[len(known) // 2], known[-1] - known[0] or 1)

    def in_single_precision(self, column: Column) -> Array:
        if column.kind == "category":
            return column.values + 1
        return ((column.values - self.shift) / self.scale).clip(-1e30, 1e30)


@dataclass(frozen=True)
class RawRows:
    """X, held     : (n_rows, n_inputs), the likeliest inputs first: numbers with NaN where they are
                  missing, or codes of levels from 1, with 0 where they are
    y           : (n_rows,) classes, or (n_rows, n_outputs) scaled numbers
    factors     : (n_rows,), the part of `weights` that makes up for keeping all rare cases
    roles       : (n_rows,), one split for tuning
    power       : of the Tweedie loss, where an exposure calls for it
    labels      : of the classes, or the names of the outputs
    """

    X: Array
    held: Array
    categorical: Array
    y: Array
    weights: Array
    factors: Array
    roles: Array
    n_classes: int
    to_units: Calibration
    power: float
    origins: list[Origin]
    labels: list[str]


def raw_rows(fold: OuterFold) -> RawRows:
    data, problem = fold.training.data, fold.training.problem
    columns = [problem.columns[i] for i in fold.selection.ranking[:MOST_INPUTS]]
    sample = keeping_rare(
        data.truth, int(np.clip(MOST_CELLS / len(columns), LEAST_ROWS, MOST_ROWS))
    )
    train = fold.training.positions[sample.rows]
    rows = np.concatenate([train, fold.evidence_rows])
    X = np.empty((len(rows), len(columns)), np.float32, order="F")
    origins = [Origin.of(column.take(train)) for column in columns]
    for i, (origin, column) in enumerate(zip(origins, columns, strict=True)):
        X[:, i] = origin.in_single_precision(column.take(rows))
        if np.isnan(X[: len(train), i]).all():
            X[:, i] = 0
    return RawRows(
        X=X[: len(train)].copy(),
        held=X[len(train) :].copy(),
        categorical=np.array([column.kind == "category" for column in columns]),
        y=(data.truth if data.classify else data.Y)[sample.rows],
        weights=data.weights_of(sample),
        factors=sample.factors,
        roles=data.splits["search"][-1, sample.rows],
        n_classes=len(problem.target.classes),
        to_units=data.to_units,
        power=data.power if problem.dataset.exposure else 0,
        origins=origins,
        labels=list(map(str, problem.target.classes or problem.target.names)),
    )
