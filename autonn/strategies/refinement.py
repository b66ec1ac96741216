"""What follows every strategy: confirm its finalists; settle, merge, trim and tune the winner."""

import math
from dataclasses import dataclass, replace

from autonn.networks.stack import LINEAR
from autonn.results.findings import StoppedBy
from autonn.strategies.choice import MANY, beats, choose
from autonn.strategies.merging import Merger, substituted, with_substitutes
from autonn.strategies.messages import (
    CONSTANT,
    Candidate,
    Extras,
    Fit,
    InputEffect,
    Inputs,
    Plan,
    Result,
    Scored,
    order,
)
from autonn.strategies.planner import Planner
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import SearchResult
from autonn.strategies.tuning import Tuner

FRONT_POINTS, SMALLEST = 12, 7
"""Each point of the front costs a training, so past its smallest few it is thinned."""
GUESSED_INPUTS, GUESSED_STOP = 20, 0.4
"""For a search that scored nothing: how many of the likeliest inputs, and a cautious stop."""
CERTAIN_GAIN = 4
"""An input whose log likelihood alone gains this, plus the log of the input count, is no fluke."""
LEAST_EFFECT, CHANCE = 0.5, 1.5
"""The log likelihood that an input has to add: the first, which a useless weight gains on
average, and the second times the log of the ratio of offered to kept inputs. The more have proved
useless, the likelier a weak one only seems to help."""
IDLE = 0.004
"""An input that adds less than this share of the loss may go even below the search's floor."""
SOLVED_TRIM = 0.005
"""The share of its loss that trimming may cost a solved model, whose loss has no chance in it. Many
weak inputs can each look idle, and yet matter together."""
BEHIND = 0.05
"""The share of the loss by which a shared input set has to trail the folds' own to be doubted."""


@dataclass(frozen=True)
class Selection:
    """How a search ended.

    front        : the best at some lower costs, and last the pick
    with_inputs  : the pick, or where that is the constant model a network on the likeliest inputs
    ranking      : the inputs, likeliest first
    fold_choices : the inputs that each fold chose by itself, if the strategy knows
    """

    front: list[Scored]
    with_inputs: Scored
    ranking: list[int]
    fold_choices: tuple[Inputs, ...]
    stopped_by: StoppedBy

    @property
    def pick(self) -> Scored:
        return self.front[-1]

    @property
    def inputs(self) -> Inputs:
        return self.pick.genome.inputs


class Refinement(Planner):
    """`pick` is the best model so far, at every moment."""

    def __init__(self, spec: SearchSpec, search: SearchResult) -> None:
        super().__init__(spec)
        self.search, self.generation = search, search.generation
        self.constant: Scored | None = None
        self.merger = Merger(spec, self.evaluations)
        self.unbiased: Scored | None = None
        """The pick with each fold on its own inputs, if it was scored so."""
        self.finalists = [each for each in search.finalists if math.isfinite(each.loss)]
        self.pick = choose(self.finalists, spec) if self.finalists else self.guess()

    def result(self) -> Selection:
        pick = self.cautious()
        return Selection(
            front=[*self.smaller(), pick],
            with_inputs=pick if pick.genome.inputs else self.guess(),
            ranking=self.search.ranking,
            fold_choices=self.fold_choices(),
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
        if pick.genome.training == self.unbiased.genome.training and pick.selection_bias > 0:
            fit = replace(fit, stop_at=min(fit.stop_at, limit.stop_at))
        return replace(pick, result=replace(pick.result, fit=fit))

    def fold_choices(self) -> tuple[Inputs, ...]:
        """At the size nearest to the pick's. A fold that took a copy counts for its substitute."""
        choices, substitutes = self.search.fold_choices, self.merger.substitutes
        if not choices or not self.pick.genome.inputs:
            return ()
        size = len(self.pick.genome.inputs) + self.merger.n_dropped
        nearest = choices[min(choices, key=lambda each: abs(each - size))]
        return tuple(with_substitutes(inputs, substitutes) for inputs in nearest)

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
        if self.spec.overselected(self.pick):
            return
        if effects := self.pick.result.input_effects:
            yield from self.trim(effects)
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
        constant, *again = yield from self.score(map(anew, candidates))
        confirmed = [
            replace(new, selection_bias=old.selection_bias)
            for new, old in zip(again, finalists, strict=True)
        ]
        beaten = any(beats(each, constant, self.search.required_lead) for each in confirmed)
        self.constant = self.pick = constant
        if beaten or self.spec.keep:
            self.pick = choose(confirmed, self.spec)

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
        fair, genome = self.pick, self.pick.genome
        dense = genome.architecture.is_linear and len(genome.inputs) > MANY
        extras = Extras.BLOCK_LOSSES
        extras |= Extras.INPUT_EFFECTS if self.search.trim_to and not dense else Extras.NONE
        # With its seed, the two losses differ by the inputs alone. Else a new seed gets the extras.
        seed = fair.candidate.seed + (fair.candidate.fold_inputs is None)
        shared = replace(fair.candidate, fold_inputs=None, seed=seed, extras=extras)
        (best,) = yield from self.score([shared])
        behind = best.loss - fair.result.loss
        if behind > max(best.result.error(fair.result), BEHIND * abs(fair.loss)):
            sets = dict.fromkeys(fair.candidate.fold_inputs or ())
            others = yield from self.score(shared.but(inputs=inputs) for inputs in sets)
            best = min([best, *others], key=order)
        if math.isfinite(best.loss):
            bias = fair.selection_bias
            if fair.candidate.fold_inputs:
                self.unbiased, bias = fair, max(0, fair.loss - best.loss)
            self.pick = replace(best, selection_bias=bias)

    def trim(self, effects: list[InputEffect]) -> Plan[None]:
        """Drop inputs that may be chance finds, and that the pick's own networks hardly miss.

        Two trainings differ by chance, so a set with a useless input often scores a little better
        than the set without. Switching the input off in one training has no such chance in it.
        """
        self.stage = "trim"
        spec, pick, inputs = self.spec, self.pick, self.pick.genome.inputs
        left = list(inputs)
        for effect, i in sorted(zip(effects, inputs, strict=True)):
            if effect.gain_alone > CERTAIN_GAIN + math.log(spec.n_inputs):
                continue  # no chance find, so whether it is redundant was the search's to judge
            required = LEAST_EFFECT + CHANCE * math.log(spec.n_inputs / len(left))
            spare = effect.loss_share < IDLE or len(left) > (self.search.trim_to or 0)
            if effect.likelihood_lost < required and spare and i not in spec.keep and len(left) > 1:
                left.remove(i)
        (trimmed,) = yield from self.score([pick.candidate.but(inputs=tuple(left))])
        allowed = SOLVED_TRIM * abs(pick.loss) if pick.genome.architecture.is_solved else math.inf
        if math.isfinite(trimmed.loss) and trimmed.loss - pick.result.loss <= allowed:
            self.pick = replace(trimmed, selection_bias=pick.selection_bias)

    def tune(self) -> Plan[None]:
        self.stage, best = "tune", replace(self.pick, selection_bias=0)
        tuner = Tuner(self.spec, best, self.rng)
        base = replace(best.candidate, extras=Extras.NONE)
        while trainings := tuner.ask():
            trials = yield from self.score(base.but(training=each) for each in trainings)
            tuner.tell([each.loss for each in trials])
            best = min([best, *trials], key=order)
            self.pick = replace(best, selection_bias=self.pick.selection_bias)
