"""What evolution has to beat: other ways to search for students of the same reference.

Each replaces the first population, in a search of no generations. Enlarging and the pick follow.
"""

import random
import time
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from autonn.results.fronts import EVERY_COUNT
from autonn.strategies.genetic.island import Breeding, Population
from autonn.strategies.genetic.students import closest, entries_of
from testkit.processes import journal

STEPS = 10
"""Of Levenberg-Marquardt, for a network with no parent."""
MOST_UNITS = 6


@dataclass(frozen=True)
class RandomGenomes(Breeding):
    """Of one to six inputs, for so many seconds."""

    seconds: float

    def breed(self, population: Population) -> None:
        genes, end = population.genes, time.process_time() + self.seconds
        while time.process_time() < end:
            inputs = random.sample(range(genes.n_inputs), random.randint(1, 6))
            entries = {i: random.choice(genes.entries) for i in inputs}
            shape = genes.shape(tuple(filter(None, [random.randint(0, MOST_UNITS)])))
            population.train(population.mutation.genome(entries, shape), None, STEPS)


@dataclass(frozen=True)
class Greedy(Breeding):
    """Forward selection that tries every column at every step, with three hidden units."""

    def breed(self, population: Population) -> None:
        genes, entries, best = population.genes, {}, None
        for _ in range(min(EVERY_COUNT, genes.n_inputs)):
            sets = [entries | {i: "plain"} for i in range(genes.n_inputs) if i not in entries]
            genomes = [population.mutation.genome(each, genes.shape((3,))) for each in sets]
            best = closest([population.train(genome, best, STEPS // 2) for genome in genomes])
            entries = entries_of(best.genome)


def in_place_of_evolution(folder: str) -> dict:
    """A patch for each control. Random genomes get the time that the run's own breeding took."""
    tasks = journal(Path(folder), "task")
    seconds = sum(task["seconds"] for task in tasks if "trials" in task["answer"])

    def seeded_by(kind, *more):
        return patch(
            "autonn.strategies.genetic.evolution.Evolution.seedings",
            lambda self: [kind(self.terms(), *more)],
        )

    return {"random genomes": seeded_by(RandomGenomes, seconds), "greedy": seeded_by(Greedy)}
