"""The pick: the smallest model that held-back rows put within the tolerance of the reference."""

import math
import sys
from collections import defaultdict
from dataclasses import dataclass, replace

from autonn.networks.stack import LINEAR
from autonn.results.fronts import EVERY_COUNT
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.finalists import (
    TRUSTED,
    Finalist,
    Validate,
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
SOLVED = 0.03
"""A loss under this share of the constant model's leaves next to nothing to explain."""
OFFERED_COST_STEP, OFFERED_WEIGHT_STEP = 1.5, 2
"""The factors from one point of each front to the next. Each point costs a training and a score."""


@dataclass(frozen=True, eq=False)
class Rated:
    """excess : the share of the reference's loss that it is expected to add"""

    option: Option
    n_weights: int
    excess: float


class Picking(Planner):
    """Until a student has been validated, it is taken at its distance."""

    def __init__(self, evolution: Evolution) -> None:
        super().__init__(evolution.spec)
        self.evolution, self.found, self.teacher = evolution, evolution.found, evolution.teacher
        self.stage, self.generation = "pick", evolution.generation
        self.finalists = finalists_of(evolution.front, self.spec.aim)
        self.distances = {each.genome: each.distance for each in self.finalists}
        self.rated: dict[Genome, Rated] = {}
        for each in self.finalists:
            unscored = Result(math.inf, each.n_weights)
            self.rate(Finalist(each.genome, each.network), unscored, TRUSTED * each.distance)

    def rate(self, finalist: Finalist, result: Result, excess: float) -> None:
        """It names a class from the same probability as its teacher."""
        result = replace(result, fit=self.found.teacher.scored.result.fit)
        scored = Scored(Candidate(finalist.genome, folds=HELD_BACK), result)
        option = Option(scored, finalist, self.evolution.loss_at(excess))
        self.rated[finalist.genome] = Rated(option, result.parameters, excess)

    def plan(self) -> Plan[None]:
        if not math.isfinite(self.teacher.loss):
            return
        yield from self.validate(
            batches_of([Finalist(s.genome, s.network) for s in self.finalists])
        )
        near = [each for each in self.allowed() if each.excess <= self.spec.tolerance]
        if not near or self.pick() is self.found.teacher:
            yield from self.validate([[Finalist(genome)] for genome in self.wide()])

    def validate(self, batches: list[list[Finalist]]) -> Plan[None]:
        threshold = self.found.teacher.threshold
        steps = self.spec.effort.evolution.last_steps
        answers = (yield [Validate(each, steps, threshold) for each in batches]) if batches else []
        for each in (each for answer in answers for each in answer):
            distance = (each.distance + self.distances.get(each.finalist.genome, each.distance)) / 2
            excess = expected_excess(distance, each.result, self.teacher)
            if self.solves_too(each.result, distance):
                excess = min(excess, 0)
            self.rate(each.finalist, each.result, excess)

    def solves_too(self, student: Result, distance: float) -> bool:
        """Where the targets have next to no noise, as with classes that a line parts, a distance
        is mostly the teacher's own error. There the held-back rows have the last word."""
        own = max(self.teacher.loss, self.found.teacher.loss)
        constant = (each.loss for each in self.found.options if not each.genome.inputs)
        solved = own + distance * self.teacher.loss < SOLVED * next(constant, 0)
        return solved and 0 <= student.loss <= own

    def wide(self) -> list[Genome]:
        """One network like the reference's: on its inputs, or on the best that the cap allows."""
        spec, reference = self.spec, self.found.teacher.genome
        if (shape := reference.architecture).is_solved or shape.family != "mlp":
            return []
        found = [reference]
        if len(reference.inputs) > spec.cap and self.evolution.front:
            found.append(replace(reference, inputs=closest(self.evolution.front).genome.inputs))
        return [genome for genome in dict.fromkeys(found) if spec.allows(genome.inputs)]

    def allowed(self) -> list[Rated]:
        """Those within the caps, smallest first. A teacher that was never scored is of any size."""
        spec, teacher = self.spec, self.found.teacher
        own = Rated(teacher, teacher.n_weights(spec.committee) or sys.maxsize, 0)
        found = [
            each
            for each in [own, *self.rated.values()]
            if math.isfinite(each.excess) and spec.allows(each.option.genome.inputs, each.n_weights)
        ]
        return sorted(found, key=self.size)

    def size(self, each: Rated) -> tuple[float, int, float]:
        genome = each.option.genome
        return size_of(genome, self.spec.cost(genome.inputs), each.n_weights)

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
        limit = anchor.excess + tolerance * abs(1 + anchor.excess)
        light = [each for each in allowed if each.n_weights <= anchor.n_weights]
        return (
            next(each for each in light if each.excess <= limit).option
            if tolerance
            else anchor.option
        )

    def offered(self) -> list[Option]:
        """The best and the lightest of each small count of inputs, and both fronts, thinned."""
        allowed = self.allowed()
        by_count = defaultdict(list)
        for each in allowed:
            by_count[len(each.option.genome.inputs)].append(each)
        few = [alike for count, alike in by_count.items() if count <= EVERY_COUNT]
        found = [
            *(min(alike, key=excess_of) for alike in few),
            *(min(alike, key=lambda each: each.n_weights) for alike in few),
            *spaced(allowed, lambda e: self.size(e)[0], excess_of, OFFERED_COST_STEP),
            *spaced(allowed, lambda e: e.n_weights, excess_of, OFFERED_WEIGHT_STEP),
        ]
        return [each.option for each in found]

    def best(self) -> Scored | None:
        return (self.pick() or self.found.teacher).scored

    def result(self) -> Selection:
        """Without any student, the models of the reference's own search stand in."""
        found = self.found
        constant = [each for each in found.options if not each.genome.inputs]
        offered = self.offered() if self.rated else found.options
        pick, reference = self.pick() or self.fallback(), self.reference()
        return replace(
            found,
            options=list(dict.fromkeys([*constant, *offered, pick, reference, found.teacher])),
            pick=pick,
            reference=reference,
            stopped_by=self.evolution.stopped_by if self.rated else found.stopped_by,
        )

    def fallback(self) -> Option:
        """For a search that was stopped before it had anything within the caps."""
        spec, network = self.spec, self.found.network
        inputs = spec.first(self.found.likeliest, len(spec.keep) if spec.max_weights else None)
        shape = LINEAR if spec.max_weights else network.genome.architecture
        return Option(Scored(spec.candidate(inputs, shape), replace(network.result, loss=math.inf)))


def excess_of(each: Rated) -> float:
    return each.excess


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
