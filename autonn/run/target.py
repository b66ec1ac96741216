"""The searches that one target needs."""

from functools import cached_property

import numpy as np

from autonn.assessment.folds import OuterFold
from autonn.assessment.intervals import SCORE_BLOCKS
from autonn.execution.job import Round
from autonn.networks.stack import Array
from autonn.problem.problem import Problem
from autonn.problem.splits import TRAIN, VALID
from autonn.results.progress import Progress
from autonn.strategies.planner import Planner
from autonn.strategies.refinement import Refinement, Selection
from autonn.training.driver import follow
from autonn.training.history import Log
from autonn.training.training_set import TrainingSet


class Search:
    """A strategy and its refinement on one training set. It never sees the rows `held`."""

    def __init__(self, training: TrainingSet, held: Array) -> None:
        self.training, self.held, self.log = training, held, Log()
        self.strategy = training.problem.strategy(training.spec)
        self.planner: Planner = self.strategy

    @cached_property
    def refinement(self) -> Refinement:
        """Made when the strategy has ended or been stopped."""
        return Refinement(self.training.spec, self.strategy.result())

    @cached_property
    def selection(self) -> Selection:
        """Made when the refinement has ended or been stopped."""
        return self.refinement.result()

    def explore(self) -> Round[None]:
        return follow(self.strategy, self.training, self.log)

    def refine(self) -> Round[None]:
        self.planner = self.refinement
        return follow(self.refinement, self.training, self.log)

    def progress(self, seconds_left: float | None) -> Progress:
        problem, best = self.training.problem, self.planner.best()
        return Progress(
            target=problem.target.name,
            stage=self.planner.stage,
            generation=self.planner.generation,
            evaluations=len(self.log.lines),
            loss=best.result.loss if best else None,
            inputs=[problem.columns[i].name for i in best.genome.inputs] if best else [],
            seconds_left=seconds_left,
        )


class TargetRun:
    """With a holdout, one search runs on the other rows and its pick is retrained on all. With
    nested folds, a search on all rows gives the model, and the outer ones only score the procedure.

    main : the search whose pick becomes the model
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, rng = problem, np.random.default_rng(problem.spec.seed)
        self.all_rows, self.outer = TrainingSet(problem, "all"), list[Search]()
        if problem.method != "none":
            for i, roles in enumerate(problem.rules.outer(problem.method == "nested", rng)):
                training = TrainingSet(problem, f"fold{i}", np.flatnonzero(roles == TRAIN))
                self.outer.append(Search(training, np.flatnonzero(roles == VALID)))
        self.searches = self.outer
        if problem.method != "holdout":
            self.searches = [Search(self.all_rows, held=np.zeros(0, int)), *self.outer]
        self.main = self.searches[0]
        self.blocks = problem.rules.blocks(SCORE_BLOCKS, rng)

    def notes(self) -> list[str]:
        inner, rng = [search.training.rules for search in self.outer], np.random.default_rng(0)
        if not any(each.has_user_folds and each.given_if_possible(rng) is None for each in inner):
            return self.problem.notes
        note = (
            "cv gave the score, but has no split among the rows that it leaves for training. Its "
            "validation rows must not steer the search, so that had folds of its own."
        )
        return [*self.problem.notes, note]

    def outer_folds(self) -> list[OuterFold]:
        """Once the searches have ended."""
        return [OuterFold(s.training, s.selection, s.held, self.blocks) for s in self.outer]
