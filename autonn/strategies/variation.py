"""Mating and mutation of genomes, on DEAP's operators."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from threading import Lock

import numpy as np
from deap import tools
from deap.tools import crossover, emo

from autonn.networks.stack import Architecture
from autonn.strategies.messages import Genome
from autonn.strategies.spec import SearchSpec

CROSS, RESHAPE = 0.3, 0.4
"""The shares of children that have two parents, and of mutations that change the architecture."""
FURTHER_MOVE, FURTHER_RESHAPE = 0.25, 0.6
"""The chance of one more change: of a child's inputs, and of a random genome's architecture."""
random, DRAWING = Random(), Lock()
"""The stream of every genetic operator, and the lock of whoever is using it."""


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """DEAP draws from the global `random`, and so may any other thread, as those of a Dask worker
    do. So its operators are lent a stream of our own."""
    with DRAWING:
        random.seed(int(rng.integers(2**63)))
        usual = emo.random
        emo.random = crossover.random = random
        try:
            yield
        finally:
            emo.random = crossover.random = usual


class Variation:
    """Use within `seeded`."""

    def __init__(self, spec: SearchSpec) -> None:
        self.spec = spec
        self.neighbours: dict[Architecture, list[Architecture]] = {}

    def child(self, mother: Genome, father: Genome) -> tuple[set[int], Architecture]:
        inputs, shape = set(mother.inputs), mother.architecture
        if mother != father and random.random() < CROSS:
            either = sorted(inputs.union(father.inputs))
            switches = ([i in parent.inputs for i in either] for parent in (mother, father))
            mixed, _ = tools.cxUniform(*switches, indpb=0.5)
            inputs = {i for i, on in zip(either, mixed, strict=True) if on}
            shape = random.choice([shape, father.architecture])
        elif random.random() < RESHAPE and self.near(shape):
            shape = self.reshaped(shape)
        else:
            self.move(inputs)
            while random.random() < FURTHER_MOVE:
                self.move(inputs)
        return self.repaired(inputs), shape

    def random(self) -> tuple[set[int], Architecture]:
        count = random.randint(1, self.spec.cap)
        inputs = set(random.sample(range(self.spec.n_inputs), count))
        shape = self.spec.space.start(random.choice(self.spec.space.families))
        while random.random() < FURTHER_RESHAPE and self.near(shape):
            shape = self.reshaped(shape)
        return self.repaired(inputs), shape

    def near(self, shape: Architecture) -> list[Architecture]:
        if shape not in self.neighbours:
            self.neighbours[shape] = self.spec.space.neighbours(shape)
        return self.neighbours[shape]

    def reshaped(self, shape: Architecture) -> Architecture:
        return random.choice(self.near(shape))

    def move(self, inputs: set[int]) -> None:
        """Add an input, drop one, or swap two. A dropped input may take its assay along."""
        kind = random.choice(["add", "drop", "swap", "swap"])
        added = self.to_add(inputs) if kind != "drop" else None
        if kind != "add" and (dropped := self.to_drop(inputs)) is not None:
            assays = self.spec.assays
            whole = assays is not None and random.random() < 0.5
            inputs -= {i for i in inputs if assays and whole and assays[i] == assays[dropped]}
            inputs.discard(dropped)
        if added is not None:
            inputs.add(added)

    def to_add(self, inputs: set[int]) -> int | None:
        if len(inputs) == self.spec.n_inputs:
            return None
        while (i := random.randrange(self.spec.n_inputs)) in inputs:
            pass
        return i

    def to_drop(self, inputs: set[int]) -> int | None:
        free = sorted(inputs.difference(self.spec.keep))
        return random.choice(free) if free else None

    def repaired(self, inputs: set[int]) -> set[int]:
        inputs.update(self.spec.keep)
        while len(inputs) > self.spec.cap:
            inputs.discard(self.to_drop(inputs))  # type: ignore[arg-type]
        return inputs or {self.to_add(inputs) or 0}
