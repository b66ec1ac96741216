"""Scout and ladder: rank the inputs in each fold, then score ever fewer of the top ones."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from autonn.networks.stack import Architecture, Array, Training
from autonn.strategies.choice import near_best, smallest_near_best
from autonn.strategies.messages import Candidate, Entry
from autonn.strategies.rounds import together
from autonn.strategies.strategy import Plan, Strategy, order

SCOUTED, HIGHEST, PROBED = 600, 40, 16
"""The most inputs that the scout sees, that the ladder starts from, and that a probe gets."""
PENALTIES = (0.7, 1.8)
SLIGHT = 0.06
"""The share of all relevance that one step down the ladder may give up."""
WANTS = ("blocks", "relevance")


@dataclass(frozen=True)
class Rung:
    """One number of inputs, scored twice.

    In `fair` each fold uses its own ranking, so the loss is free of selection bias. `shared` is
    the one set that the rung stands for; it was chosen on all rows, so its loss is too good.
    A quick search scores its large rungs once, and then both are the same entry.
    """

    fair: Entry
    shared: Entry

    @property
    def size(self) -> int:
        return len(self.shared.genome.inputs)

    @property
    def optimism(self) -> float:
        return max(0, self.fair.loss - self.shared.loss)


class Ranking:
    """Orders of the inputs: one for each fold, and last the one that all folds share."""

    def __init__(self, relevance: Array, learns: bool) -> None:
        """relevance : (n_folds, n_inputs); learns : whether each rung ranks its inputs anew"""
        self.learns = learns
        shares = normalised(relevance)
        self.orders = np.argsort(-np.vstack([shares, shares.mean(axis=0)]), axis=1, kind="stable")
        self.profile = -np.sort(-shares, axis=1).mean(axis=0)

    def learn(self, rung: Rung, worth: Array) -> None:
        """Sort the rung's inputs by what its networks made of them, as a share of their price."""
        fair, shared = rung.fair.result.relevance, rung.shared.result.relevance
        if not self.learns or fair is None or shared is None:
            return
        shares = np.vstack([normalised(fair), normalised(shared).mean(axis=0)]) * worth
        for ranked, share in zip(self.orders, shares, strict=True):
            ranked[...] = ranked[np.argsort(-share[ranked], kind="stable")]
        self.profile = -np.sort(-normalised(fair), axis=1).mean(axis=0)

    def enough(self, size: int) -> int:
        """How many of the top `size` hold all but a slight share of the relevance."""
        held = np.cumsum(self.profile[:size])
        return int(np.searchsorted(held, (1 - SLIGHT) * held[-1])) + 1 if self.learns else size


def normalised(relevance: Array) -> Array:
    return relevance / (relevance.sum(axis=1, keepdims=True) + 1e-30)


class Ladder:
    def __init__(self, strategy: Strategy) -> None:
        self.strategy, self.brief = strategy, strategy.brief
        self.rungs: dict[int, Rung] = {}
        self.orders: dict[int, Array] = {}
        """The ranking as each rung left it."""
        self.probes: list[Entry] = []
        prices = np.array([self.brief.cost((i,)) for i in range(self.brief.n_inputs)], float)
        self.worth = 1 / np.sqrt(prices + 0.05 * prices.mean() + 1e-12)
        self.lowest = max(1, len(self.brief.keep))

    def climb(self) -> Plan[None]:
        self.strategy.stage = "scout"
        ranking, shape = yield from self.probe((yield from self.scout()))
        self.strategy.stage = "ladder"
        size = self.top(ranking)
        upper = ranking.orders.copy()
        yield from self.descend(ranking, shape, size)
        ranking.orders = upper
        most = min(self.brief.cap, SCOUTED // 4)
        while size < most and min(self.rungs.values(), key=lambda r: r.fair.loss).size == size:
            size = min(most, round(size * 1.6))
            yield from self.step(ranking, shape, size)
            self.orders[size] = upper
        for _ in range(2 if self.allowed() else 0):
            yield from self.close_in(ranking, shape)

    def scout(self) -> Plan[list[Ranking]]:
        """Two rankings: by penalised networks, and by forward regression, which narrows a table."""
        brief = self.brief
        orders = yield from self.strategy.stepwise()
        linear = Ranking(-np.argsort(orders, axis=1) + brief.n_inputs + 0.0, learns=False)
        linear.orders[-1] = self.strategy.ranking
        base = brief.candidate(range(brief.n_inputs), Architecture(hidden=(32, 16)), wants=WANTS)
        if brief.n_inputs > SCOUTED:
            base = self.per_fold(base, linear, SCOUTED // 4)
        base = replace(base, fidelity=max(1, base.fidelity), seed=-1)
        entries = yield from self.strategy.score(
            base.but(training=Training(input_penalty=penalty)) for penalty in PENALTIES
        )
        best = min(entries, key=order).result
        if best.relevance is None:
            return [linear]
        networks = Ranking(best.relevance, learns="mlp" in brief.space.families)
        self.strategy.ranking = networks.orders[-1].tolist()
        return [networks, linear]

    def probe(self, rankings: list[Ranking]) -> Plan[tuple[Ranking, Architecture]]:
        """Choose the ranking and the architecture to climb with: the cheapest that does well.

        Fine bins would triple the cost of every rung, so they are left to evolution.
        """
        space, size = self.brief.space, min(PROBED, self.top(rankings[0]))
        start, (networks, linear) = space.start(), (rankings[0], rankings[-1])
        pairs = [(networks, space.start(family)) for family in space.families]
        if "plain" in space.numbers:
            pairs.append((networks, space.shape(start, numbers="plain")))
            pairs.append((linear, space.shape(start, numbers="plain", depth=1)))
        if "whitened" in space.numbers:
            pairs.append((linear, space.shape(start, numbers="whitened", depth=1)))
        self.probes = yield from self.strategy.score(
            self.per_fold(self.brief.candidate([0], shape, wants=WANTS), ranking, size)
            for ranking, shape in pairs
        )
        cheapest = min(
            near_best(self.probes), key=lambda e: (e.genome.architecture.numbers == "bins", e.loss)
        )
        ranking, shape = pairs[self.probes.index(cheapest)]
        ranking.learns &= shape.family == "mlp"
        return ranking, shape

    def top(self, ranking: Ranking) -> int:
        enough = ranking.enough(self.brief.n_inputs) + 2 if ranking.learns else PROBED
        return max(self.lowest, min(enough, HIGHEST, self.brief.n_inputs))

    def descend(self, ranking: Ranking, shape: Architecture, size: int) -> Plan[None]:
        """Down to one input. Far below the best rung, only the front needs the shared sets."""
        hopeless, stride = False, self.brief.effort.stride
        while size >= self.lowest:
            rung = yield from self.step(ranking, shape, size, fair=not hopeless)
            ranking.learn(rung, self.worth)
            self.orders[size] = ranking.orders.copy()
            self.strategy.ranking = ranking.orders[-1].tolist()
            best = min(self.allowed() or [rung], key=lambda r: r.fair.loss).fair
            hopeless |= rung.fair.loss - best.loss > 3 * rung.fair.result.error(best.result)
            lower = round(size * (min(stride, 0.7) if hopeless else stride))
            lower = min(max(ranking.enough(size), size // 3), lower, size - 1)
            passed = [stop for stop in (self.brief.cap, self.lowest) if lower < stop < size]
            size = max(passed, default=lower)

    def close_in(self, ranking: Ranking, shape: Architecture) -> Plan[None]:
        """Add the rungs halfway to the pick's two neighbours, which long strides passed over."""
        pick = len(self.pick().genome.inputs)
        below = max((size for size in self.orders if size < pick), default=pick)
        above = min((size for size in self.orders if size > pick), default=pick)
        steps = []
        for low, high in ((below, pick), (pick, above)):
            if high - low > max(1, low / 5) and high <= self.brief.cap:
                between = copy(ranking)
                between.orders = self.orders[high]
                steps.append(self.step(between, shape, (low + high) // 2))
                self.orders[(low + high) // 2] = between.orders
        yield from together(steps)

    def step(
        self, ranking: Ranking, shape: Architecture, size: int, fair: bool = True
    ) -> Plan[Rung]:
        shared = self.brief.candidate(
            self.brief.first(ranking.orders[-1], size), shape, wants=WANTS
        )
        wanted = [self.per_fold(shared, ranking, size)] * fair
        wanted += [shared] * (not fair or size <= self.brief.effort.doubled)
        entries = yield from self.strategy.score(wanted)
        rung = Rung(entries[0], entries[-1])
        if fair:
            self.rungs[size] = rung
        return rung

    def pick(self) -> Entry:
        return smallest_near_best([rung.fair for rung in self.allowed()], self.brief)

    def per_fold(self, candidate: Candidate, ranking: Ranking, size: int) -> Candidate:
        *own, shared = (self.brief.first(ranked, size) for ranked in ranking.orders)
        fold_inputs = None if set(own) == {shared} else tuple(own)
        return replace(candidate.but(inputs=shared), fold_inputs=fold_inputs)

    def allowed(self) -> list[Rung]:
        """The rungs within the cap, smallest first."""
        rungs = (rung for size, rung in sorted(self.rungs.items()) if size <= self.brief.cap)
        return [rung for rung in rungs if np.isfinite(rung.fair.loss)]

    def nearest(self, size: int) -> Rung:
        return min(self.rungs.values(), key=lambda rung: abs(rung.size - size))
