"""Random search: the baseline that any cleverer strategy has to beat."""

from autonn.strategies.messages import Plan
from autonn.strategies.strategy import Strategy
from autonn.strategies.variation import Variation, seeded


class Random(Strategy):
    def plan(self) -> Plan[None]:
        spec, self.stopped_by = self.spec, "generations"
        variation = Variation(spec)
        for self.generation in range(1, max(1, spec.effort.generations) + 1):
            with seeded(self.rng):
                drawn = [spec.candidate(*variation.random()) for _ in range(spec.effort.population)]
            yield from self.score(drawn)
