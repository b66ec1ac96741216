"""An island: some generations of NSGA-II (DEAP) over distance, cost and weights, in one task."""

import math
import random
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from deap import base, tools

from autonn.strategies.genetic.genes import Genes, Mutation
from autonn.strategies.genetic.students import SLIGHT, Student, Trainer, front_of
from autonn.strategies.messages import Genome
from autonn.strategies.spec import cost_of
from autonn.strategies.variation import seeded

STEPS = 2
"""Of Levenberg-Marquardt, for a child. It has inherited all the training of its ancestors."""
CROSS, TRAIN_ON = 0.1, 0.03
"""The shares of children that have two parents, and that are their parent, trained further."""
SURVIVORS = 64
"""The parents of the next generation."""
THRIFTS = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
"""The powers of its cost by which a parent's chance may be divided."""
TRIES = 20
"""Draws for each child, before the neighbourhood counts as used up."""


@dataclass(frozen=True, slots=True)
class Trial:
    """What is kept of every student that was trained."""

    genome: Genome
    generation: int
    n_weights: int
    distance: float


@dataclass(frozen=True)
class Harvest:
    """The front of a task's students, and all of its trials."""

    front: list[Student]
    trials: list[Trial]


@dataclass
class Run:
    """The state of a task that trains students one after another."""

    genes: Genes
    trainer: Trainer
    generation: int = 0
    students: list[Student] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.mutation = Mutation(self.genes, self.trainer)

    def train(self, genome: Genome, parent: Student | None, steps: int = STEPS) -> Student:
        network = self.trainer.train(genome, parent, steps)
        cost = cost_of(genome.inputs, self.genes.assays, self.genes.prices)
        student = Student(genome, network, cost, self.trainer.distance(genome, network))
        self.trials.append(Trial(genome, self.generation, student.n_weights, student.distance))
        if math.isfinite(student.distance) and self.mutation.allows(genome):
            self.students.append(student)
        return student

    def harvest(self) -> Harvest:
        return Harvest(front_of(self.students), self.trials)


@dataclass(frozen=True)
class Breeding(ABC):
    """A question whose answer takes many students, each made from an earlier one."""

    genes: Genes
    seed: int
    work: float
    generation: int = field(default=0, kw_only=True)

    def harvest(self, trainer: Trainer) -> Harvest:
        run = Run(self.genes, trainer, self.generation)
        with seeded(np.random.default_rng(self.seed)):
            self.breed(run)
        return run.harvest()

    @abstractmethod
    def breed(self, run: Run) -> None: ...


class Fitness(base.Fitness):
    weights = (-1.0, -1.0, -1.0)


class Individual:
    """Logarithms make the crowding distance spread the population over all magnitudes."""

    def __init__(self, student: Student) -> None:
        objectives = max(student.distance, 0) + SLIGHT, 1 + student.cost, student.n_weights
        self.student, self.fitness = student, Fitness(tuple(map(math.log, objectives)))


@dataclass(frozen=True)
class Island(Breeding):
    settlers: list[Student]
    n_generations: int
    n_children: int

    def breed(self, run: Run) -> None:
        run.students += self.settlers
        tried = {each.genome for each in self.settlers}
        for passed in range(self.n_generations):
            run.generation, run.students = self.generation + passed, front_of(run.students)
            winners, goal = tournament(run.students), len(run.trials) + self.n_children
            n_left = self.n_children * (self.n_generations - passed)
            chances = self.chances(run, winners, (self.work - run.trainer.spent) / n_left)
            for mother in random.choices(winners, chances, k=TRIES * self.n_children):
                if len(run.trials) == goal:
                    break
                draw = random.random()
                if draw < TRAIN_ON and mother.genome.architecture.hidden:
                    run.train(mother.genome, mother, 2 * STEPS)
                    continue
                if draw < TRAIN_ON + CROSS:
                    child = run.mutation.crossed(mother, random.choice(winners))
                else:
                    child = run.mutation.mutated(mother)
                if child not in tried and run.mutation.allows(child):
                    tried.add(child)
                    run.train(child, mother)

    def chances(self, run: Run, parents: list[Student], allowance: float) -> list[float]:
        """Equal, unless children would then cost more than allowed. Then the small have more."""
        works = STEPS * np.array([run.trainer.work(each.n_weights) for each in parents])
        fitting = (
            power for power in THRIFTS if np.average(works, weights=works**-power) <= allowance
        )
        return (works ** -next(fitting, THRIFTS[-1])).tolist()


def tournament(students: list[Student]) -> list[Student]:
    members = [Individual(each) for each in students]
    members = tools.selNSGA2(members, SURVIVORS, nd="log")
    # This tournament takes only multiples of four.
    return [each.student for each in tools.selTournamentDCD(4 * members, 4 * len(members))]
