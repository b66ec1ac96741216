"""What follows every strategy: confirm its finalists, then tune the winner with Optuna."""

import math
from dataclasses import replace
from typing import Any

from autonn.strategies.choice import smallest_near_best
from autonn.strategies.messages import CONSTANT, Candidate, Entry, Result
from autonn.strategies.strategy import Plan, Strategy, order
from autonn.strategies.tuning import Tuner


class Refinement(Strategy):
    """`pick` is the best model so far, at every moment."""

    def __init__(self, search: Strategy) -> None:
        super().__init__(search.brief)
        self.search, self.generation = search, search.generation
        self.entrants = [each for each in search.finalists() if math.isfinite(each.loss)]
        self.pick = smallest_near_best(self.entrants, self.brief) if self.entrants else self.guess()

    def guess(self) -> Entry:
        """For a search that was stopped before it had scored anything."""
        inputs = self.brief.first(self.search.ranking, min(self.brief.cap, max(20, len(self.brief.keep))))
        return Entry(self.brief.candidate(inputs, self.brief.space.start()), Result(math.inf))

    def plan(self) -> Plan[None]:
        yield from self.confirm()
        if self.pick.genome.inputs and math.isfinite(self.pick.loss):
            yield from self.tune()

    def confirm(self) -> Plan[None]:
        """Score the finalists anew, with other seeds, and on other folds unless they have their own."""
        self.stage = "confirm"
        entrants = self.entrants or [self.pick]
        own_folds = any(entry.candidate.fold_inputs for entry in entrants)
        anew: dict[str, Any] = {
            "fidelity": max(1, self.brief.effort.fidelity),
            "folds": self.brief.folds if own_folds else "fresh",
            "seed": 1,
            "wants": ("blocks",),
        }
        constant, *scored = yield from self.score(
            [Candidate(CONSTANT, **anew)]
            + [replace(entry.candidate, start=None, **anew) for entry in entrants]
        )
        scored = [
            replace(new, handicap=old.handicap) for new, old in zip(scored, entrants, strict=True)
        ]
        bar = self.search.bar()
        beaten = self.brief.keep or any(
            constant.loss - entry.loss > bar * entry.result.error(constant.result)
            for entry in scored
        )
        self.pick = smallest_near_best(scored, self.brief) if beaten else constant

    def tune(self) -> Plan[None]:
        self.stage = "tune"
        tuner = Tuner(self.brief, self.pick, self.rng)
        base = replace(self.pick.candidate, wants=())
        while trainings := tuner.ask():
            entries = yield from self.score(base.but(training=each) for each in trainings)
            tuner.tell([entry.loss for entry in entries])
            self.pick = min([replace(self.pick, handicap=0), *entries], key=order)
