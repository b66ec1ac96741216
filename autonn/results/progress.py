"""What a run tells its caller while it goes on."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Started:
    """The search of one target is about to begin. A regression has no classes."""

    target: str
    n_rows: int
    n_inputs: int
    n_classes: int
    assessment: str


@dataclass(frozen=True)
class Leader:
    """A candidate that none with fewer inputs beats, or none with fewer weights."""

    n_inputs: int
    weights: int
    loss: float


def front_by(leaders: Iterable[Leader], size: Literal["n_inputs", "weights"]) -> list[Leader]:
    front = list[Leader]()
    for each in sorted(leaders, key=lambda each: (getattr(each, size), each.loss)):
        if each.n_inputs and each.weights and each.loss < (front[-1].loss if front else math.inf):
            front.append(each)
    return front


@dataclass(frozen=True)
class Progress:
    """Where one target's search stands. `loss` is the search's own, and no honest score.

    generations_left : the most that the students may still evolve for
    """

    target: str
    stage: str
    generation: int
    evaluations: int
    loss: float | None
    inputs: list[str]
    seconds_left: float | None
    leaders: list[Leader] = field(default_factory=list)
    generations_left: int = 0


OnProgress: TypeAlias = Callable[[Started | Progress], None]
