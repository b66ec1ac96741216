"""A student, what makes one, and the front of those that no other beats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from autonn.networks.stack import Architecture
from autonn.networks.student import Network
from autonn.results.fronts import EVERY_COUNT
from autonn.strategies.messages import Genome
from autonn.strategies.sources import Pair, inputs_in

MIXED = "mixed"
"""`Architecture.numbers` of a student whose inputs enter in several ways."""
WORTHWHILE, SLIGHT = 0.02, 0.001
"""To count as closer, a larger student has to cut the distance by the first share of it, and by the
second share of the teacher's loss."""


@dataclass(frozen=True, slots=True)
class Student:
    """distance : what it would add to the teacher's loss if the teacher were right, as a share"""

    genome: Genome
    network: Network
    cost: float
    distance: float

    @property
    def n_weights(self) -> int:
        return len(self.network.flat)

    @property
    def level(self) -> float:
        """The distance that a larger student has to beat."""
        return self.distance - max(WORTHWHILE * self.distance, SLIGHT)

    @property
    def size(self) -> tuple[float, int, float]:
        return size_of(self.genome, self.cost, self.n_weights)


@dataclass(frozen=True)
class Advice:
    """wanted : other inputs, by how well each explains a student's errors
    spare  : its own sources, the least missed first
    """

    wanted: list[int]
    spare: list[int]


class Trainer(Protocol):
    """What trains students where an island runs. `spent` is its estimated nanoseconds so far."""

    spent: float

    def train(self, genome: Genome, parent: Student | None, steps: int) -> Network: ...

    def distance(self, genome: Genome, network: Network) -> float: ...

    def advice(self, student: Student) -> Advice: ...

    def constructs_for(
        self, student: Student, among: Sequence[int], kinds: Sequence[str]
    ) -> list[int]:
        """Sources made of two of those inputs, by how well each explains the student's errors."""

    def n_weights(self, genome: Genome) -> int: ...

    def work(self, n_weights: int) -> float:
        """Of one step."""

    def is_number(self, i: int) -> bool:
        """Whether the input's entry makes any difference."""

    def has_long_tail(self, i: int) -> bool: ...


def size_of(genome: Genome, cost: float, n_weights: int) -> tuple[float, int, float]:
    """The order of the pick: by the cost of its inputs, their number, and its weights. Of two with
    equally many, a truly linear one comes first."""
    return cost, len(genome.inputs), n_weights - 0.5 * genome.architecture.is_linear


def genome_of(entries: dict[int, str], shape: Architecture) -> Genome:
    """In the one form that all equal genomes share."""
    inputs = sources = tuple(sorted(entries))
    if is_constructed := bool(sources and Pair.of(sources[-1])):
        inputs = tuple(sorted({i for each in sources for i in inputs_in(each)}))
    numbers = "linear" if set(entries.values()) <= {"linear"} and not is_constructed else MIXED
    shape = replace(shape, numbers=numbers) if shape.hidden else Architecture(numbers=numbers)
    ways = tuple(entries[each] for each in sources)
    return Genome(inputs, shape, entries=ways, entering=sources if is_constructed else ())


def entries_of(genome: Genome) -> dict[int, str]:
    return dict(zip(genome.sources, genome.entries, strict=True))


def front_of(students: Iterable[Student]) -> list[Student]:
    """Those that are clearly closer than any with no more cost, inputs and weights, and the
    closest of each small count of inputs."""
    ranked = sorted(dict.fromkeys(students), key=lambda each: (each.size, each.distance))
    leaders = set(closest_by_count(ranked))
    sizes = np.array([each.size for each in ranked]).reshape(-1, 3)
    reach, kept = np.full(len(ranked), np.inf), []
    for i, student in enumerate(ranked):
        if student.distance < reach[i] or student in leaders:
            kept.append(student)
            larger = (sizes >= sizes[i]).all(axis=1)
            reach[larger] = np.minimum(reach[larger], student.level)
    return kept


def closest(students: Sequence[Student]) -> Student:
    return min(students, key=lambda each: each.distance)


def closest_by_count(students: Sequence[Student]) -> list[Student]:
    """A larger one has to be clearly closer. `students` are in order of size."""
    found: dict[int, Student] = {}
    for each in students:
        rival = found.get(count := len(each.genome.inputs))
        if count <= EVERY_COUNT and (rival is None or each.distance < rival.level):
            found[count] = each
    return list(found.values())
