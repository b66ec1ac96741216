"""Strategies that size one hidden layer and leave the inputs alone: grow, prune and AutoMLP."""

import math
from abc import abstractmethod
from dataclasses import replace

from autonn.strategies.brief import Brief
from autonn.strategies.messages import Candidate, Entry
from autonn.strategies.strategy import Plan, Strategy, order

CHECKPOINT = ("checkpoint",)


class Sizing(Strategy):
    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self.widest = max(brief.space.widths)
        self.kept: list[Entry] = []

    @abstractmethod
    def sizes(self, base: Candidate) -> Plan[None]:
        """The search itself, which adds what is worth confirming to `kept`."""

    def plan(self) -> Plan[None]:
        inputs = yield from self.all_allowed()
        best = yield from self.best_architecture(inputs)
        shape = self.brief.space.shape(best, depth=1)
        if shape.hidden:
            yield from self.sizes(self.brief.candidate(inputs, shape))

    def resized(self, candidate: Candidate, width: int) -> Candidate:
        shape = candidate.genome.architecture
        return candidate.but(architecture=replace(shape, hidden=(width, *shape.hidden[1:])))

    def finalists(self) -> list[Entry]:
        """The best size and the last. Confirming trains them afresh, for the usual length."""
        found = [min(self.kept, key=order), self.kept[-1]] if self.kept else super().finalists()
        length = self.brief.space.training.length
        return [
            replace(
                entry,
                candidate=entry.candidate.but(
                    training=replace(entry.genome.training, length=length)
                ),
            )
            for entry in found
        ]


class Grow(Sizing):
    """Bennell et al. (2006): adds a unit at a time, until several in a row have brought nothing."""

    AT_ONCE = 4

    def sizes(self, base: Candidate) -> Plan[None]:
        for first in range(1, self.widest + 1, self.AT_ONCE):
            self.generation += 1
            widths = range(first, min(first + self.AT_ONCE, self.widest + 1))
            for entry in (yield from self.score(self.resized(base, width) for width in widths)):
                if not self.kept or entry.loss < self.kept[-1].loss:
                    self.kept.append(entry)
            if (
                widths[-1] - self.kept[-1].genome.architecture.hidden[0]
                > self.brief.effort.patience
            ):
                self.stopped_by = "patience"
                return


class Prune(Sizing):
    """From the widest layer, drops the least relevant units and retrains, while that is safe."""

    TOLERANCE, BRIEF = 0.02, 0.3

    def sizes(self, base: Candidate) -> Plan[None]:
        width, training = self.widest, base.genome.training
        self.kept = yield from self.score(
            [replace(self.resized(base, width), seed=3, wants=CHECKPOINT)]
        )
        gentle = replace(
            training,
            length=self.BRIEF * training.length,
            learning_rate=self.BRIEF * training.learning_rate,
        )
        while width > 1:
            self.generation += 1
            width -= max(1, width // 8)
            start = self.kept[-1].result.checkpoint
            pruned = self.resized(base, width)
            pruned = pruned.but(training=gentle) if start and start.weights[0] else pruned
            (entry,) = yield from self.score([replace(pruned, start=start, wants=CHECKPOINT)])
            best = min(self.kept, key=order).loss
            if not entry.loss <= best + self.TOLERANCE * abs(best):
                return
            self.kept.append(entry)


class AutoMlp(Sizing):
    """Breuel and Shafait (2010): all train a little, and the worse half copy the better,
    with sizes and learning rates drawn nearby. Weights carry over."""

    SPELL = 0.25

    def sizes(self, base: Candidate) -> Plan[None]:
        effort, training, self.stopped_by = self.brief.effort, base.genome.training, "generations"
        base = replace(
            base.but(training=replace(training, length=self.SPELL * training.length)),
            wants=CHECKPOINT,
        )
        members = [self.varied(base, 0.8) for _ in range(effort.population)]
        for self.generation in range(1, effort.generations + 1):
            ranked = sorted((yield from self.score(members)), key=order)
            self.kept = [min([*self.kept, ranked[0]], key=order), ranked[0]]
            better = [
                replace(e.candidate, start=e.result.checkpoint, seed=self.generation)
                for e in ranked[: len(ranked) // 2]
            ]
            members = better + [self.varied(each, 0.3) for each in better]

    def varied(self, candidate: Candidate, spread: float) -> Candidate:
        genome = candidate.genome
        size, rate = (math.exp(self.rng.normal(0, spread)) for _ in range(2))
        width = min(max(1, round(size * genome.architecture.hidden[0])), self.widest)
        training = replace(
            genome.training, learning_rate=float(f"{rate * genome.training.learning_rate:.3g}")
        )
        return self.resized(candidate.but(training=training), width)
