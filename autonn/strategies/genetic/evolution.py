"""Seeds a population of students, and evolves it on islands that meet every few generations."""

import math

from autonn.results.findings import StoppedBy
from autonn.strategies.genetic.genes import Genes
from autonn.strategies.genetic.island import Breeding, Harvest, Island
from autonn.strategies.genetic.seeding import Addition, Pruning
from autonn.strategies.genetic.students import Student, front_of
from autonn.strategies.messages import Candidate, Plan, Result, Scored
from autonn.strategies.planner import Planner
from autonn.strategies.selection import Selection
from autonn.strategies.spec import SearchSpec

MIGRATION = 5
"""Generations after which the islands share their fronts."""
ENOUGH = 0.3
"""Within this many tolerances of the reference, no larger network is tried."""
FIRST_ENTRIES = {"whitened": "linear"}
"""The entry to start from, where the reference's own is none that a student can have."""


class Evolution(Planner):
    """`front` is the students that no other beats, at every moment."""

    def __init__(self, spec: SearchSpec, found: Selection) -> None:
        super().__init__(spec)
        self.found, self.genes = found, Genes.of(spec, found.ranking)
        self.stage, self.front = "teach", list[Student]()
        self.stopped_by: StoppedBy = "generations"

    def plan(self) -> Plan[None]:
        self.stage = "seed"
        yield from self.bred(self.seedings())
        self.stage, budget, stale = "evolve", self.spec.effort.evolution, 0
        while self.front and self.generation < budget.generations:
            n_generations = min(MIGRATION, budget.patience, budget.generations - self.generation)
            before, islands = self.front, self.islands(n_generations)
            self.generation += n_generations
            harvests = yield from self.bred(islands)
            stale = stale + n_generations if self.front == before else 0
            if not any(each.trials for each in harvests):
                self.stopped_by = "exhausted"
            elif stale >= budget.patience:
                self.stopped_by = "patience"
            else:
                continue
            return

    def bred(self, breedings: list[Breeding]) -> Plan[list[Harvest]]:
        harvests = yield breedings
        self.front = front_of([*self.front, *(s for each in harvests for s in each.front)])
        return harvests

    def seedings(self) -> list[Breeding]:
        spec, genes, shape = self.spec, self.genes, self.found.reference.genome.architecture
        inputs = tuple(dict.fromkeys([*spec.keep, *self.found.likeliest]))
        entry = genes.entry(FIRST_ENTRIES.get(shape.numbers, shape.numbers), "bins", "plain")
        work, enough = spec.effort.evolution.step_work, ENOUGH * spec.aim
        starts = [(0, genes.entry("linear")), (0, entry), (1, entry), (2, entry)]
        starts = starts[:2] if shape.is_linear else starts
        return [
            Addition(genes, self.seed(), work),
            *(
                Pruning(genes, self.seed(), work, inputs, first, depth, enough)
                for depth, first in dict.fromkeys(starts)
            ),
        ]

    def islands(self, n_generations: int) -> list[Breeding]:
        budget = self.spec.effort.evolution
        n_islands = min(budget.islands, budget.population)
        n_children = math.ceil(budget.population / n_islands)
        work = budget.child_work * n_children * n_generations
        first = self.generation + 1
        return [
            Island(self.genes, self.seed(), work, self.front, first, n_generations, n_children)
            for _ in range(n_islands)
        ]

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def loss_at(self, distance: float) -> float:
        """What a student's loss would be if the reference were right."""
        loss = self.found.reference.scored.loss
        return loss + distance * abs(loss)

    def best(self) -> Scored | None:
        """The smallest student so far that is near the reference, or else the reference."""
        for each in self.front:
            if each.distance <= self.spec.tolerance:
                return Scored(Candidate(each.genome), Result(self.loss_at(each.distance)))
        return self.found.reference.scored
