"""All that one search has scored, and the best of it at each cost."""

import math
from collections.abc import Iterable
from dataclasses import replace

from autonn.strategies.messages import (
    Candidate,
    Inputs,
    Plan,
    RankInputs,
    Relevance,
    Result,
    Scored,
    order,
)
from autonn.strategies.spec import SearchSpec


class Evaluations:
    def __init__(self, spec: SearchSpec) -> None:
        self.spec = spec
        self.known: dict[Candidate, Result] = {}
        self.best_at: dict[tuple[float, int], Scored] = {}
        self.input_sets: set[Inputs] = set()

    def score(self, candidates: Iterable[Candidate]) -> Plan[list[Scored]]:
        """Results for `candidates`. None is trained twice."""
        candidates = list(candidates)
        new = [each for each in dict.fromkeys(candidates) if each not in self.known]
        fresh = dict(zip(new, (yield new), strict=True)) if new else {}
        self.known |= {each: replace(result, checkpoint=None) for each, result in fresh.items()}
        self.input_sets.update(each.genome.inputs for each in new)
        scored = [Scored(each, fresh.get(each) or self.known[each]) for each in candidates]
        for each in filter(self.comparable, scored):
            size = self.spec.size(each)
            if size not in self.best_at or order(each) < order(self.best_at[size]):
                self.best_at[size] = each
        return scored

    def forward_regression(self, curved: bool = True) -> Plan[Relevance]:
        (relevance,) = yield [RankInputs(self.spec.effort.fidelity, self.spec.folds, curved)]
        self.input_sets.add(tuple(range(self.spec.n_inputs)))
        return relevance

    def comparable(self, scored: Scored) -> bool:
        """Whether it may stand on the front: allowed, and scored like all others there."""
        candidate, spec = scored.candidate, self.spec
        alike = (candidate.fidelity, candidate.folds) == (spec.effort.fidelity, spec.folds)
        usable = math.isfinite(scored.loss) and spec.allows(scored.genome.inputs)
        return alike and usable and candidate.fold_inputs is None

    def front(self) -> list[Scored]:
        """Those that nothing cheaper beats, cheapest first."""
        front: list[Scored] = []
        for _, scored in sorted(self.best_at.items()):
            if not front or scored.loss < front[-1].loss:
                front.append(scored)
        return front

    def best(self) -> Scored | None:
        return min(self.best_at.values(), key=order, default=None)

    def chance_lead(self) -> float:
        """The standard errors by which the best of all the input sets tried may lead by chance."""
        return math.sqrt(2 * math.log(1 + len(self.input_sets)))
