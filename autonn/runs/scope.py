"""One search on some rows of a problem: all of them, or the training rows of an outer fold."""

import zlib
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from autonn.assessment.metrics import Predictions, spread_of
from autonn.assessment.splits import TRAIN, VALID
from autonn.errors import AutoNNError
from autonn.model.predictor import Committee
from autonn.networks.stack import Array
from autonn.runs.data import Data, Estimator, steps_of
from autonn.runs.evaluation import Evaluate, Rank, result_of
from autonn.runs.history import History
from autonn.runs.pool import Task
from autonn.runs.problem import Problem
from autonn.runs.refit import Refit, Variants
from autonn.runs.settings import Settings
from autonn.runs.stacking import stacks
from autonn.strategies.messages import CONSTANT, STEPWISE, Candidate, Entry, Inputs, Result
from autonn.strategies.refinement import Refinement
from autonn.strategies.strategy import Strategy
from autonn.tables.encoder import Encoder

T = TypeVar("T")
Round = Generator[list[Task], list[Any], T]
"""Work that yields tasks and is sent their answers, None for any that was cut off."""
SEARCH_BLOCKS, MOST_HELD = 32, 10_000


class Scope:
    """Everything that steers the search, the encoder included, is made from `rows` alone."""

    def __init__(
        self, problem: Problem, settings: Settings, label: str, roles: Array | None = None
    ) -> None:
        self.problem, self.settings, self.name = problem, settings, f"{problem.target.name}/{label}"
        self.rows = slice(None) if roles is None else np.flatnonzero(roles == TRAIN)
        self.held = np.zeros(0, int) if roles is None else np.flatnonzero(roles == VALID)
        self.seed = zlib.crc32(f"{problem.brief.seed}/{label}".encode())
        self.strategy = problem.strategy(replace(problem.brief, seed=self.seed))
        self.stage: Strategy = self.strategy
        self.history = History()

    @cached_property
    def encoder(self) -> Encoder:
        columns = (column.take(self.rows) for column in self.problem.columns)
        return Encoder.fit(columns, self.problem.brief.space.preparation)

    def encoded(self, rows: Array | slice) -> Array:
        columns = (column.take(rows) for column in self.problem.columns)
        return self.encoder.encode(columns, len(self.problem.rows[rows]))

    @cached_property
    def data(self) -> Data:
        problem, rng = self.problem, np.random.default_rng(self.seed)
        design, goal = problem.design.take(self.rows), problem.goal
        truth, weights = design.truth, problem.weights[self.rows]
        centre = scale = np.zeros(0)
        sample_order, training = rng.permutation(len(truth)), weights
        if n_classes := len(problem.target.classes):
            Y = np.eye(n_classes, dtype=np.float32)[truth, n_classes == 2 :]
            training = weights * np.array(goal.class_weights)[truth]
        else:
            centre, scale = truth.mean(axis=0), spread_of(truth)
            Y = ((truth - centre) / scale).astype(np.float32)
        n_folds = problem.brief.space.restarts
        splits = {name: design.inner(n_folds, rng) for name in ("search", "fresh")}
        if design.times is None and self.settings.committee > 1:
            splits["committee"] = design.own(max(5, self.settings.committee), rng)
        if self.strategy.nests:
            splits |= design.nested(rng)
        return Data(
            Z=self.encoded(self.rows),
            owners=self.encoder.owners,
            numeric=self.encoder.numeric,
            truth=truth,
            Y=Y,
            centre=centre,
            scale=scale,
            weights=training,
            score_weights=weights if goal.scorer else training,
            blocks=design.blocks(SEARCH_BLOCKS, rng),
            sample_order=sample_order,
            splits=splits,
            metric=goal.steering(truth),
            rule=goal.rule,
            seed=self.seed,
            memory=self.settings.memory * 2**20,
            held=self.encoded(self.witnesses),
        )

    @property
    def witnesses(self) -> Array:
        """The held rows, thinned if they are very many: those that evidence is measured on."""
        return self.held[:: len(self.held) // MOST_HELD + 1]

    @cached_property
    def estimator(self) -> Estimator:
        return Estimator(self.data)

    @cached_property
    def refinement(self) -> Refinement:
        """Made when the strategy has ended or been stopped."""
        return Refinement(self.strategy)

    def explore(self) -> Round[None]:
        return self.follow(self.strategy)

    def refine(self) -> Round[None]:
        return self.follow(self.refinement)

    def follow(self, strategy: Strategy) -> Round[None]:
        self.stage = strategy
        while batch := strategy.ask():
            cut = stacks(batch, self.data, self.estimator, self.problem.brief.effort.tasks)
            tasks = []
            for places, work in cut:
                kind = Rank if batch[places[0]].genome.architecture == STEPWISE else Evaluate
                tasks.append(Task(self.name, self.data, kind([batch[i] for i in places]), work))
            answers = yield tasks
            results: dict[int, Result] = {}
            for (places, _), task, answer in zip(cut, tasks, answers, strict=True):
                for i, each in zip(places, answer, strict=True):
                    results[i] = result_of(each, f"{task.key}-{i}")
            told = [results[i] for i in range(len(batch))]
            self.history.add(strategy, batch, told)
            strategy.tell(told)

    def committee(self, entry: Entry, essential: bool = False) -> Round[Committee | None]:
        """The finished networks for an entry, trained on all of these rows."""
        size, fidelity = self.settings.committee, entry.candidate.fidelity
        job = Refit([entry.genome], fidelity, entry.result.lean(), size, essential)
        n_rows = len(self.data.Z)
        work, _ = self.estimator.cost(
            job.genomes, size, steps_of(entry.genome, fidelity, n_rows), n_rows
        )
        (answer,) = yield [Task(self.name, self.data, job, work)]
        if answer and not answer["weights"]:
            if essential:
                raise AutoNNError("Every network diverged. Lower the space's learning_rate.")
            return None
        return answer and Committee.from_tree(answer)

    def variants(
        self, entry: Entry, input_sets: Sequence[Inputs], size: int
    ) -> Round[list[Array] | None]:
        """What the entry's network, retrained on each set of inputs, predicts for the witnesses."""
        genomes = [replace(entry.genome, inputs=each) if each else CONSTANT for each in input_sets]
        candidates = [Candidate(genome, entry.candidate.fidelity) for genome in genomes]
        cut = stacks(candidates, self.data, self.estimator, self.problem.brief.effort.tasks, size)
        lessons, fidelity = entry.result.lean(), entry.candidate.fidelity
        answers = yield [
            Task(
                self.name,
                self.data,
                Variants([genomes[i] for i in places], fidelity, lessons, size),
                work,
                spare=True,
            )
            for places, work in cut
        ]
        if any(answer is None for answer in answers):
            return None
        made = {
            i: each
            for (places, _), answer in zip(cut, answers, strict=True)
            for i, each in zip(places, answer, strict=True)
        }
        return [made[i] for i in range(len(candidates))]

    def predictions(
        self, rows: Array, values: Array, blocks: Array, labels: Array | None = None
    ) -> Predictions:
        """`values` for some rows of the problem, beside the truth."""
        problem = self.problem
        made = Predictions(
            problem.target.values[rows], values, problem.weights[rows], blocks[rows], labels
        )
        cut = self.refinement.pick.result.cut  # comparison models get the benefit of it too
        return made if labels is not None else problem.goal.rule.labelled(made, cut)


def joined(scopes: Sequence[Scope], values: Sequence[Any], blocks: Array) -> Predictions:
    """What a model predicted for each scope's witnesses, as one set."""
    pairs = zip(scopes, values, strict=True)
    return Predictions.joined([scope.predictions(scope.witnesses, v, blocks) for scope, v in pairs])
