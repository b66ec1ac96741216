"""What a run tells its caller while it goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Started:
    """The search of one target is about to begin. A regression has no classes."""

    target: str
    n_rows: int
    n_inputs: int
    n_classes: int
    assessment: str


@dataclass(frozen=True)
class Progress:
    """Where one target's search stands. `loss` is the search's own, and no honest score."""

    target: str
    stage: str
    generation: int
    evaluations: int
    loss: float | None
    inputs: list[str]
    seconds_left: float | None


OnProgress: TypeAlias = Callable[[Started | Progress], None]
