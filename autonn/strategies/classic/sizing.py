"""Strategies that size one hidden layer and leave the inputs alone: grow, prune and AutoMLP."""

import math
from abc import abstractmethod
from dataclasses import replace

from autonn.strategies.messages import Candidate, Extras, Plan, Scored, order
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import SearchResult, Strategy


class Sizing(Strategy):
    def __init__(self, spec: SearchSpec) -> None:
        super().__init__(spec)
        self.widest = max(spec.space.widths)
        self.kept: list[Scored] = []

    @abstractmethod
    def sizes(self, base: Candidate) -> Plan[None]:
        """The search itself, which adds what is worth confirming to `kept`."""

    def plan(self) -> Plan[None]:
        inputs = yield from self.all_allowed()
        best = yield from self.best_architecture(inputs)
        shape = self.spec.space.shape(best, depth=1)
        if shape.hidden:
            yield from self.sizes(self.spec.candidate(inputs, shape))

    def resized(self, candidate: Candidate, width: int) -> Candidate:
        shape = candidate.genome.architecture
        return candidate.but(architecture=replace(shape, hidden=(width, *shape.hidden[1:])))

    def result(self) -> SearchResult:
        """The best size and the last. Confirming trains them afresh, for the usual length."""
        result, length = super().result(), self.spec.space.training.length
        found = [min(self.kept, key=order), self.kept[-1]] if self.kept else result.finalists
        finalists = []
        for scored in found:
            training = replace(scored.genome.training, length=length)
            finalists.append(replace(scored, candidate=scored.candidate.but(training=training)))
        return replace(result, finalists=finalists)


class Grow(Sizing):
    """Bennell et al. (2006): adds a unit at a time, until several in a row have brought nothing."""

    AT_ONCE = 4
    """Widths that are tried in one round, so that they can train as one stack."""

    def sizes(self, base: Candidate) -> Plan[None]:
        for first in range(1, self.widest + 1, self.AT_ONCE):
            self.generation += 1
            widths = range(first, min(first + self.AT_ONCE, self.widest + 1))
            for each in (yield from self.score(self.resized(base, width) for width in widths)):
                if not self.kept or each.loss < self.kept[-1].loss:
                    self.kept.append(each)
            if widths[-1] - self.kept[-1].genome.architecture.hidden[0] > self.spec.effort.patience:
                self.stopped_by = "patience"
                return


class Prune(Sizing):
    """From the widest layer, drops the least relevant units and retrains, while that is safe."""

    TOLERANCE = 0.02
    """The share of the best loss that pruning may give up."""
    RETRAINING = 0.3
    """The length and the rate of a training that goes on from pruned weights, as shares."""

    def sizes(self, base: Candidate) -> Plan[None]:
        width, training = self.widest, base.genome.training
        self.kept = yield from self.score(
            [replace(self.resized(base, width), seed=3, extras=Extras.CHECKPOINT)]
        )
        gentle = replace(
            training,
            length=self.RETRAINING * training.length,
            learning_rate=self.RETRAINING * training.learning_rate,
        )
        while width > 1:
            self.generation += 1
            width -= max(1, width // 8)
            start = self.kept[-1].result.checkpoint
            pruned = self.resized(base, width)
            pruned = pruned.but(training=gentle) if start and start.weights[0] else pruned
            (each,) = yield from self.score(
                [replace(pruned, start=start, extras=Extras.CHECKPOINT)]
            )
            best = min(self.kept, key=order).loss
            if not each.loss <= best + self.TOLERANCE * abs(best):
                return
            self.kept.append(each)


class AutoMlp(Sizing):
    """Breuel and Shafait (2010): all train a little, and the worse half copy the better,
    with sizes and learning rates drawn nearby. Weights carry over."""

    ROUND_LENGTH = 0.25
    """The share of a whole training that each generation gets."""
    FIRST_SPREAD, SPREAD = 0.8, 0.3
    """Of the logarithms of size and rate: in the first population, and in a copy."""

    def sizes(self, base: Candidate) -> Plan[None]:
        effort, training, self.stopped_by = self.spec.effort, base.genome.training, "generations"
        base = replace(
            base.but(training=replace(training, length=self.ROUND_LENGTH * training.length)),
            extras=Extras.CHECKPOINT,
        )
        members = [self.varied(base, self.FIRST_SPREAD) for _ in range(effort.population)]
        for self.generation in range(1, effort.generations + 1):
            ranked = sorted((yield from self.score(members)), key=order)
            self.kept = [min([*self.kept, ranked[0]], key=order), ranked[0]]
            better = [
                replace(e.candidate, start=e.result.checkpoint, seed=self.generation)
                for e in ranked[: len(ranked) // 2]
            ]
            members = better + [self.varied(each, self.SPREAD) for each in better]

    def varied(self, candidate: Candidate, spread: float) -> Candidate:
        genome = candidate.genome
        size, rate = (math.exp(self.rng.normal(0, spread)) for _ in range(2))
        width = min(max(1, round(size * genome.architecture.hidden[0])), self.widest)
        training = replace(
            genome.training, learning_rate=float(f"{rate * genome.training.learning_rate:.3g}")
        )
        return self.resized(candidate.but(training=training), width)
