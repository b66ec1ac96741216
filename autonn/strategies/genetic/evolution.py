"""Seeds a population of students, and evolves it on islands that meet every few generations."""

import math
from dataclasses import replace

from autonn.results.findings import StoppedBy
from autonn.strategies.genetic.genes import Genes
from autonn.strategies.genetic.island import Breeding, Island, Offspring, Terms
from autonn.strategies.genetic.seeding import Addition, Constructing, Enlarging, Growth, Pruning
from autonn.strategies.genetic.students import Student, closest_by_count, front_of
from autonn.strategies.messages import Candidate, Plan, Result, Scored
from autonn.strategies.planner import Planner
from autonn.strategies.selection import Selection
from autonn.strategies.spec import SearchSpec

MIGRATION = 10
"""Generations after which the islands share their fronts."""
ENOUGH = 0.3
"""Within this many tolerances of the reference, no larger network is tried."""
USUAL_WORK = 1 / 3
"""The share of the work for a step that a growing network gets. Only one gets all of it."""
FIRST_ENTRIES = {"whitened": "linear"}
"""The entry to start from, where the reference's own is none that a student can have."""


class Evolution(Planner):
    """front   : the students that no other beats, at every moment
    teacher : its result on the rows that are held back, once it has one
    """

    def __init__(self, spec: SearchSpec, found: Selection) -> None:
        super().__init__(spec)
        self.found, self.shape = found, found.teacher.genome.architecture
        self.genes = Genes.of(spec, found.ranking, self.shape)
        self.teacher = Result(math.inf)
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
            before, offspring = self.front, (yield from self.bred(self.islands(n_generations)))
            self.generation += n_generations
            stale = stale + n_generations if self.front == before else 0
            if not any(each.trials for each in offspring):
                return "exhausted"
            if stale >= budget.patience and self.generation < budget.generations:
                return "patience"
        return "generations"

    def bred(self, breedings: list[Breeding]) -> Plan[list[Offspring]]:
        offspring = (yield breedings) if breedings else []
        self.front = front_of([*self.front, *(s for each in offspring for s in each.front)])
        return offspring

    def seedings(self) -> list[Breeding]:
        """A linear teacher has nothing to teach a hidden unit."""
        inputs = tuple(dict.fromkeys([*self.spec.keep, *self.found.likeliest]))
        growths = [replace(self.growth(depth=0), entry=self.genes.entry("linear"))]
        if not self.shape.is_linear:
            growths += [self.growth(depth=0), self.growth(depth=1), self.growth(depth=2, work=1)]
        prunings = [Pruning(self.terms(), growth, inputs) for growth in dict.fromkeys(growths)]
        found = [Addition(self.terms()), *prunings]
        return [Constructing(self.terms()), *found] if self.genes.constructed else found

    def islands(self, n_generations: int) -> list[Breeding]:
        budget = self.spec.effort.evolution
        n_islands = min(budget.islands, budget.population)
        n_children = math.ceil(budget.population / n_islands)
        return [
            Island(self.terms(), self.front, n_generations, n_children, budget.child_work)
            for _ in range(n_islands)
        ]

    def enlargings(self) -> list[Breeding]:
        growth = self.growth(depth=2)
        far = [each for each in closest_by_count(self.front) if each.distance > growth.enough]
        return [Enlarging(self.terms(), growth, each) for each in far]

    def growth(self, depth: int, work: float = USUAL_WORK) -> Growth:
        """The numbers enter as they do the teacher, as far as a student can have that."""
        numbers = FIRST_ENTRIES.get(self.shape.numbers, self.shape.numbers)
        return Growth(
            entry=self.genes.entry(numbers, "bins", "plain"),
            depth=depth,
            enough=ENOUGH * self.spec.aim,
            step_work=work * self.spec.effort.evolution.step_work,
        )

    def terms(self) -> Terms:
        return Terms(self.genes, int(self.rng.integers(2**31)), self.generation)

    def loss_at(self, distance: float) -> float:
        """The teacher's own loss, plus that share of its loss on the rows that are held back."""
        loss = self.found.teacher.loss
        return loss + distance * abs(
            self.teacher.loss if math.isfinite(self.teacher.loss) else loss
        )

    def best(self) -> Scored | None:
        """The smallest student so far that is near the reference, or else the reference."""
        for each in self.front:
            if each.distance <= self.spec.tolerance:
                return Scored(Candidate(each.genome), Result(self.loss_at(each.distance)))
        return self.found.teacher.scored
