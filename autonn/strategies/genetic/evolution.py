"""Seeds a population of students, and evolves it on islands that meet every few generations."""

import math

from autonn.results.findings import StoppedBy
from autonn.strategies.genetic.genes import Genes
from autonn.strategies.genetic.island import Breeding, Harvest, Island
from autonn.strategies.genetic.seeding import Addition, Enlarging, Pruning
from autonn.strategies.genetic.students import Student, closest_by_count, front_of
from autonn.strategies.messages import Candidate, Plan, Result, Scored
from autonn.strategies.planner import Planner
from autonn.strategies.selection import Selection
from autonn.strategies.spec import SearchSpec

MIGRATION = 10
"""Generations after which the islands share their fronts."""
ENOUGH = 0.3
"""Within this many tolerances of the reference, no larger network is tried."""
SHALLOW = 3
"""Only two hidden layers get all the work for a step. The shallower get this many times less."""
FIRST_ENTRIES = {"whitened": "linear"}
"""The entry to start from, where the reference's own is none that a student can have."""


class Evolution(Planner):
    """`front` is the students that no other beats, at every moment."""

    def __init__(self, spec: SearchSpec, found: Selection) -> None:
        super().__init__(spec)
        self.found, self.genes = (
            found,
            Genes.of(spec, found.ranking, found.teacher.genome.architecture),
        )
        self.stage, self.front = "teach", list[Student]()
        self.stopped_by: StoppedBy = "generations"

    def plan(self) -> Plan[None]:
        self.stage = "seed"
        yield from self.bred(self.seedings())
        self.stage = "evolve"
        self.stopped_by = yield from self.evolve()
        self.stage = "enlarge"
        yield from self.bred(self.enlargings())

    def evolve(self) -> Plan[StoppedBy]:
        budget, stale = self.spec.effort.evolution, 0
        while self.front and self.generation < budget.generations:
            n_generations = min(MIGRATION, budget.patience, budget.generations - self.generation)
            before, harvests = self.front, (yield from self.bred(self.islands(n_generations)))
            self.generation += n_generations
            stale = stale + n_generations if self.front == before else 0
            if not any(each.trials for each in harvests):
                return "exhausted"
            if stale >= budget.patience and self.generation < budget.generations:
                return "patience"
        return "generations"

    def bred(self, breedings: list[Breeding]) -> Plan[list[Harvest]]:
        harvests = (yield breedings) if breedings else []
        self.front = front_of([*self.front, *(s for each in harvests for s in each.front)])
        return harvests

    def seedings(self) -> list[Breeding]:
        spec, genes, entry = self.spec, self.genes, self.entry
        inputs = tuple(dict.fromkeys([*spec.keep, *self.found.likeliest]))
        work, enough = spec.effort.evolution.step_work, ENOUGH * spec.aim
        starts = [(genes.entry("linear"), 0), (entry, 0), (entry, 1), (entry, 2)]
        if self.found.teacher.genome.architecture.is_linear:
            starts = starts[:1]
        return [
            Addition(genes, self.seed(), work),
            *(
                Pruning(
                    genes,
                    self.seed(),
                    work / (SHALLOW if depth < 2 else 1),
                    first,
                    depth,
                    enough,
                    inputs,
                )
                for first, depth in dict.fromkeys(starts)
            ),
        ]

    def enlargings(self) -> list[Breeding]:
        work, enough = self.spec.effort.evolution.step_work / SHALLOW, ENOUGH * self.spec.aim
        return [
            Enlarging(
                self.genes,
                self.seed(),
                work,
                self.entry,
                2,
                enough,
                each,
                generation=self.generation,
            )
            for each in closest_by_count(self.front)
            if each.distance > enough
        ]

    @property
    def entry(self) -> str:
        """The reference's own, as far as a student can have it."""
        numbers = self.found.teacher.genome.architecture.numbers
        return self.genes.entry(FIRST_ENTRIES.get(numbers, numbers), "bins", "plain")

    def islands(self, n_generations: int) -> list[Breeding]:
        budget = self.spec.effort.evolution
        n_islands = min(budget.islands, budget.population)
        n_children = math.ceil(budget.population / n_islands)
        work = budget.child_work * n_children * n_generations
        first = self.generation + 1
        return [
            Island(
                self.genes,
                self.seed(),
                work,
                self.front,
                n_generations,
                n_children,
                generation=first,
            )
            for _ in range(n_islands)
        ]

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def loss_at(self, distance: float) -> float:
        """What a student's loss would be if the reference were right."""
        loss = self.found.teacher.scored.loss
        return loss + distance * abs(loss)

    def best(self) -> Scored | None:
        """The smallest student so far that is near the reference, or else the reference."""
        for each in self.front:
            if each.distance <= self.spec.tolerance:
                return Scored(Candidate(each.genome), Result(self.loss_at(each.distance)))
        return self.found.teacher.scored
