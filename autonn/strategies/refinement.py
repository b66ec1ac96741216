"""What follows every strategy: confirm its finalists, then tune the winner with Optuna."""

import math
from dataclasses import replace
from typing import Any

from autonn.strategies.choice import smallest_near_best
from autonn.strategies.messages import CONSTANT, Candidate, Entry, Result
from autonn.strategies.strategy import Plan, Strategy, order
from autonn.strategies.tuning import Tuner

FRONT_POINTS, SMALLEST = 12, 7
"""Each point of the front costs a training, so past its smallest few it is thinned."""
CHANCE, IDLE = 1.5, 0.004
"""An input that is worth less than this share of the loss may go even below the ladder's floor."""


class Refinement(Strategy):
    """`pick` is the best model so far, at every moment."""

    def __init__(self, search: Strategy) -> None:
        super().__init__(search.brief)
        self.search, self.generation = search, search.generation
        self.constant: Entry | None = None
        self.entrants = [each for each in search.finalists() if math.isfinite(each.loss)]
        self.pick = smallest_near_best(self.entrants, self.brief) if self.entrants else self.guess()

    def front(self) -> list[Entry]:
        """The pick, and before it the best that the search found at some lower costs."""
        search, size = self.search, self.size(self.pick)
        front = [self.constant] if self.constant and size[1] and not self.brief.keep else []
        for entry in search.front():
            fair = replace(entry, handicap=search.optimism(entry))
            better = not front or fair.loss < front[-1].loss
            if entry.genome.inputs and self.size(entry) < size and better:
                front.append(fair)
        stride = max(1, math.ceil((len(front) - SMALLEST) / (FRONT_POINTS - SMALLEST)))
        return [*front[:SMALLEST], *front[SMALLEST::stride], self.pick]

    def best(self) -> Entry | None:
        return self.pick if math.isfinite(self.pick.loss) else None

    def guess(self) -> Entry:
        """For a search that was stopped before it had scored anything."""
        inputs = self.brief.first(
            self.search.ranking, min(self.brief.cap, max(20, len(self.brief.keep)))
        )
        return Entry(
            self.brief.candidate(inputs, self.brief.space.start()), Result(math.inf, halt=0.4)
        )

    def plan(self) -> Plan[None]:
        yield from self.confirm()
        if self.pick.genome.inputs and math.isfinite(self.pick.loss):
            if self.search.fewest():
                yield from self.trim()
            yield from self.tune()

    def confirm(self) -> Plan[None]:
        """Score the finalists with other seeds, and on other folds unless they have their own."""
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
        self.constant = constant
        bar = self.search.bar()
        beaten = self.brief.keep or any(
            constant.loss - entry.loss > bar * entry.result.error(constant.result)
            for entry in scored
        )
        self.pick = smallest_near_best(scored, self.brief) if beaten else constant

    def trim(self) -> Plan[None]:
        """Drop inputs that may be chance finds, and that the pick's own networks hardly miss.

        Two trainings differ by luck, so a set with a useless input often scores a little better
        than the set without. Switching the input off in one training has no such luck in it.
        """
        self.stage = "trim"
        pick, inputs = self.pick, self.pick.genome.inputs
        if len(inputs) <= max(1, len(self.brief.keep)):
            return
        whole = replace(pick.candidate, fold_inputs=None, seed=2, wants=("worth",))
        whole = replace(whole, fidelity=self.brief.effort.fidelity)
        (entry,) = yield from self.score([whole])
        left, fewest = list(inputs), self.search.fewest()
        weakest_first = sorted(zip(entry.result.worth or (), inputs, strict=False))
        for (worth, share, alone), i in weakest_first:
            if alone > 4 + math.log(self.brief.n_inputs):
                continue  # no chance find, so whether it is redundant was the ladder's to judge
            # The more inputs have proved useless, the likelier a weak one only seems to help.
            bar = 0.3 + CHANCE * math.log(self.brief.n_inputs / len(left))
            spare = share < IDLE or len(left) > fewest
            if worth < bar and spare and i not in self.brief.keep and len(left) > 1:
                left.remove(i)
        self.pick = replace(pick, candidate=pick.candidate.but(inputs=tuple(left)))

    def tune(self) -> Plan[None]:
        self.stage = "tune"
        tuner = Tuner(self.brief, self.pick, self.rng)
        base = replace(self.pick.candidate, wants=())
        while trainings := tuner.ask():
            entries = yield from self.score(base.but(training=each) for each in trainings)
            tuner.tell([entry.loss for entry in entries])
            self.pick = min([replace(self.pick, handicap=0), *entries], key=order)
