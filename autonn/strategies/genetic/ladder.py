"""Scout and ladder: rank the inputs in each fold, then score ever fewer of the top ones."""

from dataclasses import dataclass, replace

import numpy as np

from autonn.networks.stack import Architecture, Training
from autonn.rounds import together
from autonn.strategies.choice import near_best, smallest_near_best
from autonn.strategies.evaluations import Evaluations
from autonn.strategies.genetic.ranking import Ranking, per_fold
from autonn.strategies.messages import Candidate, Extras, Inputs, Plan, Scored, order
from autonn.strategies.spec import SearchSpec

SCOUT = Architecture(hidden=(32, 16))
"""Large enough to see interactions, whatever the space."""
PENALTIES = (0.7, 1.8)
"""The scout's input penalties: one for tables of many weak inputs, one for mostly noise."""
WIDE, NARROWED = 600, 150
"""A table with more inputs than the first is narrowed to the second before the networks scout."""
HIGHEST, PROBED, FEW = 40, 16, 4
"""The most inputs that the ladder starts from and that a probe gets; and up to how many inputs
every size is tried, under both rankings."""
HOPELESS, HOPELESS_STRIDE = 3, 0.7
"""Below a rung that is this many standard errors behind the best, strides are at least this."""
GROWTH = 1.6
"""From one rung to the next on the way up."""
BINDING = 2
"""Standard errors that a cap has to cost before it counts as tight."""
PRICE_FLOOR = 0.05
"""A share of the mean price that is added to each, so that a free input still has to help."""
EXTRAS = Extras.BLOCK_LOSSES | Extras.RELEVANCE


@dataclass(frozen=True)
class Rung:
    """One number of inputs, scored twice.

    In `fair` each fold uses its own ranking, so the loss is free of selection bias. `shared` is
    the one set that the rung stands for; it was chosen on all rows, so its loss is too good.
    Large rungs are scored once, and then both are the same.
    """

    fair: Scored
    shared: Scored

    @property
    def size(self) -> int:
        return len(self.shared.genome.inputs)

    @property
    def fold_choices(self) -> tuple[Inputs, ...]:
        return self.fair.candidate.fold_inputs or (self.fair.genome.inputs,)


class Ladder:
    """`ranking` is the inputs, likeliest first, as far as it has got."""

    shape: Architecture

    def __init__(self, spec: SearchSpec, evaluations: Evaluations) -> None:
        self.spec, self.evaluations = spec, evaluations
        self.ranking = list(range(spec.n_inputs))
        self.rungs: dict[int, Rung] = {}
        self.rankings: dict[int, Ranking] = {}
        """As each size left it."""
        self.probes: list[Scored] = []
        self.few: list[Candidate] = []
        self.lowest = max(1, len(spec.keep))

    def scout(self) -> Plan[Ranking]:
        """The ranking to climb with."""
        relevance = yield from self.evaluations.forward_regression()
        self.ranking = relevance.ranking
        linear = Ranking(relevance.orders)
        networks = yield from self.rank_by_networks(linear)
        self.ranking = networks.shared
        start = yield from self.probe(networks, linear)
        # Dropping inputs one by one can lose the best few, which adding them one by one finds.
        # These go along with the rungs, which are often too little work for two workers.
        sizes = range(self.lowest, min(FEW, self.spec.cap) + 1)
        self.few = [self.shared(linear, size) for size in sizes]
        return start

    def climb(self, ranking: Ranking) -> Plan[None]:
        yield from self.descend(ranking)
        yield from self.ascend(ranking)
        for _ in range(2 if self.allowed() else 0):
            yield from self.close_in()
        yield from self.evaluations.score(self.few)

    def rank_by_networks(self, linear: Ranking) -> Plan[Ranking]:
        """By the weights of networks that are trained under a penalty on each input."""
        spec = self.spec
        base = spec.candidate(range(spec.n_inputs), SCOUT, extras=EXTRAS, seed=-1)
        base = replace(base, fidelity=max(1, base.fidelity), must_finish=True)
        base = per_fold(self.spec, base, linear, NARROWED) if spec.n_inputs > WIDE else base
        scored = yield from self.evaluations.score(
            (base.but(training=Training(input_penalty=penalty)) for penalty in PENALTIES),
            compete=spec.space.holds(SCOUT),
        )
        relevance = min(scored, key=order).result.relevance
        return linear if relevance is None else Ranking.by(relevance)

    def probe(self, networks: Ranking, linear: Ranking) -> Plan[Ranking]:
        """Choose the ranking and the architecture to climb with: the cheapest that does well.

        Fine bins would triple the cost of every rung, so they are left to evolution.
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
        """Down to one input. Far below the best rung, only the front needs the shared sets."""
        spec, size, hopeless = self.spec, self.top(ranking), False
        prices = np.array([spec.cost((i,)) for i in range(spec.n_inputs)], float)
        discounts = 1 / np.sqrt(prices + PRICE_FLOOR * prices.mean() + 1e-12)
        while size >= self.lowest:
            rung = yield from self.step(ranking, size, fair=not hopeless)
            relevances = rung.fair.result.relevance, rung.shared.result.relevance
            self.rankings[size] = ranking = ranking.revised(*relevances, discounts)
            self.ranking = ranking.shared
            best = min(self.allowed() or [rung], key=lambda each: each.fair.loss).fair
            behind = rung.fair.loss - best.loss
            hopeless |= behind > HOPELESS * rung.fair.result.error(best.result)
            strided = round(size * min(spec.effort.stride, HOPELESS_STRIDE if hopeless else 1))
            lower = min(max(ranking.enough(size), size // 3), strided, size - 1)
            stops = (spec.cap, self.lowest, *range(FEW + 1))
            size = max((stop for stop in stops if lower < stop < size), default=lower)

    def ascend(self, ranking: Ranking) -> Plan[None]:
        """Past the top rung, for as long as the top one is the best."""
        size, most = max(self.rungs), min(self.spec.cap, NARROWED)
        while size < most and min(self.rungs.values(), key=lambda r: r.fair.loss).size == size:
            size = min(most, round(size * GROWTH))
            self.rankings[size] = ranking
            yield from self.step(ranking, size)

    def close_in(self) -> Plan[None]:
        """Add rungs that long strides passed over: halfway to the pick's two neighbours, and just
        below the smallest good rung, where the last input that is not needed goes."""
        pick, fewest = len(self.pick().genome.inputs), self.fewest()
        below, cliff = (
            max((size for size in self.rankings if size < end), default=end)
            for end in (pick, fewest)
        )
        above = min((size for size in self.rankings if size > pick), default=pick)
        halves = {
            (low + high) // 2: self.rankings[high]
            for low, high in ((below, pick), (pick, above), (cliff, fewest))
            if high - low > max(1, low / 5) and high <= self.spec.cap
        }
        self.rankings |= halves
        yield from together([self.step(ranking, size) for size, ranking in halves.items()])

    def step(self, ranking: Ranking, size: int, fair: bool = True) -> Plan[Rung]:
        shared = self.shared(ranking, size)
        wanted = [per_fold(self.spec, shared, ranking, size)] if fair else []
        wanted += [shared] if not fair or size <= self.spec.effort.largest_shared else []
        along = [self.few.pop()] if self.few and len(set(wanted)) < 2 else []
        scored = yield from self.evaluations.score(wanted + along)
        rung = Rung(scored[0], scored[len(wanted) - 1])
        if fair:
            self.rungs[size] = rung
        return rung

    def shared(self, ranking: Ranking, size: int) -> Candidate:
        return self.spec.candidate(self.spec.first(ranking.shared, size), self.shape, extras=EXTRAS)

    def allowed(self) -> list[Rung]:
        """The rungs within the cap, smallest first."""
        rungs = (rung for size, rung in sorted(self.rungs.items()) if size <= self.spec.cap)
        return [rung for rung in rungs if np.isfinite(rung.fair.loss)]

    def pick(self) -> Scored:
        return smallest_near_best([rung.fair for rung in self.allowed()], self.spec)

    def fewest(self) -> int:
        """The size of the smallest rung within a whole standard error of the best."""
        return len(near_best([rung.fair for rung in self.allowed()], errors=1)[0].genome.inputs)

    def cap_binds(self) -> bool:
        """Whether the cap clearly costs something, so that it matters much which inputs fill it."""
        if not self.allowed():
            return False
        best = min((rung.fair for rung in self.rungs.values()), key=order)
        within = min((rung.fair for rung in self.allowed()), key=order)
        return within.loss - best.loss > BINDING * within.result.error(best.result)

    def selection_bias(self, scored: Scored) -> float:
        """How much too low the loss of a shared set is, by the rung nearest to it in size."""
        if not self.rungs:
            return 0
        size = len(scored.genome.inputs)
        nearest = min(self.rungs.values(), key=lambda rung: abs(rung.size - size))
        return max(0, nearest.fair.loss - nearest.shared.loss)
