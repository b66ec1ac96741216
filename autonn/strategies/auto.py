"""Kotsiantis' choice of search: each tries two thirds of the rows, and is scored on the rest."""

from collections.abc import Sequence
from dataclasses import replace

from autonn.rounds import together
from autonn.strategies.choice import smallest_near_best
from autonn.strategies.classic.switches import Switches
from autonn.strategies.classic.wrappers import Backward, BestFirst, Greedy, Wrapper
from autonn.strategies.messages import Inputs, Plan, Scored
from autonn.strategies.reference.strategy import Reference
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import SearchResult, Strategy

PARTS = 3
"""The folds of the source's nested validation."""


class Everything(Wrapper):
    """No selection at all."""

    def subsets(self) -> Plan[None]:
        yield from self.tried([self.spec.first(self.ranking)])


CHOICES: dict[type[Strategy], int | None] = {
    Reference: None,
    Switches: None,
    Greedy: 100,
    BestFirst: 60,
    Backward: 30,
    Everything: None,
}
"""With the most inputs at which each is still affordable."""


def in_turn(wrappers: Sequence[Strategy]) -> Plan[None]:
    """On the same rows they ask for much the same, which is then trained only once."""
    for each in wrappers:
        each.evaluations.known = wrappers[0].evaluations.known
        yield from each.rounds


class Auto(Strategy):
    nests = True

    def __init__(self, spec: SearchSpec) -> None:
        super().__init__(spec)
        self.winner: Strategy | None = None
        self.first_trial: Strategy | None = None

    def plan(self) -> Plan[None]:
        self.stage = "choose"
        kind = yield from self.choose()
        self.stage = kind.__name__.lower()
        self.winner = winner = kind(self.spec)
        while batch := winner.ask():
            self.generation = winner.generation
            winner.tell((yield batch))

    def choose(self) -> Plan[type[Strategy]]:
        spec = self.spec
        kinds = [kind for kind, most in CHOICES.items() if spec.n_inputs <= (most or spec.n_inputs)]
        kinds.remove(Switches if spec.space.scout else Reference)
        trials = [[kind(replace(spec, folds=f"part{i}")) for i in range(PARTS)] for kind in kinds]
        self.first_trial = trials[0][0]
        wrappers = [in_turn(part) for part in zip(*trials[1:], strict=True)]
        yield from together([*(trial.rounds for trial in trials[0]), *wrappers])
        candidates = []
        for by_part in trials:
            picks = tuple(self.inputs_of(trial.result()) for trial in by_part)
            candidate = spec.candidate(picks[0], spec.space.start())
            candidates.append(replace(candidate, folds="parts", fold_inputs=picks))
        losses = [scored.loss for scored in (yield from self.score(candidates))]
        return kinds[losses.index(min(losses))]

    def inputs_of(self, trial: SearchResult) -> Inputs:
        allowed = (each for each in trial.finalists if self.spec.allows(each.genome.inputs))
        if finalists := [scored for scored in allowed if scored.genome.inputs]:
            return smallest_near_best(finalists, self.spec).genome.inputs
        return self.spec.first(trial.ranking)

    def best(self) -> Scored | None:
        return self.winner.best() if self.winner else None

    def leaders(self) -> list[Scored]:
        return self.winner.leaders() if self.winner else []

    def result(self) -> SearchResult:
        """If it is stopped early, the finalists are those of a trial on two thirds of the rows."""
        result = super().result()
        if self.winner:
            result = self.winner.result()
        if result.finalists or not self.first_trial:
            return result
        trial = self.first_trial.result()
        finalists = [
            replace(scored, candidate=replace(scored.candidate, fold_inputs=None))
            for scored in trial.finalists
        ]
        return replace(result, finalists=finalists, distils=trial.distils)
