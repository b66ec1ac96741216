"""Mating and mutation of genomes, on DEAP's operators."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

import numpy as np
from deap import tools

from autonn.networks.stack import Architecture
from autonn.strategies.brief import Brief
from autonn.strategies.messages import Genome

BLIND, CROSS, RESHAPE = 0.2, 0.3, 0.4
"""The shares of moves that ignore the ranking, of children that have two parents, and of
mutations that change the architecture."""
GLOBAL_RANDOM = Lock()


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """DEAP draws from the global `random`. Lend it a state, and give the caller's back."""
    with GLOBAL_RANDOM:
        state = random.getstate()
        random.seed(int(rng.integers(2**63)))
        try:
            yield
        finally:
            random.setstate(state)


class Variation:
    """Use within `seeded`. With a `ranking`, likely inputs go on sooner and off later."""

    def __init__(self, brief: Brief, ranking: Sequence[int] | None) -> None:
        self.brief, self.ranking = brief, ranking
        self.rank = {i: place for place, i in enumerate(ranking or ())}
        self.full = False
        """Whether the cap is so tight that moves should mostly change which inputs fill it."""
        self.neighbours: dict[Architecture, list[Architecture]] = {}

    def child(self, mother: Genome, father: Genome) -> tuple[set[int], Architecture]:
        inputs, shape = set(mother.inputs), mother.architecture
        if mother != father and random.random() < CROSS:
            either = sorted(inputs.union(father.inputs))
            switches = ([i in parent.inputs for i in either] for parent in (mother, father))
            mixed, _ = tools.cxUniform(*switches, indpb=0.5)
            inputs = {i for i, on in zip(either, mixed, strict=True) if on}
            shape = random.choice([shape, father.architecture])
        elif random.random() < RESHAPE / (1 + self.full) and self.near(shape):
            shape = self.reshaped(shape)
        else:
            self.move(inputs)
            while random.random() < 0.25:
                self.move(inputs)
        return self.repaired(inputs), shape

    def random(self) -> tuple[set[int], Architecture]:
        count = random.randint(1, self.brief.cap)
        inputs = set(random.sample(range(self.brief.n_inputs), count))
        shape = self.brief.space.start(random.choice(self.brief.space.families))
        while random.random() < 0.6 and self.near(shape):
            shape = self.reshaped(shape)
        return self.repaired(inputs), shape

    def near(self, shape: Architecture) -> list[Architecture]:
        if shape not in self.neighbours:
            self.neighbours[shape] = self.brief.space.neighbours(shape)
        return self.neighbours[shape]

    def reshaped(self, shape: Architecture) -> Architecture:
        return random.choice(self.near(shape))

    def move(self, inputs: set[int]) -> None:
        """Add an input, drop one, or swap two. A dropped input may take its assay along."""
        kind = random.choice(["add", "drop", *["swap"] * (8 if self.full else 2)])
        added = self.to_add(inputs) if kind != "drop" else None
        if kind != "add" and (dropped := self.to_drop(inputs)) is not None:
            assays = self.brief.assays
            whole = assays is not None and random.random() < 0.5
            inputs -= {i for i in inputs if assays and whole and assays[i] == assays[dropped]}
            inputs.discard(dropped)
        if added is not None:
            inputs.add(added)

    def to_add(self, inputs: set[int]) -> int | None:
        n_off = self.brief.n_inputs - len(inputs)
        if not n_off:
            return None
        if self.ranking is None or random.random() < BLIND:
            while (i := random.randrange(self.brief.n_inputs)) in inputs:
                pass
            return i
        place = int(random.expovariate(1 / (4 + len(inputs) / 2))) % n_off
        return [i for i in self.ranking[: place + len(inputs) + 1] if i not in inputs][place]

    def to_drop(self, inputs: set[int]) -> int | None:
        free = sorted(inputs.difference(self.brief.keep))
        if not free:
            return None
        if self.ranking is None or random.random() < BLIND:
            return random.choice(free)
        return max(random.choices(free, k=2), key=self.rank.__getitem__)

    def repaired(self, inputs: set[int]) -> set[int]:
        inputs.update(self.brief.keep)
        while len(inputs) > self.brief.cap:
            inputs.discard(self.to_drop(inputs))  # type: ignore[arg-type]
        return inputs or {self.to_add(inputs) or 0}
