"""The genetic strategy: NSGA-II over loss and cost, seeded by the ladder, with a race."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from deap import base, tools

from autonn.networks.stack import Architecture
from autonn.strategies.brief import Brief
from autonn.strategies.choice import NEGLIGIBLE, near_best
from autonn.strategies.ladder import Ladder
from autonn.strategies.messages import Candidate, Entry, Genome, Inputs
from autonn.strategies.strategy import Plan, Strategy, order
from autonn.strategies.variation import Variation, seeded

SHORT, PROMOTED = 0.3, 0.25
"""The length of a race's first heat, and the share of the field that goes on to the second."""
LEADING = 0.7


class Fitness(base.Fitness):
    weights = (-1.0, -1.0)


class Individual:
    def __init__(self, entry: Entry, cost: float) -> None:
        self.entry, self.fitness = entry, Fitness((entry.loss, cost))


class Genetic(Strategy):
    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self.ladder = Ladder(self)
        self.population: list[Individual] = []
        self.challengers: list[Entry] = []
        self.bred: set[Genome] = set()

    def plan(self) -> Plan[None]:
        effort = self.brief.effort
        if self.brief.space.scout:
            yield from self.ladder.climb()
            yield from self.recode()
        self.stage, self.stopped_by = "evolve", "generations"
        variation = Variation(self.brief, self.ranking if self.ladder.rungs else None)
        self.survive(
            [e for e in self.best_at.values() if e not in [i.entry for i in self.population]]
        )
        if not self.population:
            self.survive((yield from self.score(self.brood(variation.random))))
        self.bred |= {each.genome for each in self.known if each.fidelity == effort.fidelity}
        stale = 0
        while self.generation < effort.generations:
            self.generation += 1
            before = self.front()
            children = self.offspring(variation)
            if not children:
                self.stopped_by = "exhausted"
                break
            self.survive((yield from self.race(children)))
            stale = 0 if self.gained(before) else stale + 1
            if stale >= effort.patience:
                self.stopped_by = "patience"
                break
        if self.ladder.allowed():
            yield from self.challenge()

    def recode(self) -> Plan[None]:
        """Seed the population with the ladder's pick under each encoding."""
        if self.ladder.allowed():
            pick = self.ladder.pick().genome
            shapes = (
                self.brief.space.shape(pick.architecture, numbers=kind)
                for kind in self.brief.space.numbers
            )
            self.survive(
                (
                    yield from self.score(
                        self.brief.candidate(pick.inputs, s, wants=("blocks",)) for s in shapes
                    )
                )
            )

    def brood(self, make: Callable[[], tuple[set[int], Architecture]]) -> list[Candidate]:
        """A population's worth of genomes that were never tried, or as many as turn up."""
        brood: list[Candidate] = []
        with seeded(self.rng):
            for _ in range(20 * self.brief.effort.population):
                child = self.brief.candidate(*make(), wants=("blocks",))
                if child.genome not in self.bred:
                    self.bred.add(child.genome)
                    brood.append(child)
                if len(brood) == self.brief.effort.population:
                    break
        return brood

    def offspring(self, variation: Variation) -> list[Candidate]:
        """Most mothers come from around the best loss, where the pick will be made."""
        if not self.population:
            return self.brood(variation.random)
        leaders = near_best([individual.entry for individual in self.population])
        with seeded(self.rng):  # this tournament takes only multiples of four
            winners = tools.selTournamentDCD(4 * self.population, 4 * len(self.population))
        parents = [individual.entry for individual in winners]

        def child() -> tuple[set[int], Architecture]:
            mother = random.choice(leaders if random.random() < LEADING else parents)
            return variation.child(mother.genome, random.choice(parents).genome)

        return self.brood(child)

    def race(self, children: list[Candidate]) -> Plan[list[Entry]]:
        """A short training for all, and a whole one for those nearest to the front at their cost."""
        if self.brief.space.training.epochs:
            return (yield from self.score(children))
        markers = [entry.candidate for entry in self.front()[-1 - len(children) // 8 :]]
        heat = yield from self.score(
            Candidate(each.genome, SHORT * each.fidelity, each.folds) for each in children + markers
        )
        pace = [(self.size(entry)[0], entry.loss) for entry in heat[len(children) :]]

        def lag(i: int) -> float:
            cost = self.size(heat[i])[0]
            cheaper = [loss for other, loss in pace if other <= cost] or [
                loss for _, loss in pace[:1]
            ]
            return heat[i].loss - min(filter(math.isfinite, cheaper), default=0)

        promoted = sorted(range(len(children)), key=lag)[: math.ceil(PROMOTED * len(children))]
        return (yield from self.score(children[i] for i in promoted))

    def survive(self, entries: Sequence[Entry]) -> None:
        # An infinite loss would give NSGA-II a NaN crowding distance.
        new = [Individual(e, self.size(e)[0]) for e in entries if math.isfinite(e.loss)]
        everyone = sorted(self.population + new, key=lambda individual: order(individual.entry))
        if everyone:
            self.population = tools.selNSGA2(everyone, self.brief.effort.population, nd="log")

    def gained(self, before: list[Entry]) -> bool:
        """Whether the best loss fell, or something cheaper now does as well as the best did."""
        after = self.front()
        if not before or not after:
            return bool(after)
        level, slack = before[-1].loss, NEGLIGIBLE * abs(before[-1].loss)
        was, now = (
            next(self.size(entry) for entry in front if entry.loss <= level + slack)
            for front in (before, after)
        )
        return after[-1].loss < level - slack or now < was

    def challenge(self) -> Plan[None]:
        """Set the best evolved input sets against the ladder's of the same size.

        Evolution also finds the columns that happen to help on these rows, and no reshuffling of
        the rows undoes that. So only a lead beyond the search's own luck is believed.
        """
        front, ladder = self.front(), self.ladder
        own = {rung.shared.genome.inputs for rung in ladder.rungs.values()}
        best = [*near_best(front)[:2], front[-1]]
        evolved = list({e.genome: e for e in best if e.genome.inputs not in own}.values())
        rivals = yield from self.score(
            self.brief.candidate(
                self.brief.first(self.ranking, len(entry.genome.inputs)),
                entry.genome.architecture,
                wants=("blocks",),
            )
            for entry in evolved
        )
        luck = self.luck()
        for entry, rival in zip(evolved, rivals, strict=True):
            lead, chance = rival.loss - entry.loss, luck * entry.result.error(rival.result)
            if lead > chance or self.size(entry) < self.size(rival):
                handicap = self.optimism(entry) + min(max(lead, 0), chance)
                self.challengers.append(replace(entry, handicap=handicap))

    def finalists(self) -> list[Entry]:
        """The ladder's pick and its neighbours, the best architectures, and the challengers."""
        rungs = [rung.fair for rung in self.ladder.allowed()]
        if not rungs:
            probes = [e for e in self.ladder.probes if self.brief.allows(e.genome.inputs)]
            return sorted(probes, key=order)[:1] or super().finalists()
        pick = self.ladder.pick()
        place = next(i for i, entry in enumerate(rungs) if entry is pick)
        fittest = sorted((individual.entry for individual in self.population), key=order)
        shapes = list(dict.fromkeys(entry.genome.architecture for entry in fittest))
        quick = self.brief.effort.fidelity < 1
        sizes = rungs[place - (place > 0 and not quick) : place + 2]
        best_rung = min(rungs, key=order)
        sizes += [best_rung] * (best_rung not in sizes and not quick)
        found = [pick]
        for entry, shape in [(e, s) for e in sizes for s in shapes[:1]] + [
            (pick, s) for s in shapes[1 : 1 if quick else 3]
        ]:
            found.append(replace(entry, candidate=entry.candidate.but(architecture=shape)))
        return found + self.challengers

    def optimism(self, entry: Entry) -> float:
        return self.ladder.nearest(len(entry.genome.inputs)).optimism if self.ladder.rungs else 0

    def fold_choices(self, n_inputs: int) -> Sequence[Inputs]:
        if not self.ladder.rungs or not n_inputs:
            return ()
        fair = self.ladder.nearest(n_inputs).fair
        return fair.candidate.fold_inputs or [fair.genome.inputs]

    def fewest(self) -> int:
        """The smallest rung that is not clearly worse than the best."""
        rungs = [rung.fair for rung in self.ladder.allowed()]
        return len(near_best(rungs, 1.5)[0].genome.inputs) if rungs else 0

    def bar(self) -> float:
        return 2 if self.ladder.rungs else super().bar()
