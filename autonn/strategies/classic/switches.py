"""A genetic search on the real targets, as Wilson and Threapleton (2003) ran it."""

from autonn.strategies.choice import NEGLIGIBLE
from autonn.strategies.classic.population import Population
from autonn.strategies.messages import Plan, Scored
from autonn.strategies.strategy import Strategy
from autonn.strategies.variation import Variation


class Switches(Strategy):
    """What `genetic` is in a space without the scout. It starts from random genomes."""

    def plan(self) -> Plan[None]:
        effort, self.stage, stale = self.spec.effort, "evolve", 0
        population = Population(self.evaluations, Variation(self.spec), self.rng)
        population.admit((yield from self.score(population.offspring())))
        while self.generation < effort.generations:
            before, children = self.evaluations.front(), population.offspring()
            if population.work > effort.work or not children:
                self.stopped_by = "budget" if children else "exhausted"
                return
            self.generation += 1
            yield from population.race(children)
            stale = 0 if self.gained(before) else stale + 1
            if stale >= effort.patience:
                self.stopped_by = "patience"
                return
        self.stopped_by = "generations"

    def gained(self, before: list[Scored]) -> bool:
        """Whether the best loss fell, or something cheaper now does as well as the best did."""
        after = self.evaluations.front()
        if not before or not after:
            return bool(after)
        level, slack = before[-1].loss, NEGLIGIBLE * abs(before[-1].loss)
        was, now = (
            next(self.spec.size(scored) for scored in front if scored.loss <= level + slack)
            for front in (before, after)
        )
        return after[-1].loss < level - slack or now < was
