"""The pick: the smallest model that held-back rows put within the tolerance of the reference."""

import math
from dataclasses import dataclass, replace

from autonn.networks.stack import LINEAR
from autonn.results.fronts import EVERY_COUNT
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.finalists import (
    TRUSTED,
    Examine,
    Examined,
    Finalist,
    expected_excess,
    finalists_of,
    spaced,
)
from autonn.strategies.genetic.students import closest, size_of
from autonn.strategies.messages import HELD_BACK, Candidate, Genome, Plan, Result, Scored
from autonn.strategies.planner import Planner
from autonn.strategies.selection import Option, Selection

BATCH_WEIGHTS = 600
"""Finalists share a task until they have this many weights between them."""
SURPASSED = 0.02
"""The share of the teacher's loss that a student has to save, since the best of many is lucky."""
OFFERED_COST_STEP, OFFERED_WEIGHT_STEP = 1.5, 2
"""The factors from one point of each front to the next. Each point costs a training and a score."""


@dataclass(frozen=True, eq=False)
class Entrant:
    """excess : the share of the reference's loss that it is expected to add"""

    option: Option
    n_weights: int
    excess: float


class Picking(Planner):
    """Until a student has been examined, it is taken at its distance."""

    def __init__(self, evolution: Evolution, teacher: Result | None) -> None:
        super().__init__(evolution.spec)
        self.evolution, self.found, self.teacher = evolution, evolution.found, teacher
        self.stage, self.generation = "pick", evolution.generation
        self.finalists = finalists_of(evolution.front, self.spec.aim)
        self.distances = {each.genome: each.distance for each in self.finalists}
        self.entrants = {
            each.genome: self.entrant(
                Finalist(each.genome, each.network), each.n_weights, TRUSTED * each.distance
            )
            for each in self.finalists
        }
        self.examined: list[Examined] = []

    def entrant(self, finalist: Finalist, n_weights: int, excess: float) -> Entrant:
        """It names a class from the same probability as the reference."""
        fit = self.found.teacher.scored.result.fit
        result = Result(self.evolution.loss_at(excess), n_weights, fit)
        scored = Scored(Candidate(finalist.genome, folds=HELD_BACK), result)
        return Entrant(Option(scored, finalist), n_weights, excess)

    def plan(self) -> Plan[None]:
        if self.teacher is None or not math.isfinite(self.teacher.loss):
            return
        yield from self.examine(batches_of([Finalist(s.genome, s.network) for s in self.finalists]))
        students = [each for each in self.allowed() if each.option.student]
        if not any(each.excess <= self.spec.tolerance for each in students):
            yield from self.examine([[Finalist(genome)] for genome in self.wide()])

    def examine(self, batches: list[list[Finalist]]) -> Plan[None]:
        assert self.teacher
        threshold = self.found.teacher.scored.result.fit.threshold
        steps = self.spec.effort.evolution.last_steps
        answers = (yield [Examine(each, steps, threshold) for each in batches]) if batches else []
        for each in (each for answer in answers for each in answer):
            genome = each.finalist.genome
            distance = (each.distance + self.distances.get(genome, each.distance)) / 2
            excess = expected_excess(distance, each.result, self.teacher)
            self.entrants[genome] = self.entrant(each.finalist, each.result.parameters, excess)
            self.examined.append(each)

    def wide(self) -> list[Genome]:
        """One network like the reference's: on its inputs, or on the best that the cap allows."""
        spec, reference = self.spec, self.found.teacher.genome
        if (shape := reference.architecture).is_solved or shape.family != "mlp":
            return []
        found = [reference]
        if len(reference.inputs) > spec.cap and self.evolution.front:
            found.append(replace(reference, inputs=closest(self.evolution.front).genome.inputs))
        return [genome for genome in dict.fromkeys(found) if spec.allows(genome.inputs)]

    def allowed(self) -> list[Entrant]:
        """Those within the caps, smallest first."""
        spec, teacher = self.spec, self.found.teacher
        own = Entrant(teacher, teacher.n_weights(spec.committee), 0)
        found = [
            each
            for each in [own, *self.entrants.values()]
            if math.isfinite(each.excess) and spec.allows(each.option.genome.inputs, each.n_weights)
        ]
        return sorted(found, key=self.size)

    def size(self, entrant: Entrant) -> tuple[float, int, float]:
        genome = entrant.option.genome
        return size_of(genome, self.spec.cost(genome.inputs), entrant.n_weights)

    def reference(self) -> Option:
        """The teacher, unless a student is clearly better. Real targets trained it too."""
        best = min(self.allowed(), key=excess_of, default=None)
        return best.option if best and best.excess < -SURPASSED else self.found.teacher

    def pick(self) -> Option | None:
        """Where the caps leave nothing near the reference, the best within them sets the level."""
        allowed, tolerance, reference = self.allowed(), self.spec.tolerance, self.reference()
        own = [each for each in allowed if each.option is reference]
        if not (anchor := min(own or allowed, key=excess_of, default=None)):
            return None
        limit = (1 + anchor.excess) * (1 + tolerance) - 1 + 1e-12
        light = (each for each in allowed if each.n_weights <= anchor.n_weights)
        return (
            next(each.option for each in light if each.excess <= limit)
            if tolerance
            else anchor.option
        )

    def offered(self) -> list[Option]:
        """The best of each small count of inputs, and then both fronts, thinned."""
        allowed, spec = self.allowed(), self.spec
        counts = [
            [e for e in allowed if len(e.option.genome.inputs) == n + 1] for n in range(EVERY_COUNT)
        ]
        found = [
            *(min(alike, key=excess_of) for alike in counts if alike),
            *spaced(
                allowed, lambda e: spec.cost(e.option.genome.inputs), excess_of, OFFERED_COST_STEP
            ),
            *spaced(allowed, lambda e: e.n_weights, excess_of, OFFERED_WEIGHT_STEP),
        ]
        return [each.option for each in found]

    def best(self) -> Scored | None:
        return (self.pick() or self.found.teacher).scored

    def result(self) -> Selection:
        """Without any student, the models of the reference's own search stand in."""
        found = self.found
        constant = [each for each in found.options if not each.genome.inputs]
        offered = self.offered() if self.entrants else found.options
        pick, reference = self.pick() or self.fallback(), self.reference()
        return replace(
            found,
            options=list(dict.fromkeys([*constant, *offered, pick, reference, found.teacher])),
            pick=pick,
            reference=reference,
            stopped_by=self.evolution.stopped_by if self.entrants else found.stopped_by,
        )

    def fallback(self) -> Option:
        """For a search that was stopped before it had anything within the caps."""
        spec, network = self.spec, self.found.network
        inputs = spec.first(self.found.likeliest, len(spec.keep) if spec.max_weights else None)
        shape = LINEAR if spec.max_weights else network.genome.architecture
        return Option(Scored(spec.candidate(inputs, shape), replace(network.result, loss=math.inf)))


def excess_of(entrant: Entrant) -> float:
    return entrant.excess


def batches_of(finalists: list[Finalist]) -> list[list[Finalist]]:
    batches, room = list[list[Finalist]](), 0
    for each in finalists:
        size = BATCH_WEIGHTS if each.network is None else len(each.network.flat)
        if size > room:
            batches.append([])
            room = BATCH_WEIGHTS
        batches[-1].append(each)
        room -= size
    return batches
