"""The job that ranks the inputs by forward regression."""

from dataclasses import dataclass

from autonn.execution.job import Job, Pace
from autonn.networks.stepwise import stepwise_relevance
from autonn.strategies.messages import RankInputs, Relevance
from autonn.training.data import SAMPLE_ROWS, TrainingData
from autonn.training.features import Features
from autonn.training.folds import Folds

CELL_BYTES = 16
"""It holds about four copies of its rows, in single precision."""
LEAST_ROWS = 500
"""It takes this many whatever the memory, since fewer would rank by chance."""


@dataclass(frozen=True)
class Rank(Job[TrainingData, Relevance]):
    question: RankInputs
    answer_type = Relevance

    def run(self, data: TrainingData, pace: Pace) -> Relevance:
        most_rows = max(LEAST_ROWS, data.memory / (CELL_BYTES * data.Z.shape[1]))
        fidelity = min(self.question.fidelity, most_rows / SAMPLE_ROWS)
        folds = Folds.of(data, self.question.folds, fidelity)
        curved, inputs = self.question.curved, tuple(range(data.n_inputs))
        features = Features.of(data, folds.rows, [inputs], "plain" if curved else "linear")
        X, Y = features.X[:], data.Y[folds.rows]
        return Relevance(
            stepwise_relevance(X, Y, folds.train, features.owners, data.n_inputs, curved)
        )
