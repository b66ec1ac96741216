"""The genetic strategy: the ladder's sets seed a population, and its best have to beat them."""

from dataclasses import replace

from autonn.results.findings import StoppedBy
from autonn.strategies.choice import NEGLIGIBLE, near_best
from autonn.strategies.genetic.ladder import Ladder
from autonn.strategies.genetic.linear_path import LinearPath
from autonn.strategies.genetic.population import Population
from autonn.strategies.messages import Extras, Plan, Scored, order
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import LEAST_LEAD, SearchResult, Strategy
from autonn.strategies.variation import Variation

NARROW = 8
"""The first population tries the pick with about this many units, to see if few will do."""
CAPPED_DISCOUNT = 3
"""Under a tight cap, sets really differ and the ladder's has little claim to be the best. An
evolved set then needs this many times less of a lead."""


class Genetic(Strategy):
    def __init__(self, spec: SearchSpec) -> None:
        super().__init__(spec)
        self.ladder = Ladder(spec, self.evaluations)
        self.linear = LinearPath(spec, self.evaluations)
        self.population = Population(self.evaluations, Variation(spec), self.rng)
        self.challengers: list[Scored] = []

    def plan(self) -> Plan[None]:
        if self.spec.space.scout:
            self.stage = "scout"
            start = yield from self.ladder.scout()
            self.stage = "ladder"
            yield from self.ladder.climb(start)
        if self.ladder.allowed() and self.spec.space.has_linear:
            self.stage = "linear"
            yield from self.linear.walk(self.ladder.pick())
        self.stage = "evolve"
        yield from self.first_population()
        self.stopped_by = yield from self.evolve()
        if self.ladder.allowed():
            yield from self.challenge()

    def first_population(self) -> Plan[None]:
        """The rungs and the pick in other shapes, or else random genomes."""
        spec, space, ladder, seeds = self.spec, self.spec.space, self.ladder, []
        if ladder.allowed():
            pick = ladder.pick().genome
            shapes = [space.shape(pick.architecture, numbers=kind) for kind in space.numbers]
            narrow = min(space.widths, key=lambda width: abs(width - NARROW))
            shapes += [space.shape(pick.architecture, hidden=h) for h in ((), (narrow,))]
            seeds = yield from self.score(
                spec.candidate(pick.inputs, shape, extras=Extras.BLOCK_LOSSES) for shape in shapes
            )
        variation = Variation(spec, ladder.ranking if ladder.rungs else None, ladder.cap_binds())
        self.population = Population(self.evaluations, variation, self.rng)
        self.population.admit([*self.evaluations.best_at.values(), *seeds])
        if not self.population.members:
            self.population.admit((yield from self.score(self.population.offspring())))

    def evolve(self) -> Plan[StoppedBy]:
        effort, stale = self.spec.effort, 0
        while self.generation < effort.generations:
            if self.population.work > effort.work:
                return "budget"
            before, children = self.evaluations.front(), self.population.offspring()
            if not children:
                return "exhausted"
            self.generation += 1
            yield from self.population.race(children)
            stale = 0 if self.gained(before) else stale + 1
            if stale >= effort.patience:
                return "patience"
        return "generations"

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

    def challenge(self) -> Plan[None]:
        """Set the best evolved input sets against the ladder's of the same size.

        Evolution also finds the columns that happen to help on these rows, and no reshuffling of
        the rows undoes that. So only a lead beyond what chance gives the best of many is believed.
        """
        spec, ladder, front = self.spec, self.ladder, self.evaluations.front()
        own = {rung.shared.genome.inputs for rung in ladder.rungs.values()}
        best = [*near_best(front)[:2], front[-1]] if front else []
        evolved = {scored.genome: scored for scored in best if scored.genome.inputs not in own}
        controls = yield from self.score(
            spec.candidate(
                spec.first(ladder.ranking, len(genome.inputs)),
                genome.architecture,
                extras=Extras.BLOCK_LOSSES,
            )
            for genome in evolved
        )
        errors = self.evaluations.chance_lead() / (CAPPED_DISCOUNT if ladder.cap_binds() else 1)
        for scored, control in zip(evolved.values(), controls, strict=True):
            lead, chance = control.loss - scored.loss, errors * scored.result.error(control.result)
            if lead > chance or spec.size(scored) < spec.size(control):
                bias = ladder.selection_bias(scored) + min(max(lead, 0), chance)
                if not spec.overselected(challenger := replace(scored, selection_bias=bias)):
                    self.challengers.append(challenger)

    def result(self) -> SearchResult:
        result, ladder = super().result(), self.ladder
        if not self.spec.space.scout:
            return result
        rungs = [rung.fair for rung in ladder.allowed()]
        return replace(
            result,
            finalists=self.finalists(rungs) + self.linear.finalists(),
            front=[replace(s, selection_bias=ladder.selection_bias(s)) for s in result.front],
            ranking=ladder.ranking,
            required_lead=LEAST_LEAD if ladder.rungs else result.required_lead,
            trim_to=ladder.fewest() if rungs else None,
            fold_choices={size: rung.fold_choices for size, rung in ladder.rungs.items()},
        )

    def finalists(self, rungs: list[Scored]) -> list[Scored]:
        """The ladder's pick in the best shapes, some larger rungs, and the challengers."""
        if not rungs:
            probes = [s for s in self.ladder.probes if self.spec.allows(s.genome.inputs)]
            return sorted(probes, key=order)[:1]
        pick, evolved = self.ladder.pick(), self.population.ranked
        if not evolved:
            return [pick]
        smallest = min(near_best(evolved), key=lambda scored: scored.result.parameters)
        # A short training favours too few inputs, so the next rung and the best get another try.
        larger = [*rungs[rungs.index(pick) + 1 :][:1], min(rungs, key=order)]
        pairs = [(pick, pick), (pick, evolved[0]), (pick, smallest)]
        pairs += [(rung, evolved[0]) for rung in larger[: 1 + (self.spec.effort.fidelity >= 1)]]
        reshaped = {
            rung.candidate.but(architecture=model.genome.architecture): rung
            for rung, model in pairs
        }
        return [Scored(each, rung.result) for each, rung in reshaped.items()] + self.challengers
