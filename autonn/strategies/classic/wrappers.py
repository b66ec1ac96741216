"""The textbook wrappers: each searches input sets for one architecture."""

import heapq
import math
from abc import abstractmethod
from collections.abc import Iterable
from itertools import combinations, islice

from autonn.errors import AutoNNError
from autonn.networks.stack import Architecture
from autonn.strategies.messages import Inputs, Plan, Scored, order
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import Strategy


class Wrapper(Strategy):
    """Picks an architecture on all inputs, searches the subsets, and picks again on the best."""

    shape: Architecture

    @abstractmethod
    def subsets(self) -> Plan[None]:
        """The search itself, as calls of `tried`."""

    def plan(self) -> Plan[None]:
        self.shape = yield from self.best_architecture((yield from self.all_allowed()))
        yield from self.subsets()
        if best := self.best():
            yield from self.best_architecture(best.genome.inputs)

    def tried(self, input_sets: Iterable[Iterable[int]]) -> Plan[list[Scored]]:
        self.generation += 1
        return (yield from self.score(self.spec.candidate(each, self.shape) for each in input_sets))

    def larger(self, inputs: Inputs) -> list[Inputs]:
        if len(inputs) >= self.spec.cap:
            return []
        return [tuple(sorted((*inputs, i))) for i in self.spec.free if i not in inputs]

    def smaller(self, inputs: Inputs) -> list[Inputs]:
        return [tuple(j for j in inputs if j != i) for i in inputs if i not in self.spec.keep]


class Greedy(Wrapper):
    """From no inputs, adds the single best one for as long as that lowers the loss."""

    def subsets(self) -> Plan[None]:
        (held,) = yield from self.tried([self.spec.keep])
        while larger := self.larger(held.genome.inputs):
            best = min((yield from self.tried(larger)), key=order)
            if not best.loss < held.loss:
                return
            held = best


class Backward(Wrapper):
    """From all inputs, drops the least missed while that does no harm, or the cap demands it."""

    def subsets(self) -> Plan[None]:
        (held,) = yield from self.tried([range(self.spec.n_inputs)])
        while smaller := self.smaller(held.genome.inputs):
            best = min((yield from self.tried(smaller)), key=order)
            if best.loss > held.loss and len(held.genome.inputs) <= self.spec.cap:
                return
            held = best


class BestFirst(Wrapper):
    """Kohavi and John (1997): expands the best set not yet expanded, so it can backtrack."""

    STALE = 5
    """Expansions without a new best before it stops, as in the source."""

    def subsets(self) -> Plan[None]:
        seen, queue = {self.spec.keep}, [(math.inf, self.spec.keep)]
        best, stale = math.inf, 0
        yield from self.tried([self.spec.keep])
        while queue and stale < self.STALE:
            _, inputs = heapq.heappop(queue)
            near = [each for each in self.larger(inputs) + self.smaller(inputs) if each not in seen]
            seen.update(near)
            stale += 1
            for each in (yield from self.tried(near)):
                heapq.heappush(queue, (each.loss, each.genome.inputs))
                if each.loss < best:
                    best, stale = each.loss, 0


class Exhaustive(Wrapper):
    """Every allowed set, the small ones first."""

    BATCH = 256
    """Sets in a round: enough to fill the workers, and little to lose to a time limit."""

    @staticmethod
    def sizes(spec: SearchSpec) -> range:
        """How many of the free inputs a set may have."""
        return range(not spec.keep, spec.cap - len(spec.keep) + 1)

    @classmethod
    def check(cls, spec: SearchSpec) -> None:
        count = sum(math.comb(len(spec.free), size) for size in cls.sizes(spec)[:60])
        if count > spec.effort.subsets:
            cost = f"{count:,}" if count < 1e15 else "over 10^15"
            raise AutoNNError(
                f"An exhaustive search of {spec.n_inputs} inputs would train networks for {cost} "
                f"input sets; this effort allows {spec.effort.subsets:,}. Set max_inputs, drop "
                "columns, raise the effort, or use the genetic strategy."
            )

    def subsets(self) -> Plan[None]:
        spec = self.spec
        every = (
            spec.keep + more for size in self.sizes(spec) for more in combinations(spec.free, size)
        )
        while batch := list(islice(every, self.BATCH)):
            yield from self.tried(batch)
