"""A population under NSGA-II (DEAP), over loss and cost, whose children have to win a race."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from deap import base, tools

from autonn.networks.stack import Architecture
from autonn.strategies.choice import near_best
from autonn.strategies.evaluations import Evaluations
from autonn.strategies.messages import Candidate, Extras, Plan, Scored, order
from autonn.strategies.variation import Variation, random, seeded

SHORT, PROMOTED = 0.3, 0.25
"""The length of a race's first heat, and the share of the field that goes on to the second."""
LEADING = 0.7
"""The share of mothers that come from around the best loss, where the pick will be made."""
TRIES = 10
"""Draws for each child, before a neighbourhood counts as used up."""
CHILDREN_PER_CONTROL = 8
"""A heat also trains some of the front as briefly, to have something to measure against."""


class Fitness(base.Fitness):
    weights = (-1.0, -1.0)


class Individual:
    def __init__(self, scored: Scored, cost: float) -> None:
        self.scored, self.fitness = scored, Fitness((scored.loss, cost))


class Population:
    def __init__(
        self, evaluations: Evaluations, variation: Variation, rng: np.random.Generator
    ) -> None:
        self.evaluations, self.spec = evaluations, evaluations.spec
        self.variation, self.rng = variation, rng
        self.members: list[Individual] = []
        self.bred = {candidate.genome for candidate in evaluations.known}
        self.work = 0.0
        """Parameters times fidelity, summed over all that has raced."""

    @property
    def ranked(self) -> list[Scored]:
        return sorted((member.scored for member in self.members), key=order)

    def admit(self, scored: Iterable[Scored]) -> None:
        # An infinite loss would give NSGA-II a NaN crowding distance.
        finite = {e.genome: e for e in [*self.ranked, *scored] if math.isfinite(e.loss)}
        ranked = sorted(finite.values(), key=order)
        if everyone := [Individual(e, self.spec.cost(e.genome.inputs)) for e in ranked]:
            self.members = tools.selNSGA2(everyone, self.spec.effort.population, nd="log")

    def untried(self, make: Callable[[], tuple[set[int], Architecture]]) -> list[Candidate]:
        """A population's worth of untried genomes: random ones once `make` has run dry."""
        found, size = list[Candidate](), self.spec.effort.population
        with seeded(self.rng):
            for maker in [make] * TRIES * size + [self.variation.random] * TRIES * (TRIES + size):
                child = self.spec.candidate(*maker(), extras=Extras.BLOCK_LOSSES)
                if child.genome not in self.bred:
                    self.bred.add(child.genome)
                    found.append(child)
                if len(found) == size:
                    break
        return found

    def offspring(self) -> list[Candidate]:
        if not self.members:
            return self.untried(self.variation.random)
        with seeded(self.rng):  # this tournament takes only multiples of four
            winners = tools.selTournamentDCD(4 * self.members, 4 * len(self.members))
        leaders, parents = near_best(self.ranked), [winner.scored for winner in winners]

        def child() -> tuple[set[int], Architecture]:
            mother = random.choice(leaders if random.random() < LEADING else parents)
            return self.variation.child(mother.genome, random.choice(parents).genome)

        return self.untried(child)

    def race(self, children: list[Candidate]) -> Plan[None]:
        """A short training for all, and a whole one for the most promising, who may then join."""
        heat: list[Scored] = []
        if not self.spec.space.training.epochs:
            controls = [
                scored.candidate
                for scored in self.evaluations.front()[-1 - len(children) // CHILDREN_PER_CONTROL :]
            ]
            heat = yield from self.evaluations.score(
                Candidate(each.genome, SHORT * each.fidelity, each.folds)
                for each in children + controls
            )
            lags = [self.lag(scored, heat[len(children) :]) for scored in heat[: len(children)]]
            ranked = sorted(range(len(children)), key=lags.__getitem__)
            children = [children[i] for i in ranked[: math.ceil(PROMOTED * len(children))]]
        final = yield from self.evaluations.score(children)
        self.work += sum(e.result.parameters * e.candidate.fidelity for e in heat + final)
        self.admit(final)

    def lag(self, scored: Scored, controls: list[Scored]) -> float:
        """How far a short training is behind that of the front at the same cost."""
        size = self.spec.size
        level = [control for control in controls if size(control) <= size(scored)] or controls[:1]
        return scored.loss - min((p.loss for p in level if math.isfinite(p.loss)), default=0)
