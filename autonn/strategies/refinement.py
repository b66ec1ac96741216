"""What follows every strategy: confirm its finalists; settle, merge, trim and tune the winner."""

import math
from dataclasses import replace

from autonn.networks.stack import LINEAR
from autonn.strategies.choice import beats, choose, most_accurate
from autonn.strategies.merging import Merger, substituted
from autonn.strategies.messages import (
    CONSTANT,
    Candidate,
    Extras,
    Fit,
    Plan,
    Result,
    Scored,
    order,
)
from autonn.strategies.planner import Planner
from autonn.strategies.selection import Option, Selection
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import SearchResult
from autonn.strategies.trimming import trimmed
from autonn.strategies.tuning import Tuner

FRONT_POINTS, SMALLEST = 12, 9
"""Each point of the front costs a training, so past its smallest few it is thinned."""
GUESSED_INPUTS, GUESSED_STOP = 20, 0.4
"""For a search that scored nothing: how many of the likeliest inputs, and a cautious stop."""
OVERSELECTED = 0.15
"""The share of a loss that may be selection bias."""
BEHIND = 0.05
"""The share of the loss by which a shared input set has to trail the folds' own to be doubted."""


class Refinement(Planner):
    """`pick` is the best model so far, at every moment."""

    def __init__(self, spec: SearchSpec, search: SearchResult) -> None:
        super().__init__(spec)
        self.search, self.generation = search, search.generation
        self.constant: Scored | None = None
        self.merger = Merger(spec, self.evaluations)
        self.unbiased: Scored | None = None
        """The pick with each fold on its own inputs, if it was scored so."""
        self.choose = most_accurate if search.distils else choose
        self.finalists = [each for each in search.finalists if math.isfinite(each.loss)]
        self.pick = self.choose(self.finalists, spec) if self.finalists else self.guess()

    def result(self) -> Selection:
        pick = self.cautious()
        reference = Option(pick)
        return Selection(
            options=[*map(Option, self.smaller()), reference],
            pick=reference,
            reference=reference,
            teacher=reference,
            network=pick if pick.genome.inputs else self.guess(),
            ranking=self.search.ranking,
            fold_rankings=self.fold_rankings(),
            stopped_by=self.search.stopped_by,
        )

    def cautious(self) -> Scored:
        """The pick's inputs were chosen on the rows that validate it, so those call for too long a
        training and too sure logits. Folds with their own inputs have shown the limits of both."""
        pick, fit = self.pick, self.pick.result.fit
        if self.unbiased is None:
            return pick
        limit = self.unbiased.result.fit
        fit = replace(fit, logit_scale=min(fit.logit_scale, limit.logit_scale))
        if pick.genome.training == self.unbiased.genome.training and pick.loss < self.unbiased.loss:
            fit = replace(fit, stop_at=min(fit.stop_at, limit.stop_at))
        return replace(pick, result=replace(pick.result, fit=fit))

    def fold_rankings(self) -> list[list[int]]:
        """A fold that took a copy counts for its substitute."""
        substitutes = self.merger.substitutes
        return [
            list(dict.fromkeys(substitutes.get(i, i) for i in ranking))
            for ranking in self.search.fold_rankings
        ]

    def smaller(self) -> list[Scored]:
        """The best that the search found at some costs below the pick's."""
        spec, has_inputs = self.spec, bool(self.pick.genome.inputs)
        front = [self.constant] if self.constant and has_inputs and not spec.keep else []
        merged = [
            replace(each, candidate=substituted(each.candidate, self.merger.substitutes))
            for each in self.search.front
        ]
        for scored in sorted(merged, key=lambda each: (spec.size(each), each.loss)):
            better = not front or scored.loss < front[-1].loss
            if scored.genome.inputs and spec.size(scored) < spec.size(self.pick) and better:
                front.append(scored)
        stride = max(1, math.ceil((len(front) - SMALLEST) / (FRONT_POINTS - SMALLEST)))
        return [*front[:SMALLEST], *front[SMALLEST::stride]]

    def best(self) -> Scored | None:
        return self.pick if math.isfinite(self.pick.loss) else None

    def guess(self) -> Scored:
        """For a search that was stopped before it had scored anything."""
        spec = self.spec
        inputs = spec.first(self.search.ranking, min(spec.cap, max(GUESSED_INPUTS, len(spec.keep))))
        unscored = Result(math.inf, fit=Fit(stop_at=GUESSED_STOP))
        return Scored(spec.candidate(inputs, spec.space.start()), unscored)

    def plan(self) -> Plan[None]:
        yield from self.confirm()
        if not self.pick.genome.inputs or not math.isfinite(self.pick.loss):
            return
        yield from self.settle()
        self.pick = yield from self.merger.merged(self.pick)
        if not self.overselected():
            yield from self.trim()
            yield from self.tune()

    def confirm(self) -> Plan[None]:
        """Score the finalists with other seeds, and on other folds unless they have their own."""
        self.stage = "confirm"
        finalists = (self.finalists or [self.pick]) + self.linear_finalists()
        own_folds = any(each.candidate.fold_inputs for each in finalists)

        def anew(candidate: Candidate) -> Candidate:
            return replace(
                candidate,
                fidelity=max(1, self.spec.effort.fidelity),
                folds=self.spec.folds if own_folds else "fresh",
                seed=1,
                start=None,
                extras=Extras.BLOCK_LOSSES,
            )

        candidates = [Candidate(CONSTANT), *(each.candidate for each in finalists)]
        constant, *confirmed = yield from self.score(map(anew, candidates))
        beaten = any(beats(each, constant, self.search.required_lead) for each in confirmed)
        self.constant = self.pick = constant
        if beaten or self.spec.keep:
            self.pick = self.choose(confirmed, self.spec)

    def linear_finalists(self) -> list[Scored]:
        """For a strategy that brought none: on the inputs of its best, and on all."""
        spec, pick = self.spec, self.pick
        if not spec.space.has_linear or any(
            f.genome.architecture.is_linear for f in self.finalists
        ):
            return []
        found = [pick.candidate.but(architecture=LINEAR)] if pick.genome.inputs else []
        found += [spec.candidate(range(spec.n_inputs), LINEAR)] if spec.cap == spec.n_inputs else []
        return [replace(pick, candidate=candidate) for candidate in found]

    def settle(self) -> Plan[None]:
        """From here on only what may be delivered is scored: one input set, for all folds.

        The set that the folds' rankings share may be far worse than each fold's own, as when it
        takes neighbours that all say the same. Then each of theirs is tried too.
        """
        fair, extras = self.pick, Extras.BLOCK_LOSSES
        if self.search.trim_to and not fair.genome.architecture.is_solved:
            extras |= Extras.INPUT_EFFECTS
        elif fair.candidate.fold_inputs is None:
            return
        # With its seed, the two losses differ by the inputs alone. Else a new seed gets the extras.
        seed = fair.candidate.seed + (fair.candidate.fold_inputs is None)
        shared = replace(fair.candidate, fold_inputs=None, seed=seed, extras=extras)
        (best,) = yield from self.score([shared])
        behind = best.loss - fair.loss
        if behind > max(best.result.error(fair.result), BEHIND * abs(fair.loss)):
            sets = dict.fromkeys(fair.candidate.fold_inputs or ())
            others = yield from self.score(shared.but(inputs=inputs) for inputs in sets)
            best = min([best, *others], key=order)
        if math.isfinite(best.loss):
            self.pick, self.unbiased = best, fair if fair.candidate.fold_inputs else None

    def overselected(self) -> bool:
        """Whether the pick's inputs fit the validation rows so well by chance that those rows can
        tell no more of it. Among thousands of columns, a few will part any few dozen rows."""
        fair = (self.unbiased or self.pick).loss
        return fair - self.pick.loss > OVERSELECTED * abs(fair)

    def trim(self) -> Plan[None]:
        """Students shed noise too, but where none is good enough the network has to be clean."""
        if effects := self.pick.result.input_effects:
            self.stage = "trim"
            left = trimmed(self.pick.genome.inputs, effects, self.spec, self.search.trim_to or 0)
            (scored,) = yield from self.score([self.pick.candidate.but(inputs=left)])
            self.pick = scored if math.isfinite(scored.loss) else self.pick

    def tune(self) -> Plan[None]:
        self.stage, tuner = "tune", Tuner(self.spec, self.pick, self.rng)
        base = replace(self.pick.candidate, extras=Extras.NONE)
        while trainings := tuner.ask():
            trials = yield from self.score(base.but(training=each) for each in trainings)
            tuner.tell([each.loss for each in trials])
            before, self.pick = self.pick.loss, min([self.pick, *trials], key=order)
            if before - self.pick.loss < self.spec.effort.least_tuned * abs(before):
                return
