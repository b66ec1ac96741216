"""What follows every strategy: confirm its finalists, trim the winner, and tune it with Optuna."""

import math
from dataclasses import dataclass, replace

from autonn.results.findings import StoppedBy
from autonn.strategies.choice import smallest_near_best
from autonn.strategies.messages import (
    CONSTANT,
    Candidate,
    Extras,
    Fit,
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
LEAST_EFFECT, CHANCE = 0.3, 1.5
"""The log likelihood that an input has to add: this much, and this times the log of the ratio of
offered to kept inputs. The more have proved useless, the likelier a weak one only seems to help."""
IDLE = 0.004
"""An input that adds less than this share of the loss may go even below the search's floor."""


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
        self.finalists = [each for each in search.finalists if math.isfinite(each.loss)]
        self.pick = smallest_near_best(self.finalists, spec) if self.finalists else self.guess()

    def result(self) -> Selection:
        n_inputs, choices = len(self.pick.genome.inputs), self.search.fold_choices
        nearest = min(choices, key=lambda size: abs(size - n_inputs), default=0)
        return Selection(
            front=self.front(),
            with_inputs=self.pick if n_inputs else self.guess(),
            ranking=self.search.ranking,
            fold_choices=choices[nearest] if choices and n_inputs else (),
            stopped_by=self.search.stopped_by,
        )

    def front(self) -> list[Scored]:
        spec, has_inputs = self.spec, bool(self.pick.genome.inputs)
        front = [self.constant] if self.constant and has_inputs and not spec.keep else []
        for scored in self.search.front:
            better = not front or scored.loss < front[-1].loss
            if scored.genome.inputs and spec.size(scored) < spec.size(self.pick) and better:
                front.append(scored)
        stride = max(1, math.ceil((len(front) - SMALLEST) / (FRONT_POINTS - SMALLEST)))
        return [*front[:SMALLEST], *front[SMALLEST::stride], self.pick]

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
        if self.pick.genome.inputs and math.isfinite(self.pick.loss):
            if self.search.trim_to:
                yield from self.trim(self.search.trim_to)
            yield from self.tune()

    def confirm(self) -> Plan[None]:
        """Score the finalists with other seeds, and on other folds unless they have their own."""
        self.stage = "confirm"
        finalists = self.finalists or [self.pick]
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
        beaten = any(
            constant.loss - each.loss
            > self.search.required_lead * each.result.error(constant.result)
            for each in confirmed
        )
        self.constant = self.pick = constant
        if beaten or self.spec.keep:
            self.pick = smallest_near_best(confirmed, self.spec)

    def trim(self, floor: int) -> Plan[None]:
        """Drop inputs that may be chance finds, and that the pick's own networks hardly miss.

        Two trainings differ by chance, so a set with a useless input often scores a little better
        than the set without. Switching the input off in one training has no such chance in it.
        """
        self.stage = "trim"
        spec, pick, inputs = self.spec, self.pick, self.pick.genome.inputs
        if len(inputs) <= max(1, len(spec.keep)):
            return
        whole = replace(pick.candidate, fold_inputs=None, seed=2, extras=Extras.INPUT_EFFECTS)
        (scored,) = yield from self.score([replace(whole, fidelity=spec.effort.fidelity)])
        left = list(inputs)
        for effect, i in sorted(zip(scored.result.input_effects or (), inputs, strict=False)):
            if effect.gain_alone > CERTAIN_GAIN + math.log(spec.n_inputs):
                continue  # no chance find, so whether it is redundant was the search's to judge
            required = LEAST_EFFECT + CHANCE * math.log(spec.n_inputs / len(left))
            spare = effect.loss_share < IDLE or len(left) > floor
            if effect.likelihood_lost < required and spare and i not in spec.keep and len(left) > 1:
                left.remove(i)
        self.pick = replace(pick, candidate=pick.candidate.but(inputs=tuple(left)))

    def tune(self) -> Plan[None]:
        self.stage = "tune"
        tuner = Tuner(self.spec, self.pick, self.rng)
        base = replace(self.pick.candidate, extras=Extras.NONE)
        while trainings := tuner.ask():
            trials = yield from self.score(base.but(training=each) for each in trainings)
            tuner.tell([each.loss for each in trials])
            self.pick = min([replace(self.pick, selection_bias=0), *trials], key=order)
