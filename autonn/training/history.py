"""Notes each evaluation of a search as it is made."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from autonn.model.predictor import topology
from autonn.problem.problem import Problem
from autonn.results.history import History
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.island import Trial
from autonn.strategies.messages import Candidate, Result
from autonn.strategies.planner import Planner


@dataclass(frozen=True, slots=True)
class Line:
    stage: str
    generation: int
    candidate: Candidate
    loss: float
    parameters: int
    distance: float = math.nan


class Log:
    def __init__(self) -> None:
        self.lines: list[Line] = []

    def add(self, planner: Planner, batch: Sequence[Candidate], results: Sequence[Result]) -> None:
        self.lines += [
            Line(planner.stage, planner.generation, candidate, result.loss, result.parameters)
            for candidate, result in zip(batch, results, strict=True)
        ]

    def add_trials(self, evolution: Evolution, trials: Sequence[Trial]) -> None:
        self.lines += [
            Line(
                stage=evolution.stage,
                generation=each.generation,
                candidate=Candidate(each.genome, evolution.spec.effort.fidelity),
                loss=evolution.loss_at(each.distance),
                parameters=each.n_weights,
                distance=each.distance,
            )
            for each in sorted(trials, key=lambda each: each.generation)
        ]

    def history(self, problem: Problem) -> History:
        lines, genomes = self.lines, [line.candidate.genome for line in self.lines]
        offered = {name: i for i, name in enumerate(problem.dataset.offered)}
        places = [offered[column.name] for column in problem.columns]
        n_outputs, n_rows = problem.target.n_outputs, len(problem.rows)
        named = cache(partial(topology, n_outputs=n_outputs, n_rows=n_rows))
        return History(
            stage=[line.stage for line in lines],
            generation=[line.generation for line in lines],
            n_inputs=[len(genome.inputs) for genome in genomes],
            cost=[problem.spec.cost(genome.inputs) for genome in genomes],
            inputs=[[places[i] for i in genome.inputs] for genome in genomes],
            topology=[
                named(each.architecture, len(each.inputs), constructs=each.constructs)
                for each in genomes
            ],
            numbers=[genome.architecture.numbers for genome in genomes],
            parameters=[line.parameters for line in lines],
            fidelity=[line.candidate.fidelity for line in lines],
            per_fold=[line.candidate.fold_inputs is not None for line in lines],
            loss=[line.loss for line in lines],
            distance=[line.distance for line in lines],
        )
