"""The students that real targets get to judge, and what each is expected to lose."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from autonn.networks.student import Network
from autonn.strategies.genetic.students import Student, closest, closest_by_count
from autonn.strategies.messages import Genome, Result

T = TypeVar("T")
COST_STEP, WEIGHT_STEP = 1.35, 1.7
"""The factors from one point of each front to the next."""
LIGHTER = 0.25
"""A share of the weights of the closest student of a count."""
NEAR = (0.3, 0.6, 1, 1.5, 2, 3, 4.5, 7, 10)
"""Distances, in tolerances, within each of which the smallest student is a finalist."""
TRUSTED, UNSURE, LEAST_UNSURE = 0.5, 0.09, 0.001
"""A student loses about the first share of its distance, since the rest is the teacher's own error.
That is unsure by the second times the root of the distance, plus the third. Set on test rows."""
LEAST_BLOCKS = 4
"""With fewer rows or groups held back, there is no telling how noisy their verdict is."""
CLEARLY = 2
"""Standard errors from which the held-back rows overrule the distance."""


@dataclass(frozen=True)
class Finalist:
    """Without a network it is a wide student, which is trained from scratch."""

    genome: Genome
    network: Network | None = None


@dataclass(frozen=True)
class Validate:
    """Asks for some finalists' last training, and their loss on the rows that were held back."""

    finalists: Sequence[Finalist]
    steps: int
    threshold: float | None


@dataclass(frozen=True)
class Validated:
    """distance : from the teacher, on those rows"""

    finalist: Finalist
    result: Result
    distance: float


def expected_excess(distance: float, student: Result, teacher: Result) -> float:
    """The share of the teacher's loss that a student is expected to add on new rows.

    Its distance is precise but biased, and its loss on the held-back rows is unbiased but noisy.
    Each is weighted by its precision.
    """
    if not math.isfinite(student.loss + distance):
        return math.inf
    if student.block_losses is None or len(student.block_losses) < LEAST_BLOCKS:
        return TRUSTED * distance
    level = abs(teacher.loss) + 1e-30
    seen, error = (student.loss - teacher.loss) / level, student.error(teacher) / level
    doubt = (UNSURE * math.sqrt(distance) + LEAST_UNSURE) ** 2
    weighted = (doubt * seen + error**2 * TRUSTED * distance) / (doubt + error**2)
    return max(weighted, seen - CLEARLY * error)


def finalists_of(front: Sequence[Student], tolerance: float) -> list[Student]:
    """The points of both fronts, and those among which the pick most likely is."""
    leaders = closest_by_count(front)
    found = [
        *leaders,
        *(lighter(each, front) for each in leaders),
        *spaced(front, lambda each: each.cost, lambda each: each.distance, COST_STEP),
        *spaced(front, lambda each: each.n_weights, lambda each: each.distance, WEIGHT_STEP),
    ]
    for reach in NEAR:
        if near := [each for each in front if each.distance <= reach * tolerance]:
            found.append(min(near, key=lambda each: each.size))
    return sorted(dict.fromkeys(found), key=lambda each: each.size)


def lighter(leader: Student, front: Sequence[Student]) -> Student:
    """The closest on as many inputs with far fewer weights, for whoever limits both."""
    count, most = len(leader.genome.inputs), LIGHTER * leader.n_weights
    light = [e for e in front if len(e.genome.inputs) == count and e.n_weights <= most]
    return closest(light) if light else leader


def spaced(
    points: Sequence[T], size: Callable[[T], float], loss: Callable[[T], float], step: float
) -> list[T]:
    """The best at the least size, and then within each of some sizes that rise by `step`."""
    found, limit = list[T](), -math.inf
    for point in sorted(points, key=size):
        if size(point) > limit:
            limit = step * size(point) if found else size(point)
            found.append(min((each for each in points if size(each) <= limit), key=loss))
    return list(dict.fromkeys(found))
