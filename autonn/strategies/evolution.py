"""A population under NSGA-II (DEAP), over loss and cost, whose children have to win a race."""

import math
import random
from collections.abc import Callable, Iterable, Sequence

from deap import base, tools

from autonn.networks.stack import Architecture
from autonn.strategies.choice import near_best
from autonn.strategies.messages import Candidate, Entry
from autonn.strategies.strategy import Plan, Strategy, order
from autonn.strategies.variation import Variation, seeded

SHORT, PROMOTED = 0.3, 0.25
"""The length of a race's first heat, and the share of the field that goes on to the second."""
LEADING = 0.7
"""The share of mothers that come from around the best loss, where the pick will be made."""


class Fitness(base.Fitness):
    weights = (-1.0, -1.0)


class Individual:
    def __init__(self, entry: Entry, cost: float) -> None:
        self.entry, self.fitness = entry, Fitness((entry.loss, cost))


class Population:
    def __init__(self, strategy: Strategy, ranking: Sequence[int] | None) -> None:
        self.strategy, self.brief = strategy, strategy.brief
        self.variation = Variation(self.brief, ranking)
        self.members: list[Individual] = []
        self.bred = {candidate.genome for candidate in strategy.known}
        self.work = 0.0
        """Parameters times fidelity, summed over all that has raced."""

    @property
    def entries(self) -> list[Entry]:
        return sorted((member.entry for member in self.members), key=order)

    def admit(self, entries: Iterable[Entry]) -> None:
        # An infinite loss would give NSGA-II a NaN crowding distance.
        finite = {e.genome: e for e in [*self.entries, *entries] if math.isfinite(e.loss)}
        ranked = sorted(finite.values(), key=order)
        if everyone := [Individual(e, self.brief.cost(e.genome.inputs)) for e in ranked]:
            self.members = tools.selNSGA2(everyone, self.brief.effort.population, nd="log")

    def brood(self, make: Callable[[], tuple[set[int], Architecture]]) -> list[Candidate]:
        """A population's worth of untried genomes: random ones once `make` has run dry."""
        brood, size = list[Candidate](), self.brief.effort.population
        with seeded(self.strategy.rng):
            for maker in [make] * 10 * size + [self.variation.random] * (100 + 10 * size):
                child = self.brief.candidate(*maker(), wants=("blocks",))
                if child.genome not in self.bred:
                    self.bred.add(child.genome)
                    brood.append(child)
                if len(brood) == size:
                    break
        return brood

    def offspring(self) -> list[Candidate]:
        if not self.members:
            return self.brood(self.variation.random)
        with seeded(self.strategy.rng):  # this tournament takes only multiples of four
            winners = tools.selTournamentDCD(4 * self.members, 4 * len(self.members))
        leaders, parents = near_best(self.entries), [winner.entry for winner in winners]

        def child() -> tuple[set[int], Architecture]:
            mother = random.choice(leaders if random.random() < LEADING else parents)
            return self.variation.child(mother.genome, random.choice(parents).genome)

        return self.brood(child)

    def race(self, children: list[Candidate]) -> Plan[None]:
        """A short training for all, and a whole one for the most promising, who may then join."""
        heat: list[Entry] = []
        if not self.brief.space.training.epochs:
            pacers = [entry.candidate for entry in self.strategy.front()[-1 - len(children) // 8 :]]
            heat = yield from self.strategy.score(
                Candidate(each.genome, SHORT * each.fidelity, each.folds)
                for each in children + pacers
            )
            lags = [self.lag(entry, heat[len(children) :]) for entry in heat[: len(children)]]
            ranked = sorted(range(len(children)), key=lags.__getitem__)
            children = [children[i] for i in ranked[: math.ceil(PROMOTED * len(children))]]
        final = yield from self.strategy.score(children)
        self.work += sum(e.result.parameters * e.candidate.fidelity for e in heat + final)
        self.admit(final)

    def lag(self, entry: Entry, pacers: list[Entry]) -> float:
        """How far a short training is behind that of the front at the same cost."""
        size = self.strategy.size
        level = [pacer for pacer in pacers if size(pacer) <= size(entry)] or pacers[:1]
        return entry.loss - min((p.loss for p in level if math.isfinite(p.loss)), default=0)
