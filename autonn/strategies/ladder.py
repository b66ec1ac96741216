"""Scout and ladder: rank the inputs in each fold, then score ever fewer of the top ones."""

from dataclasses import dataclass, replace

import numpy as np

from autonn.networks.stack import Architecture, Training
from autonn.strategies.choice import near_best, smallest_near_best
from autonn.strategies.messages import Candidate, Entry
from autonn.strategies.ranking import Ranking
from autonn.strategies.rounds import together
from autonn.strategies.strategy import Plan, Strategy, order

SCOUT, PENALTIES = Architecture(hidden=(32, 16)), (0.7, 1.8)
WIDE, NARROWED = 600, 150
"""A table with more inputs than the first is narrowed to the second before the networks scout."""
HIGHEST, PROBED, FEW = 40, 16, 4
"""The most inputs that the ladder starts from and that a probe gets; and up to how many inputs
every size is tried, under both rankings."""
WANTS = ("blocks", "relevance")


@dataclass(frozen=True)
class Rung:
    """One number of inputs, scored twice.

    In `fair` each fold uses its own ranking, so the loss is free of selection bias. `shared` is
    the one set that the rung stands for; it was chosen on all rows, so its loss is too good.
    Large rungs are scored once, and then both are the same entry.
    """

    fair: Entry
    shared: Entry

    @property
    def size(self) -> int:
        return len(self.shared.genome.inputs)

    @property
    def optimism(self) -> float:
        return max(0, self.fair.loss - self.shared.loss)


class Ladder:
    shape: Architecture

    def __init__(self, strategy: Strategy) -> None:
        self.strategy, self.brief = strategy, strategy.brief
        self.rungs: dict[int, Rung] = {}
        self.rankings: dict[int, Ranking] = {}
        """As each size left it."""
        self.probes: list[Entry] = []
        self.few: list[Candidate] = []
        self.lowest = max(1, len(self.brief.keep))

    def climb(self) -> Plan[None]:
        self.strategy.stage = "scout"
        networks, linear = yield from self.scout()
        ranking = yield from self.probe(networks, linear)
        self.strategy.stage = "ladder"
        # Dropping inputs one by one can lose the best few, which adding them one by one finds.
        # These go along with the rungs, which are often too little work for two workers.
        sizes = range(self.lowest, min(FEW, self.brief.cap) + 1)
        self.few = [self.shared(linear, size) for size in sizes]
        yield from self.descend(ranking)
        yield from self.ascend(ranking)
        for _ in range(2 if self.allowed() else 0):
            yield from self.close_in()
        yield from self.strategy.score(self.few)

    def scout(self) -> Plan[tuple[Ranking, Ranking]]:
        """Two rankings: by networks under a penalty on each input, and by forward regression."""
        brief = self.brief
        linear = Ranking(np.vstack([(yield from self.strategy.stepwise()), self.strategy.ranking]))
        base = brief.candidate(range(brief.n_inputs), SCOUT, wants=WANTS, seed=-1)
        base = replace(base, fidelity=max(1, base.fidelity), essential=True)
        base = self.per_fold(base, linear, NARROWED) if brief.n_inputs > WIDE else base
        entries = yield from self.strategy.score(
            base.but(training=Training(input_penalty=penalty)) for penalty in PENALTIES
        )
        relevance = min(entries, key=order).result.relevance
        networks = linear if relevance is None else Ranking.by(relevance)
        self.strategy.ranking = networks.shared
        return networks, linear

    def probe(self, networks: Ranking, linear: Ranking) -> Plan[Ranking]:
        """Choose the ranking and the architecture to climb with: the cheapest that does well.

        Fine bins would triple the cost of every rung, so they are left to evolution.
        """
        space, size = self.brief.space, min(PROBED, self.top(networks))
        pairs = [(networks, space.start(family)) for family in space.families]
        for ranking, genes in (
            (networks, {"numbers": "plain"}),
            (linear, {"numbers": "plain", "depth": 1}),
            (linear, {"numbers": "plain", "depth": 0}),
            (linear, {"numbers": "whitened", "depth": 1}),
        ):
            if genes["numbers"] in space.numbers:
                pairs.append((ranking, space.shape(space.start(), **genes)))
        self.probes = yield from self.strategy.score(
            self.per_fold(self.brief.candidate([0], shape, wants=WANTS), ranking, size)
            for ranking, shape in pairs
        )
        good = near_best(self.probes)
        cheapest = min(good, key=lambda e: (e.genome.architecture.numbers == "bins", e.loss))
        ranking, self.shape = pairs[self.probes.index(cheapest)]
        return ranking if self.shape.family == "mlp" else replace(ranking, profile=None)

    def top(self, ranking: Ranking) -> int:
        enough = PROBED if ranking.profile is None else ranking.enough(self.brief.n_inputs) + 2
        return max(self.lowest, min(enough, HIGHEST, self.brief.n_inputs))

    def descend(self, ranking: Ranking) -> Plan[None]:
        """Down to one input. Far below the best rung, only the front needs the shared sets."""
        brief, size, hopeless = self.brief, self.top(ranking), False
        prices = np.array([brief.cost((i,)) for i in range(brief.n_inputs)], float)
        worth = 1 / np.sqrt(prices + 0.05 * prices.mean() + 1e-12)
        while size >= self.lowest:
            rung = yield from self.step(ranking, size, fair=not hopeless)
            relevances = rung.fair.result.relevance, rung.shared.result.relevance
            self.rankings[size] = ranking = ranking.revised(*relevances, worth)
            self.strategy.ranking = ranking.shared
            best = min(self.allowed() or [rung], key=lambda each: each.fair.loss).fair
            hopeless |= rung.fair.loss - best.loss > 3 * rung.fair.result.error(best.result)
            strided = round(size * min(brief.effort.stride, 0.7 if hopeless else 1))
            lower = min(max(ranking.enough(size), size // 3), strided, size - 1)
            stops = (brief.cap, self.lowest, *range(FEW + 1))
            size = max((stop for stop in stops if lower < stop < size), default=lower)

    def ascend(self, ranking: Ranking) -> Plan[None]:
        """Past the top rung, for as long as the top one is the best."""
        size, most = max(self.rungs), min(self.brief.cap, NARROWED)
        while size < most and min(self.rungs.values(), key=lambda r: r.fair.loss).size == size:
            size = min(most, round(size * 1.6))
            self.rankings[size] = ranking
            yield from self.step(ranking, size)

    def close_in(self) -> Plan[None]:
        """Add the rungs halfway to the pick's two neighbours, which long strides passed over."""
        pick = len(self.pick().genome.inputs)
        below = max((size for size in self.rankings if size < pick), default=pick)
        above = min((size for size in self.rankings if size > pick), default=pick)
        halves = {
            (low + high) // 2: self.rankings[high]
            for low, high in ((below, pick), (pick, above))
            if high - low > max(1, low / 5) and high <= self.brief.cap
        }
        self.rankings |= halves
        yield from together([self.step(ranking, size) for size, ranking in halves.items()])

    def step(self, ranking: Ranking, size: int, fair: bool = True) -> Plan[Rung]:
        shared = self.shared(ranking, size)
        wanted = [self.per_fold(shared, ranking, size)] if fair else []
        wanted += [shared] if not fair or size <= self.brief.effort.doubled else []
        along = [self.few.pop()] if self.few and len(set(wanted)) < 2 else []
        entries = yield from self.strategy.score(wanted + along)
        rung = Rung(entries[0], entries[len(wanted) - 1])
        if fair:
            self.rungs[size] = rung
        return rung

    def shared(self, ranking: Ranking, size: int) -> Candidate:
        return self.brief.candidate(self.brief.first(ranking.shared, size), self.shape, wants=WANTS)

    def per_fold(self, candidate: Candidate, ranking: Ranking, size: int) -> Candidate:
        *own, shared = (self.brief.first(ranked, size) for ranked in ranking.orders)
        fold_inputs = None if set(own) == {shared} else tuple(own)
        return replace(candidate.but(inputs=shared), fold_inputs=fold_inputs)

    def allowed(self) -> list[Rung]:
        """The rungs within the cap, smallest first."""
        rungs = (rung for size, rung in sorted(self.rungs.items()) if size <= self.brief.cap)
        return [rung for rung in rungs if np.isfinite(rung.fair.loss)]

    def pick(self) -> Entry:
        return smallest_near_best([rung.fair for rung in self.allowed()], self.brief)

    def pinched(self) -> bool:
        """Whether the cap clearly costs something, so that it matters much which inputs fill it."""
        if not self.allowed():
            return False
        best = min((rung.fair for rung in self.rungs.values()), key=order)
        within = min((rung.fair for rung in self.allowed()), key=order)
        return within.loss - best.loss > 2 * within.result.error(best.result)

    def nearest(self, size: int) -> Rung:
        return min(self.rungs.values(), key=lambda rung: abs(rung.size - size))
