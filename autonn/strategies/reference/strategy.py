"""Looks for the reference: the ladder finds its inputs, and then other shapes are tried on them."""

from dataclasses import replace

from autonn.networks.stack import Architecture
from autonn.strategies.messages import Plan, Scored, order
from autonn.strategies.reference.ladder import Ladder
from autonn.strategies.reference.linear_path import LinearPath
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import LEAST_LEAD, SearchResult, Strategy

RESHAPINGS = 2
"""Rounds of neighbouring shapes, in a space whose shapes no evolution will search."""


class Reference(Strategy):
    """Where students will follow, the caps are theirs to keep, and it has none."""

    def __init__(self, spec: SearchSpec) -> None:
        super().__init__(spec.for_reference() if spec.space.distils else spec)
        self.ladder = Ladder(self.spec, self.evaluations)
        self.linear = LinearPath(self.spec, self.evaluations)
        self.reshaped: list[Scored] = []

    def plan(self) -> Plan[None]:
        self.stage = "scout"
        start = yield from self.ladder.scout()
        self.stage = "ladder"
        yield from self.ladder.climb(start)
        if not self.ladder.allowed():
            return
        pick, space = self.ladder.pick(), self.spec.space
        if space.has_linear:
            self.stage = "linear"
            yield from self.linear.walk(pick)
        self.stage, self.reshaped = "shape", [pick]
        if space.distils:
            yield from self.reshape(space.alternatives(pick.genome.architecture))
            return
        for _ in range(RESHAPINGS):
            near = space.neighbours(min(self.reshaped, key=order).genome.architecture)
            yield from self.reshape(near[: self.spec.effort.population])

    def reshape(self, shapes: list[Architecture]) -> Plan[None]:
        pick = self.ladder.pick().candidate
        self.reshaped += yield from self.score(pick.but(architecture=each) for each in shapes)

    def best(self) -> Scored | None:
        return min(self.reshaped or self.ladder.allowed(), key=order, default=None)

    def leaders(self) -> list[Scored]:
        return [*self.ladder.allowed(), *self.reshaped]

    def result(self) -> SearchResult:
        result, rungs = super().result(), self.ladder.rungs
        return replace(
            result,
            finalists=self.finalists() + self.linear.finalists(),
            front=self.ladder.allowed(),
            ranking=self.ladder.ranking,
            required_lead=LEAST_LEAD if rungs else result.required_lead,
            fold_rankings=self.ladder.fold_rankings(),
            trim_to=self.ladder.fewest() if self.ladder.allowed() else None,
            distils=self.spec.space.distils,
        )

    def finalists(self) -> list[Scored]:
        """The ladder's pick in its best shape, and some larger rungs in that shape."""
        if not (rungs := self.ladder.allowed()):
            probes = [s for s in self.ladder.probes if self.spec.allows(s.genome.inputs)]
            return sorted(probes, key=order)[:1]
        pick = self.ladder.pick()
        shape = min(self.reshaped or [pick], key=order).genome.architecture
        # A short training favours too few inputs, so the next rung and the best get another try.
        larger = [*rungs[rungs.index(pick) + 1 :][:1], min(rungs, key=order)]
        reshaped = {pick.candidate: pick} | {
            rung.candidate.but(architecture=shape): rung
            for rung in (pick, *larger[: 1 + (self.spec.effort.fidelity >= 1)])
        }
        return [Scored(each, rung.result) for each, rung in reshaped.items()]
