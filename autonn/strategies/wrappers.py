"""The textbook wrappers: each searches input sets for one architecture."""

import heapq
import math
from abc import abstractmethod
from collections.abc import Iterable
from itertools import combinations, islice

from autonn.errors import AutoNNError
from autonn.networks.stack import Architecture
from autonn.strategies.brief import Brief
from autonn.strategies.messages import Entry, Inputs
from autonn.strategies.strategy import Plan, Strategy, order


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

    def tried(self, input_sets: Iterable[Iterable[int]]) -> Plan[list[Entry]]:
        self.generation += 1
        return (
            yield from self.score(self.brief.candidate(each, self.shape) for each in input_sets)
        )

    def larger(self, inputs: Inputs) -> list[Inputs]:
        if len(inputs) >= self.brief.cap:
            return []
        return [tuple(sorted((*inputs, i))) for i in self.brief.free if i not in inputs]

    def smaller(self, inputs: Inputs) -> list[Inputs]:
        return [tuple(j for j in inputs if j != i) for i in inputs if i not in self.brief.keep]


class Greedy(Wrapper):
    """From no inputs, adds the single best one for as long as that lowers the loss."""

    def subsets(self) -> Plan[None]:
        (held,) = yield from self.tried([self.brief.keep])
        while larger := self.larger(held.genome.inputs):
            best = min((yield from self.tried(larger)), key=order)
            if not best.loss < held.loss:
                return
            held = best


class Backward(Wrapper):
    """From all inputs, drops the least missed while that does no harm, or the cap demands it."""

    def subsets(self) -> Plan[None]:
        (held,) = yield from self.tried([range(self.brief.n_inputs)])
        while smaller := self.smaller(held.genome.inputs):
            best = min((yield from self.tried(smaller)), key=order)
            if best.loss > held.loss and len(held.genome.inputs) <= self.brief.cap:
                return
            held = best


class BestFirst(Wrapper):
    """Kohavi and John (1997): expands the best set not yet expanded, so it can backtrack."""

    STALE = 5

    def subsets(self) -> Plan[None]:
        seen, queue = {self.brief.keep}, [(math.inf, self.brief.keep)]
        best, stale = math.inf, 0
        yield from self.tried([self.brief.keep])
        while queue and stale < self.STALE:
            _, inputs = heapq.heappop(queue)
            near = [each for each in self.larger(inputs) + self.smaller(inputs) if each not in seen]
            seen.update(near)
            stale += 1
            for entry in (yield from self.tried(near)):
                heapq.heappush(queue, (entry.loss, entry.genome.inputs))
                if entry.loss < best:
                    best, stale = entry.loss, 0


class Exhaustive(Wrapper):
    """Every allowed set, the small ones first."""

    BATCH = 256

    @staticmethod
    def sizes(brief: Brief) -> range:
        """How many of the free inputs a set may have."""
        return range(not brief.keep, brief.cap - len(brief.keep) + 1)

    @classmethod
    def check(cls, brief: Brief) -> None:
        count = sum(math.comb(len(brief.free), size) for size in cls.sizes(brief)[:60])
        if count > brief.effort.subsets:
            cost = f"{count:,}" if count < 1e15 else "over 10^15"
            raise AutoNNError(
                f"An exhaustive search of {brief.n_inputs} inputs would train networks for {cost} "
                f"input sets; this effort allows {brief.effort.subsets:,}. Set max_inputs, drop "
                "columns, raise the effort, or use the genetic strategy."
            )

    def subsets(self) -> Plan[None]:
        brief = self.brief
        every = (
            brief.keep + more
            for size in self.sizes(brief)
            for more in combinations(brief.free, size)
        )
        while batch := list(islice(every, self.BATCH)):
            yield from self.tried(batch)
