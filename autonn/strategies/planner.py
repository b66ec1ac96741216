"""A generator of rounds, seen from outside as ask and tell."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from autonn.strategies.evaluations import Evaluations
from autonn.strategies.messages import Candidate, Plan, Scored
from autonn.strategies.spec import SearchSpec


class Planner(ABC):
    """Proposes candidates and learns from their results. It never trains, prints or writes.

    It draws only on `rng`, so telling it the same results rebuilds the same state.
    """

    def __init__(self, spec: SearchSpec) -> None:
        self.spec = spec
        self.rng = np.random.default_rng(spec.seed)
        self.evaluations = Evaluations(spec)
        self.stage, self.generation = "search", 0
        self.rounds = self.plan()
        self.asked: list[Any] | None = None
        self.told: list[Any] | None = None

    @abstractmethod
    def plan(self) -> Plan[None]:
        """The whole work, as calls of `score`."""

    def ask(self) -> list[Any]:
        """The next batch. An empty one ends the work."""
        assert not self.asked, "tell the results of the last batch first"
        try:
            self.asked = self.rounds.send(self.told)  # type: ignore[arg-type]
        except StopIteration:
            self.asked = []
        return self.asked

    def tell(self, answers: Sequence[Any]) -> None:
        """Take one answer for each question of the last `ask`, in the same order."""
        assert self.asked and len(answers) == len(self.asked), "one result for each candidate"
        self.asked, self.told = None, list(answers)

    def score(self, candidates: Iterable[Candidate]) -> Plan[list[Scored]]:
        return self.evaluations.score(candidates)

    def best(self) -> Scored | None:
        return self.evaluations.best()
