"""The jobs that give students their last training, and validate or finish them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from autonn.execution.job import Job, Pace
from autonn.model.calibration import Calibration
from autonn.model.committee import Committee
from autonn.networks.families import FAMILIES
from autonn.networks.fitting import MOST_SOLVED, fit
from autonn.networks.inheritance import adapted
from autonn.networks.losses import one_hot
from autonn.networks.marquardt import Examples
from autonn.networks.stack import Member, Training
from autonn.networks.student import Network
from autonn.sampling import Array
from autonn.strategies.genetic.finalists import Finalist, Validate, Validated
from autonn.strategies.messages import HELD_BACK, Genome, Result
from autonn.training.entries import Entries, FeatureCache
from autonn.training.folds import Folds
from autonn.training.refit import finite_members
from autonn.training.teacher import TransferSet

PRIOR_ROWS = 20
"""Beside the real targets, the teacher counts for this many rows for each weight. So a student that
is small for its table can get past the teacher's own errors."""
LEAST_ROWS, ROWS_PER_WEIGHT = 2000, 20
"""The made rows that go with the real ones."""
WIDE = Training(weight_decay=0.02, batch_size=256)
WIDE_STEPS = 250
"""Batches for a wide student, in place of one step of Levenberg-Marquardt."""


class FineTuning:
    """`steps` are those of Levenberg-Marquardt."""

    def __init__(self, transfer: TransferSet, steps: int, pace: Pace) -> None:
        self.transfer, self.steps, self.pace = transfer, steps, pace
        self.rows, self.data = transfer.rows, transfer.rows.data
        self.entries, self.caches = Entries(transfer.rows), dict[int, FeatureCache]()

    def network(self, genome: Genome, evolved: Network) -> Network:
        network, rows = adapted(evolved, self.entries.widths(genome)), self.rows
        n_made = LEAST_ROWS * (1 + ROWS_PER_WEIGHT * len(network.flat) // LEAST_ROWS)
        if n_made not in self.caches:
            chosen = rows.order[rows.order < rows.n_real + n_made]
            shuffled = np.random.default_rng(0).permutation(chosen)
            self.caches[n_made] = FeatureCache(self.entries, shuffled)
        cache = self.caches[n_made]
        examples = self.blended(cache.rows, PRIOR_ROWS * len(network.flat))
        steps = self.steps // 2 if len(network.flat) > MOST_SOLVED else self.steps
        network, bounds = self.entries.bounded(genome, network)
        noise = self.transfer.noise
        return fit(network, cache.of(genome), examples, noise, steps, self.pace, bounds)

    def blended(self, rows: Array, prior_rows: float) -> Examples:
        """The teacher's labels weigh as much as `prior_rows` real targets, which join them."""
        real, each = rows < self.rows.n_real, prior_rows / len(rows)
        targets = self.transfer.labels[:, rows]
        truth = self.data.Y[self.rows.places[rows[real]]].T
        targets[:, real] = (truth + each * targets[:, real]) / (1 + each)
        return Examples.of(targets, self.rows.weights[rows] * (each + real), self.transfer.loss)

    def committee(self, finalist: Finalist, factors: Array) -> tuple[Committee, Network | None]:
        """Of one member, whose probabilities are as calibrated as its teacher's."""
        genome, n_outputs = finalist.genome, len(self.transfer.labels)
        calibration = self.data.to_units
        if self.data.classify:
            calibration = Calibration.of_logits(np.zeros(n_outputs), 1.0)
        if finalist.network is None:
            return self.wide(genome, calibration, factors), None
        network = self.network(genome, finalist.network)
        entrance, curves = self.entries.joined(genome, network)
        basis, weights = entrance.basis, network.as_committee()
        made = Committee(
            genome.architecture, basis, weights, calibration, factors, curves, entrance.construction
        )
        if n_outputs == 1 and not genome.architecture.hidden:  # one weight for each feature will do
            slopes, intercept = np.split(weights["skip"], [-1], axis=2)
            weights = {"skip": np.concatenate([slopes @ curves.matrix, intercept], axis=2)}
            return replace(made, weights=weights, curves=None), network
        return made, network

    def wide(self, genome: Genome, calibration: Calibration, factors: Array) -> Committee:
        """An ordinary network, in which every feature reaches every unit. Real rows count twice."""
        columns, shape = self.data.columns(genome.inputs), genome.architecture
        rows = np.append(self.rows.order, self.rows.order[self.rows.order < self.rows.n_real])
        basis = self.rows.basis(columns, shape.numbers)
        X, Y = basis.features(self.rows.matrix(rows, columns)), self.transfer.labels.T[rows]
        member = Member(shape, WIDE, np.ones(X.shape[1], bool), self.rows.weights[rows], seed=0)
        detail, steps = np.arange(X.shape[1]) >= len(columns), WIDE_STEPS * self.steps
        stack = self.data.stack(X, Y, columns[basis.sources], [member], steps)
        stack = replace(stack, detail=detail, pace=self.pace)
        weights = {name: a.copy() for name, a in FAMILIES["mlp"].train(stack).weights.items()}
        return Committee(shape, basis, weights, calibration, factors)


@dataclass(frozen=True)
class Validation(Job[TransferSet, list[Validated]]):
    """On the real targets of the rows that were held back."""

    question: Validate
    answer_type = list[Validated]

    def run(self, data: TransferSet, pace: Pace) -> list[Validated]:
        tuning, rows = FineTuning(data, self.question.steps, pace), data.rows
        folds, found = Folds.of(rows.data, HELD_BACK, fidelity=1), []
        for finalist in self.question.finalists:
            with np.errstate(all="ignore"):
                committee, network = tuning.committee(finalist, np.zeros(0))
                Z = rows.matrix(rows.held, rows.data.columns(finalist.genome.inputs))
                scores = committee.scores(Z)
                result = folds.result(
                    committee.calibration.outputs(scores), self.question.threshold
                )
                distance = data.share(data.examples(rows.held).excess(scores[0]))
            result = replace(result, parameters=committee.parameters(len(rows)))
            found.append(Validated(Finalist(finalist.genome, network), result, distance))
        return found


def teachers_result(transfer: TransferSet, threshold: float | None) -> Result:
    data, labels = transfer.rows.data, transfer.labels[:, transfer.rows.held]
    values = one_hot(labels.T) if data.classify else data.to_units.of_values(labels.T)
    return Folds.of(data, HELD_BACK, fidelity=1).result(values.astype(float), threshold)


@dataclass(frozen=True)
class FinishedStudents:
    """A committee is None if its network diverged."""

    committees: list[Committee | None]


@dataclass(frozen=True)
class FinishStudents(Job[TransferSet, FinishedStudents]):
    finalists: Sequence[Finalist]
    steps: int
    threshold: float | None
    answer_type = FinishedStudents

    def run(self, data: TransferSet, pace: Pace) -> FinishedStudents:
        tuning = FineTuning(data, self.steps, pace)
        factors = data.rows.data.rule.factors_at(self.threshold)
        with np.errstate(all="ignore"):
            made = [tuning.committee(each, factors)[0] for each in self.finalists]
        return FinishedStudents(
            [each if finite_members(each.weights, 1) else None for each in made]
        )


def work_of_finalists(finalists: Sequence[Finalist]) -> float:
    """Only to put the longest tasks first, and a wide student's is among them."""
    return sum(len(each.network.flat) if each.network else math.inf for each in finalists)
