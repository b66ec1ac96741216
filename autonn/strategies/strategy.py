"""The base of all strategies: a generator of rounds, seen from outside as ask and tell."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from autonn.networks.stack import Architecture
from autonn.strategies.brief import Brief
from autonn.strategies.messages import STEPWISE, Candidate, Entry, Inputs, Result

T = TypeVar("T")
Plan = Generator[list[Candidate], list[Result], T]


class Strategy(ABC):
    """Proposes candidates and learns from their results. The runner does the rest.

    A strategy draws only on `rng`, so telling it the same results rebuilds the same state.
    """

    nests = False
    """Whether its candidates use the splits "parts" and "part0", "part1" and "part2"."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.rng = np.random.default_rng(brief.seed)
        self.stage, self.generation, self.stopped_by = "search", 0, "finished"
        self.ranking = list(range(brief.n_inputs))
        """The inputs, likeliest first, as far as the strategy knows."""
        self.best_at: dict[tuple[float, int], Entry] = {}
        self.known: dict[Candidate, Result] = {}
        self.rounds = self.plan()
        self.asked: list[Candidate] | None = None
        self.told: list[Result] | None = None

    @classmethod  # noqa: B027
    def check(cls, brief: Brief) -> None:
        """Refuse, before any training, a problem that this strategy cannot take on."""

    @abstractmethod
    def plan(self) -> Plan[None]:
        """The whole search, as calls of `score`."""

    def ask(self) -> list[Candidate]:
        """The next batch. An empty one ends the search."""
        assert not self.asked, "tell the results of the last batch first"
        try:
            self.asked = self.rounds.send(self.told)  # type: ignore[arg-type]
        except StopIteration:
            self.asked = []
        return self.asked

    def tell(self, results: Sequence[Result]) -> None:
        """Take one result for each candidate of the last `ask`, in the same order."""
        assert self.asked and len(results) == len(self.asked), "one result for each candidate"
        self.asked, self.told = None, list(results)

    def score(self, candidates: Iterable[Candidate]) -> Plan[list[Entry]]:
        """Results for `candidates`. None is trained twice, and each is tried for the front."""
        candidates = list(candidates)
        new = [each for each in dict.fromkeys(candidates) if each not in self.known]
        fresh = dict(zip(new, (yield new), strict=True)) if new else {}
        self.known |= {each: replace(result, checkpoint=None) for each, result in fresh.items()}
        entries = [Entry(each, fresh.get(each) or self.known[each]) for each in candidates]
        for entry in filter(self.comparable, entries):
            size = self.size(entry)
            if size not in self.best_at or order(entry) < order(self.best_at[size]):
                self.best_at[size] = entry
        return entries

    def comparable(self, entry: Entry) -> bool:
        """Whether an entry may stand on the front: allowed, and scored like all others there."""
        candidate, brief = entry.candidate, self.brief
        alike = (candidate.fidelity, candidate.folds) == (brief.effort.fidelity, brief.folds)
        usable = math.isfinite(entry.loss) and brief.allows(entry.genome.inputs)
        usable &= not candidate.essential or brief.space.holds(entry.genome.architecture)
        return alike and usable and candidate.fold_inputs is None

    def size(self, entry: Entry) -> tuple[float, int]:
        return self.brief.cost(entry.genome.inputs), len(entry.genome.inputs)

    def front(self) -> list[Entry]:
        """The entries that nothing cheaper beats, cheapest first."""
        front: list[Entry] = []
        for _, entry in sorted(self.best_at.items()):
            if not front or entry.loss < front[-1].loss:
                front.append(entry)
        return front

    def best(self) -> Entry | None:
        return min(self.best_at.values(), key=order, default=None)

    def fold_choices(self, n_inputs: int) -> Sequence[Inputs]:
        """The inputs that each fold would have chosen by itself, if the strategy knows."""
        return ()

    def fewest(self) -> int:
        """How far its pick may be trimmed of weak inputs, or 0 if it has to stay as it is."""
        return 0

    def finalists(self) -> list[Entry]:
        """What is worth confirming, as things stand. It may be asked at any moment."""
        return self.front()[-4:]

    def luck(self) -> float:
        """The standard errors by which the best of all the input sets tried may lead by chance."""
        return math.sqrt(2 * math.log(1 + len({each.genome.inputs for each in self.known})))

    def optimism(self, entry: Entry) -> float:
        """How much too low the loss of an entry of the front is known to be."""
        return 0

    def bar(self) -> float:
        """The standard errors by which a finalist has to beat the constant model."""
        return max(2, self.luck())

    def stepwise(self) -> Plan[np.ndarray]:
        """Rank all inputs by forward regression. Returns each fold's order, (n_folds, n_inputs)."""
        everything = self.brief.candidate(range(self.brief.n_inputs), STEPWISE)
        (entry,) = yield from self.score([everything])
        assert entry.result.relevance is not None
        self.ranking = np.argsort(-entry.result.relevance.mean(axis=0), kind="stable").tolist()
        return np.argsort(-entry.result.relevance, axis=1, kind="stable")

    def all_allowed(self) -> Plan[Inputs]:
        """Every input, or under a cap the likeliest."""
        if self.brief.cap < self.brief.n_inputs:
            yield from self.stepwise()
        return self.brief.first(self.ranking)

    def best_architecture(self, inputs: Inputs) -> Plan[Architecture]:
        """Which of the space's representatives does best on `inputs`."""
        shapes = self.brief.space.representatives(self.brief.effort.population // 2)
        entries = yield from self.score(self.brief.candidate(inputs, shape) for shape in shapes)
        return shapes[min(range(len(shapes)), key=lambda i: order(entries[i]))]


def order(entry: Entry) -> tuple[float, int]:
    """Lower losses first; fewer parameters break ties."""
    return entry.loss, entry.result.parameters
