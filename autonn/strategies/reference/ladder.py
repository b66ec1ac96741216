"""Scout and ladder: rank the inputs in each fold, then score ever fewer of the top ones."""

from dataclasses import replace

import numpy as np

from autonn.networks.stack import Architecture, Training
from autonn.rounds import together
from autonn.strategies.choice import near_best, smallest_near_best
from autonn.strategies.evaluations import Evaluations
from autonn.strategies.messages import Extras, Plan, Scored, order
from autonn.strategies.reference.ranking import Ranking, per_fold
from autonn.strategies.spec import SearchSpec

SCOUT = Architecture(hidden=(32, 16))
"""Large enough to see interactions, whatever the space."""
PENALTIES = (0.7, 1.8)
"""The scout's input penalties: one for tables of many weak inputs, one for mostly noise."""
WIDE, NARROWED = 600, 150
"""A table with more inputs than the first is narrowed to the second before the networks scout."""
HIGHEST, PROBED = 40, 16
"""The most inputs that the ladder starts from, and that a probe gets."""
HOPELESS_ERRORS, HOPELESS_SHARE = 2, 0.03
"""It ends at a rung that is this far behind the best, by both measures."""
GROWTH = 1.6
"""From one rung to the next on the way up."""
PRICE_FLOOR = 0.05
"""A share of the mean price that is added to each, so that a free input still has to help."""
EXTRAS = Extras.BLOCK_LOSSES | Extras.RELEVANCE


class Ladder:
    """In a rung each fold takes the top of its own ranking, so its loss is free of selection bias.

    ranking  : the inputs, likeliest first, as far as it has got
    rankings : as each size left them
    """

    shape: Architecture

    def __init__(self, spec: SearchSpec, evaluations: Evaluations) -> None:
        self.spec, self.evaluations = spec, evaluations
        self.ranking = list(range(spec.n_inputs))
        self.rungs: dict[int, Scored] = {}
        self.rankings: dict[int, Ranking] = {}
        self.probes: list[Scored] = []
        self.lowest = max(1, len(spec.keep))

    def scout(self) -> Plan[Ranking]:
        """The ranking to climb with."""
        relevance = yield from self.evaluations.forward_regression()
        self.ranking = relevance.ranking
        linear = Ranking(relevance.orders)
        networks = yield from self.rank_by_networks(linear)
        self.ranking = networks.shared
        return (yield from self.probe(networks, linear))

    def climb(self, ranking: Ranking) -> Plan[None]:
        yield from self.descend(ranking)
        yield from self.ascend(ranking)
        if self.allowed():
            yield from self.close_in()

    def rank_by_networks(self, linear: Ranking) -> Plan[Ranking]:
        """By the weights of networks that are trained under a penalty on each input."""
        spec = self.spec
        base = spec.candidate(range(spec.n_inputs), SCOUT, extras=EXTRAS, seed=-1)
        base = replace(base, fidelity=max(1, base.fidelity), must_finish=True)
        base = per_fold(self.spec, base, linear, NARROWED) if spec.n_inputs > WIDE else base
        scored = yield from self.evaluations.score(
            base.but(training=Training(input_penalty=penalty)) for penalty in PENALTIES
        )
        relevance = min(scored, key=order).result.relevance
        return linear if relevance is None else Ranking.by(relevance)

    def probe(self, networks: Ranking, linear: Ranking) -> Plan[Ranking]:
        """Choose the ranking and the architecture to climb with: the cheapest that does well.

        Fine bins would triple the cost of every rung, so they are tried after the ladder.
        """
        space, size = self.spec.space, min(PROBED, self.top(networks))
        pairs = [(networks, space.start(family)) for family in space.families]
        for ranking, genes in (
            (networks, {"numbers": "plain"}),
            (linear, {"numbers": "plain", "depth": 1}),
            (linear, {"numbers": "plain", "depth": 0}),
            (linear, {"numbers": "whitened", "depth": 1}),
        ):
            if genes["numbers"] in space.numbers:
                pairs.append((ranking, space.shape(space.start(), **genes)))
        self.probes = yield from self.evaluations.score(
            per_fold(self.spec, self.spec.candidate([0], shape, extras=EXTRAS), ranking, size)
            for ranking, shape in pairs
        )
        good = near_best(self.probes)
        cheapest = min(good, key=lambda e: (e.genome.architecture.numbers == "bins", e.loss))
        ranking, self.shape = pairs[self.probes.index(cheapest)]
        return ranking if self.shape.family == "mlp" else replace(ranking, profile=None)

    def top(self, ranking: Ranking) -> int:
        enough = PROBED if ranking.profile is None else ranking.enough(self.spec.n_inputs) + 2
        return max(self.lowest, min(enough, HIGHEST, self.spec.n_inputs))

    def descend(self, ranking: Ranking) -> Plan[None]:
        """Two rungs at a time, since one is work for only one worker."""
        spec, size = self.spec, self.top(ranking)
        prices = np.array([spec.cost((i,)) for i in range(spec.n_inputs)], float)
        discounts = 1 / np.sqrt(prices + PRICE_FLOOR * prices.mean() + 1e-12)
        while size >= self.lowest:
            sizes = [each for each in (size, self.below(ranking, size)) if each >= self.lowest]
            rungs = yield from together([self.step(ranking, each) for each in sizes])
            for size, rung in zip(sizes, rungs, strict=True):
                self.rankings[size] = ranking = ranking.revised(rung.result.relevance, discounts)
            self.ranking = ranking.shared
            if self.hopeless(rungs[-1]):
                return
            size = self.below(ranking, size)

    def below(self, ranking: Ranking, size: int) -> int:
        """The next rung down. None passes over the cap, or over the inputs that must stay."""
        strided = round(size * self.spec.effort.stride)
        lower = min(max(ranking.enough(size), size // 3), strided, size - 1)
        stops = (self.spec.cap, self.lowest)
        return max((stop for stop in stops if lower < stop < size), default=lower)

    def hopeless(self, rung: Scored) -> bool:
        best = min(self.allowed() or [rung], key=order)
        errors = HOPELESS_ERRORS * rung.result.error(best.result)
        return rung.loss - best.loss > max(errors, HOPELESS_SHARE * abs(best.loss))

    def ascend(self, ranking: Ranking) -> Plan[None]:
        """Past the top rung, for as long as the top one is the best."""
        size, most = max(self.rungs), min(self.spec.cap, NARROWED)
        while size < most and min(self.rungs.values(), key=order) is self.rungs[size]:
            size = min(most, round(size * GROWTH))
            self.rankings[size] = ranking
            yield from self.step(ranking, size)

    def close_in(self) -> Plan[None]:
        """Add the rungs halfway to the pick's two neighbours, which long strides passed over."""
        pick = len(self.pick().genome.inputs)
        below = max((size for size in self.rankings if size < pick), default=pick)
        above = min((size for size in self.rankings if size > pick), default=pick)
        yield from together(
            self.step(self.rankings[high], (low + high) // 2)
            for low, high in ((below, pick), (pick, above))
            if high - low > max(1, low / 5) and high <= self.spec.cap
        )

    def step(self, ranking: Ranking, size: int) -> Plan[Scored]:
        base = self.spec.candidate([0], self.shape, extras=EXTRAS)
        rung = per_fold(self.spec, base, ranking, size)
        (self.rungs[size],) = yield from self.evaluations.score([rung])
        return self.rungs[size]

    def allowed(self) -> list[Scored]:
        """The rungs within the cap, smallest first."""
        rungs = (rung for size, rung in sorted(self.rungs.items()) if size <= self.spec.cap)
        return [rung for rung in rungs if np.isfinite(rung.loss)]

    def pick(self) -> Scored:
        return smallest_near_best(self.allowed(), self.spec)

    def fold_rankings(self) -> list[list[int]]:
        """As the lowest rung left them."""
        return self.rankings[min(self.rankings)].orders[:-1].tolist() if self.rankings else []

    def fewest(self) -> int:
        """The size of the smallest rung within a whole standard error of the best."""
        return len(near_best(self.allowed(), errors=1)[0].genome.inputs)
