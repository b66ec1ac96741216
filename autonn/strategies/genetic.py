"""The genetic strategy: the ladder's sets seed a population, and its best have to beat them."""

from collections.abc import Sequence
from dataclasses import replace

from autonn.strategies.brief import Brief
from autonn.strategies.choice import NEGLIGIBLE, near_best
from autonn.strategies.evolution import Population
from autonn.strategies.ladder import Ladder
from autonn.strategies.messages import Entry, Inputs
from autonn.strategies.strategy import Plan, Strategy, order

BLOCKS = ("blocks",)


class Genetic(Strategy):
    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self.ladder = Ladder(self)
        self.population = Population(self, None)
        self.challengers: list[Entry] = []

    def plan(self) -> Plan[None]:
        if self.brief.space.scout:
            yield from self.ladder.climb()
        self.stage = "evolve"
        yield from self.found()
        self.stopped_by = yield from self.evolve()
        if self.ladder.allowed():
            yield from self.challenge()

    def found(self) -> Plan[None]:
        """The first population: the rungs and the pick in other shapes, or else random genomes."""
        space, seeds = self.brief.space, []
        if self.ladder.allowed():
            pick = self.ladder.pick().genome
            shapes = [space.shape(pick.architecture, numbers=kind) for kind in space.numbers]
            narrow = min(space.widths, key=lambda width: abs(width - 8))
            shapes += [space.shape(pick.architecture, hidden=h) for h in ((), (narrow,))]
            seeds = yield from self.score(
                self.brief.candidate(pick.inputs, shape, wants=BLOCKS) for shape in shapes
            )
        self.population = Population(self, self.ranking if self.ladder.rungs else None)
        self.population.variation.full = self.ladder.pinched()
        self.population.admit([*self.best_at.values(), *seeds])
        if not self.population.members:
            self.population.admit((yield from self.score(self.population.offspring())))

    def evolve(self) -> Plan[str]:
        """Returns what stopped it."""
        effort, stale = self.brief.effort, 0
        while self.generation < effort.generations:
            if self.population.work > effort.work:
                return "budget"
            before, children = self.front(), self.population.offspring()
            if not children:
                return "exhausted"
            self.generation += 1
            yield from self.population.race(children)
            stale = 0 if self.gained(before) else stale + 1
            if stale >= effort.patience:
                return "patience"
        return "generations"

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
        brief, front = self.brief, self.front()
        own = {rung.shared.genome.inputs for rung in self.ladder.rungs.values()}
        best = [*near_best(front)[:2], front[-1]] if front else []
        evolved = {entry.genome: entry for entry in best if entry.genome.inputs not in own}
        rivals = yield from self.score(
            brief.candidate(brief.first(self.ranking, len(g.inputs)), g.architecture, wants=BLOCKS)
            for g in evolved
        )
        # Under a tight cap, sets really differ and the ladder's has little claim to be the best.
        luck = self.luck() / (3 if self.ladder.pinched() else 1)
        for entry, rival in zip(evolved.values(), rivals, strict=True):
            lead, chance = rival.loss - entry.loss, luck * entry.result.error(rival.result)
            if lead > chance or self.size(entry) < self.size(rival):
                handicap = self.optimism(entry) + min(max(lead, 0), chance)
                self.challengers.append(replace(entry, handicap=handicap))

    def finalists(self) -> list[Entry]:
        """The ladder's pick in the best shapes, some larger rungs, and the challengers."""
        rungs = [rung.fair for rung in self.ladder.allowed()]
        if not self.brief.space.scout:
            return super().finalists()
        if not rungs:
            probes = [e for e in self.ladder.probes if self.brief.allows(e.genome.inputs)]
            return sorted(probes, key=order)[:1]
        pick, evolved = self.ladder.pick(), self.population.entries
        if not evolved:
            return [pick]
        smallest = min(near_best(evolved), key=lambda entry: entry.result.parameters)
        # A short training favours too few inputs, so the next rung and the best get another try.
        larger = [*rungs[rungs.index(pick) + 1 :][:1], min(rungs, key=order)]
        pairs = [(pick, pick), (pick, evolved[0]), (pick, smallest)]
        pairs += [(rung, evolved[0]) for rung in larger[: 1 + (self.brief.effort.fidelity >= 1)]]
        reshaped = {
            rung.candidate.but(architecture=model.genome.architecture): rung
            for rung, model in pairs
        }
        return [Entry(each, rung.result) for each, rung in reshaped.items()] + self.challengers

    def optimism(self, entry: Entry) -> float:
        return self.ladder.nearest(len(entry.genome.inputs)).optimism if self.ladder.rungs else 0

    def fold_choices(self, n_inputs: int) -> Sequence[Inputs]:
        if not self.ladder.rungs or not n_inputs:
            return ()
        fair = self.ladder.nearest(n_inputs).fair
        return fair.candidate.fold_inputs or [fair.genome.inputs]

    def fewest(self) -> int:
        """The smallest rung within a whole standard error of the best."""
        rungs = [rung.fair for rung in self.ladder.allowed()]
        return len(near_best(rungs, errors=1)[0].genome.inputs) if rungs else 0

    def bar(self) -> float:
        return 2 if self.ladder.rungs else super().bar()
