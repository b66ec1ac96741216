"""The searches that one target needs."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from autonn.assessment.intervals import SCORE_BLOCKS
from autonn.execution.job import Round
from autonn.problem.problem import Problem
from autonn.problem.splits import TRAIN, VALID
from autonn.results.progress import Leader, Progress, front_by
from autonn.sampling import Array
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.picking import Picking
from autonn.strategies.messages import HELD_BACK
from autonn.strategies.planner import Planner
from autonn.strategies.refinement import Refinement
from autonn.strategies.selection import Selection
from autonn.training.distilling import evolve, teach, validate
from autonn.training.driver import follow
from autonn.training.history import Log
from autonn.training.linking import with_best_link
from autonn.training.teacher import TransferSet
from autonn.training.training_set import TrainingSet


class Search:
    """The stages of a search on one training set. It never sees the rows `held`.

    only_scores : whether it is a nested fold's, of which no model is delivered
    """

    def __init__(self, training: TrainingSet, held: Array, only_scores: bool = False) -> None:
        self.training, self.held, self.log = training, held, Log()
        self.only_scores = only_scores
        self.strategy = training.problem.strategy(training.spec)
        self.planner: Planner = self.strategy
        self.transfer: TransferSet | None = None

    @cached_property
    def refinement(self) -> Refinement:
        """Made when the strategy has ended or been stopped."""
        spec, result = self.training.spec, self.strategy.result()
        return Refinement(spec.for_reference() if result.distils else spec, result)

    @cached_property
    def evolution(self) -> Evolution | None:
        """Made when the refinement has ended or been stopped; None if it has the last word."""
        spec, found = self.training.spec, self.refinement.result()
        wanted = self.refinement.search.distils or spec.max_weights
        if self.only_scores:
            spec = replace(spec, effort=spec.effort.for_scoring())
        return Evolution(spec, found) if wanted and found.inputs else None

    @cached_property
    def picking(self) -> Picking | None:
        """Made when the evolution has ended or been stopped."""
        return Picking(self.evolution) if self.evolution else None

    @cached_property
    def selection(self) -> Selection:
        """Made when all else has ended or been stopped."""
        return (self.picking or self.refinement).result()

    def explore(self) -> Round[None]:
        self.training = yield from with_best_link(self.training)
        yield from follow(self.strategy, self.training, self.log)

    def refine(self) -> Round[None]:
        self.planner = self.refinement
        return follow(self.refinement, self.training, self.log)

    def evolve(self) -> Round[None]:
        if self.evolution:
            self.planner = self.evolution
            self.transfer = yield from teach(self.training, self.evolution.found)
        if self.evolution and self.transfer:
            yield from evolve(self.evolution, self.transfer, self.log)

    def pick(self) -> Round[None]:
        if self.picking and self.transfer:
            self.planner = self.picking
            yield from validate(self.picking, self.transfer)

    def progress(self, seconds_left: float | None) -> Progress:
        problem, best = self.training.problem, self.planner.best()
        most = self.training.spec.effort.evolution.generations
        return Progress(
            target=problem.target.name,
            stage=self.planner.stage,
            generation=self.planner.generation,
            evaluations=len(self.log.lines),
            loss=best.result.loss if best else None,
            inputs=[problem.columns[i].name for i in best.genome.inputs] if best else [],
            seconds_left=seconds_left,
            leaders=self.leaders(),
            generations_left=most - self.planner.generation
            if self.planner.stage == "evolve"
            else 0,
        )

    def leaders(self) -> list[Leader]:
        """The students once there are any, whose losses do not compare with the strategy's."""
        found = [
            Leader(len(each.genome.inputs), each.result.parameters, each.loss)
            for each in self.strategy.leaders()
        ]
        if self.transfer and (evolution := self.evolution) and evolution.front:
            found = [
                Leader(len(each.genome.inputs), each.n_weights, evolution.loss_at(each.distance))
                for each in evolution.front
            ]
        return list(dict.fromkeys(front_by(found, "n_inputs") + front_by(found, "weights")))


class TargetRun:
    """With a holdout, one search runs on the other rows and its pick is retrained on all. With
    nested folds, a search on all rows gives the model, and the outer ones only score the procedure.

    main : the search whose pick becomes the model
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, rng = problem, np.random.default_rng(problem.spec.seed)
        self.all_rows, self.outer = TrainingSet(problem, "all"), list[Search]()
        if problem.method != "none":
            nested = problem.method == "nested"
            for i, roles in enumerate(problem.rules.outer(nested, rng)):
                training = TrainingSet(problem, f"fold{i}", np.flatnonzero(roles == TRAIN))
                self.outer.append(Search(training, np.flatnonzero(roles == VALID), nested))
        self.searches = self.outer
        if problem.method != "holdout":
            self.searches = [Search(self.all_rows, held=np.zeros(0, int)), *self.outer]
        self.main = self.searches[0]
        self.blocks = problem.rules.blocks(SCORE_BLOCKS, rng)

    def calibrating_split(self) -> tuple[TrainingSet, Array] | None:
        """For numbers that are not assessed: the rows that students learnt from, and the fold
        that was held back from them."""
        if self.outer or self.problem.target.classes:
            return None
        data = self.main.training.data
        rows = np.arange(len(data.Y))[data.sample(fidelity=1).rows]
        train, held = (rows[data.splits[HELD_BACK][0, rows] == role] for role in (TRAIN, VALID))
        if not len(held):
            return None
        return TrainingSet(self.problem, "calibration", train).linked(data.power), held

    def notes(self) -> list[str]:
        inner, rng = [search.training.rules for search in self.outer], np.random.default_rng(0)
        if not any(each.has_user_folds and each.given_if_possible(rng) is None for each in inner):
            return self.problem.notes
        note = (
            "cv gave the score, but has no split among the rows that it leaves for training. Its "
            "validation rows must not steer the search, so that had folds of its own."
        )
        return [*self.problem.notes, note]
