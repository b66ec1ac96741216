"""Kotsiantis' choice of search: each tries two thirds of the rows, and is scored on the rest."""

from dataclasses import replace

from autonn.strategies.brief import Brief
from autonn.strategies.choice import smallest_near_best
from autonn.strategies.genetic import Genetic
from autonn.strategies.messages import Entry
from autonn.strategies.rounds import together
from autonn.strategies.strategy import Plan, Strategy
from autonn.strategies.wrappers import Backward, BestFirst, Greedy, Wrapper

PARTS = 3


class Everything(Wrapper):
    """No selection at all."""

    def subsets(self) -> Plan[None]:
        yield from self.tried([self.brief.first(self.ranking)])


RIVALS: dict[type[Strategy], int | None] = {
    Genetic: None,
    Greedy: 100,
    BestFirst: 60,
    Backward: 30,
    Everything: None,
}
"""With the most inputs at which each is still affordable."""


class Auto(Strategy):
    nests = True

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self.winner: Strategy | None = None
        self.trials: list[Strategy] = []

    def plan(self) -> Plan[None]:
        brief, self.stage = self.brief, "choose"
        kinds = [
            kind for kind, most in RIVALS.items() if brief.n_inputs <= (most or brief.n_inputs)
        ]
        teams = [[kind(replace(brief, folds=f"part{i}")) for i in range(PARTS)] for kind in kinds]
        self.trials = teams[0]
        yield from together([trial.rounds for team in teams for trial in team])
        shape = brief.space.start()
        candidates = []
        for team in teams:
            picks = tuple(self.inputs_of(trial) for trial in team)
            candidates.append(
                replace(brief.candidate(picks[0], shape), folds="parts", fold_inputs=picks)
            )
        losses = [entry.loss for entry in (yield from self.score(candidates))]
        self.winner = winner = kinds[losses.index(min(losses))](brief)
        self.best_at, self.stage = winner.best_at, type(winner).__name__.lower()
        while batch := winner.ask():
            self.generation, self.ranking = winner.generation, winner.ranking
            winner.tell((yield batch))
        self.stopped_by = winner.stopped_by

    def inputs_of(self, trial: Strategy) -> tuple[int, ...]:
        entries = [entry for entry in trial.finalists() if entry.genome.inputs]
        return (
            smallest_near_best(entries, self.brief).genome.inputs
            if entries
            else self.brief.first(trial.ranking)
        )

    def finalists(self) -> list[Entry]:
        """If it is stopped while choosing, those of a genetic search on two thirds of the rows."""
        if self.winner and (found := self.winner.finalists()):
            return found
        found = self.trials[0].finalists() if self.trials else []
        return [
            replace(entry, candidate=replace(entry.candidate, fold_inputs=None)) for entry in found
        ]

    def bar(self) -> float:
        return self.winner.bar() if self.winner else super().bar()
