"""An island: some generations of NSGA-II (DEAP) over distance, cost and weights, in one task."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from deap import base, tools

from autonn.strategies.genetic.genes import Genes, Mutation
from autonn.strategies.genetic.students import SLIGHT, Student, Trainer, front_of
from autonn.strategies.messages import Genome
from autonn.strategies.spec import cost_of
from autonn.strategies.variation import random, seeded

STEPS = 2
"""Of Levenberg-Marquardt, for a child. It has inherited all the training of its ancestors."""
CROSS, TRAIN_ON = 0.1, 0.03
"""The shares of children that have two parents, and that are their parent, trained further."""
SURVIVORS = 64
"""The parents of the next generation."""
COST_POWERS = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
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
class Offspring:
    """The front of a task's students, and all of its trials."""

    front: list[Student]
    trials: list[Trial]


@dataclass(frozen=True)
class Terms:
    """What every task of an evolution is given. `generation` is the last that has passed."""

    genes: Genes
    seed: int
    generation: int


class Population:
    """The students of one task, which trains them one after another."""

    def __init__(self, terms: Terms, trainer: Trainer) -> None:
        self.genes, self.generation, self.trainer = terms.genes, terms.generation, trainer
        self.mutation = Mutation(self.genes, trainer)
        self.students, self.trials = list[Student](), list[Trial]()

    def train(self, genome: Genome, parent: Student | None, steps: int = STEPS) -> Student:
        """One that breaks a cap may be a parent, but does not join."""
        network = self.trainer.train(genome, parent, steps)
        cost = cost_of(genome.inputs, self.genes.assays, self.genes.prices)
        student = Student(genome, network, cost, self.trainer.distance(genome, network))
        self.trials.append(Trial(genome, self.generation, student.n_weights, student.distance))
        if math.isfinite(student.distance) and self.mutation.allows(genome):
            self.students.append(student)
        return student


@dataclass(frozen=True)
class Breeding(ABC):
    """A question whose answer takes many students, each made from an earlier one."""

    terms: Terms

    def answer(self, trainer: Trainer) -> Offspring:
        population = Population(self.terms, trainer)
        with seeded(np.random.default_rng(self.terms.seed)):
            self.breed(population)
        return Offspring(front_of(population.students), population.trials)

    @abstractmethod
    def breed(self, population: Population) -> None: ...


class Fitness(base.Fitness):
    weights = (-1.0, -1.0, -1.0)


class Individual:
    """Logarithms make the crowding distance spread the population over all magnitudes."""

    def __init__(self, student: Student) -> None:
        objectives = max(student.distance, 0) + SLIGHT, 1 + student.cost, student.n_weights
        self.student, self.fitness = student, Fitness(tuple(map(math.log, objectives)))


@dataclass(frozen=True)
class Island(Breeding):
    """child_work : the estimated nanoseconds that a child may take, on average"""

    migrants: list[Student]
    n_generations: int
    n_children: int
    child_work: float

    def breed(self, population: Population) -> None:
        population.students += self.migrants
        tried = {each.genome for each in self.migrants}
        for n_left in range(self.n_generations, 0, -1):
            population.generation += 1
            population.students = front_of(population.students)
            work = self.child_work * self.n_children * self.n_generations - population.trainer.spent
            self.add_children(population, tried, work / (n_left * self.n_children))

    def add_children(self, population: Population, tried: set[Genome], allowance: float) -> None:
        parents, mutation = tournament(population.students), population.mutation
        chances = self.chances(population, parents, allowance)
        goal = len(population.trials) + self.n_children
        for mother in random.choices(parents, chances, k=TRIES * self.n_children):
            draw = random.random()
            if draw < TRAIN_ON and mother.genome.architecture.hidden:
                population.train(mother.genome, mother, 2 * STEPS)
            else:
                crosses = draw < TRAIN_ON + CROSS
                father = random.choice(parents)
                child = mutation.crossed(mother, father) if crosses else mutation.mutated(mother)
                if child not in tried and mutation.allows(child):
                    tried.add(child)
                    population.train(child, mother)
            if len(population.trials) == goal:
                return

    def chances(
        self, population: Population, parents: list[Student], allowance: float
    ) -> list[float]:
        """Equal, unless children would then cost more than allowed. Then the small have more."""
        works = STEPS * np.array([population.trainer.work(each.n_weights) for each in parents])
        fitting = (
            power for power in COST_POWERS if np.average(works, weights=works**-power) <= allowance
        )
        return (works ** -next(fitting, COST_POWERS[-1])).tolist()


def tournament(students: list[Student]) -> list[Student]:
    members = [Individual(each) for each in students]
    members = tools.selNSGA2(members, SURVIVORS, nd="log")
    # This tournament takes only multiples of four.
    return [each.student for each in tools.selTournamentDCD(4 * members, 4 * len(members))]
