"""An outer fold: a search that has ended, and the rows that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from autonn.execution.job import Job, Priority, Task
from autonn.model.predictor import Predictor
from autonn.problem.metrics import Predictions
from autonn.results.scores import Method
from autonn.sampling import Array, Sample, keeping_rare
from autonn.strategies.selection import Option, Selection
from autonn.training.data import TrainingData
from autonn.training.finishing import Models
from autonn.training.training_set import TrainingSet

MOST_EVIDENCE_ROWS = 10_000
"""Dozens of models predict these rows, and more would hardly narrow an interval."""


@dataclass(frozen=True)
class FoldData:
    """What a worker holds of a fold. `held` is the encoded evidence rows, without their targets."""

    train: TrainingData
    held: Array


@dataclass(frozen=True)
class OuterFold:
    """models : of its options, trained on its training rows
    held   : its held-out rows, as places among the problem's
    blocks : for every row of the problem, the block with which it is resampled
    """

    training: TrainingSet
    selection: Selection
    models: Models
    held: Array
    blocks: Array

    @property
    def method(self) -> Method:
        return "nested" if self.training.problem.method == "nested" else "holdout"

    @cached_property
    def evidence(self) -> Sample:
        """Of the held-out rows, those on which baselines and inputs are measured."""
        return keeping_rare(self.training.problem.target.values[self.held], MOST_EVIDENCE_ROWS)

    @property
    def evidence_rows(self) -> Array:
        return self.held[self.evidence.rows]

    @cached_property
    def data(self) -> FoldData:
        return FoldData(self.training.data, self.training.encoded(self.evidence_rows))

    def task(self, job: Job[FoldData, object], work: float) -> Task:
        return Task(job, self.data, self.training.name, work, Priority.LAST)

    def beside_truth(self, rows: Array, values: Array, factors: Array | float = 1) -> Predictions:
        """`values` for each unit of some rows' exposure, with the `factors` of their sample."""
        problem = self.training.problem
        made = Predictions(
            truth=problem.target.values[rows],
            values=values * problem.exposure[rows, None],
            weights=problem.weights[rows] * factors,
            blocks=self.blocks[rows],
            places=problem.rows[rows],
        )
        return self.labelled(made)

    def labelled(self, predictions: Predictions) -> Predictions:
        """Every model gets the pick's threshold."""
        rule = self.training.problem.objective.rule
        return rule.labelled(predictions, self.selection.pick.threshold)

    def values(self, rows: Array) -> Array:
        """Of this fold's pick."""
        columns = [self.training.columns[i].take(rows) for i in self.selection.inputs]
        return self.model.predict(columns, len(rows))

    def predictions(self, rows: Array) -> Predictions:
        return self.beside_truth(rows, self.values(rows))

    @property
    def model(self) -> Predictor:
        return self.models[self.selection.pick]

    def picking(self, option: Option) -> "OuterFold":
        """As if its search had picked another of its options."""
        return replace(self, selection=replace(self.selection, pick=option))


def pooled(folds: Sequence[OuterFold], values: Sequence[Array]) -> Predictions:
    """What a model predicted for each fold's evidence rows, as one set."""
    pairs = zip(folds, values, strict=True)
    return Predictions.joined(
        [fold.beside_truth(fold.evidence_rows, each, fold.evidence.factors) for fold, each in pairs]
    )
