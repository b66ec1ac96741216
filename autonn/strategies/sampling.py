"""Random search: the baseline that any cleverer strategy has to beat."""

from autonn.strategies.strategy import Plan, Strategy
from autonn.strategies.variation import Variation, seeded


class Random(Strategy):
    def plan(self) -> Plan[None]:
        brief, self.stopped_by = self.brief, "generations"
        variation = Variation(brief, None)
        for self.generation in range(1, max(1, brief.effort.generations) + 1):
            with seeded(self.rng):
                drawn = [
                    brief.candidate(*variation.random()) for _ in range(brief.effort.population)
                ]
            yield from self.score(drawn)
