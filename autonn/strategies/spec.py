"""All that a strategy knows of its problem."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from autonn.networks.stack import Architecture
from autonn.options import TOLERANCE
from autonn.strategies.effort import Effort
from autonn.strategies.messages import CONSTANT, Candidate, Genome, Inputs, Scored

if TYPE_CHECKING:
    from autonn.strategies.space import Space


@dataclass(frozen=True)
class SearchSpec:
    """assays : the assay of each input, which is paid for once; prices : the price of each assay
    near_copies : for those of some inputs that have any, the others that say the same
    """

    n_inputs: int
    space: Space
    effort: Effort
    seed: int = 0
    keep: Inputs = ()
    max_inputs: int | None = None
    max_weights: int | None = None
    tolerance: float = TOLERANCE
    committee: int = 1
    assays: Sequence[int] | None = None
    prices: Sequence[float] = ()
    folds: str = "search"
    classify: bool = False
    exposed: bool = False
    near_copies: Callable[[Inputs], dict[int, list[int]]] = lambda inputs: {}

    @property
    def cap(self) -> int:
        return min(self.n_inputs, self.max_inputs or self.n_inputs)

    @property
    def aim(self) -> float:
        """The distance from the reference around which students are most wanted."""
        return self.tolerance or TOLERANCE / 2

    @property
    def free(self) -> list[int]:
        """The inputs that a search may switch."""
        return [i for i in range(self.n_inputs) if i not in self.keep]

    def cost(self, inputs: Inputs) -> float:
        """What the search minimises beside the loss: the price of the inputs, or their number."""
        return cost_of(inputs, self.assays, self.prices)

    def size(self, scored: Scored) -> tuple[float, int]:
        """Its place on the front: the cost of its inputs, then their number."""
        return self.cost(scored.genome.inputs), len(scored.genome.inputs)

    def for_reference(self) -> SearchSpec:
        """The caps and the tolerance are for its students."""
        return replace(self, max_inputs=None, max_weights=None, tolerance=TOLERANCE)

    def first(self, ranked: Iterable[int], count: int | None = None) -> Inputs:
        """The inputs that must stay, topped up from a ranking to `count` or to the cap."""
        chosen, count = set(self.keep), self.cap if count is None else count
        for i in ranked:
            if len(chosen) >= count:
                break
            chosen.add(int(i))
        return tuple(sorted(chosen))

    def allows(self, inputs: Inputs, n_weights: int = 0) -> bool:
        light = self.max_weights is None or n_weights <= self.max_weights
        return light and len(inputs) <= self.cap and all(i in inputs for i in self.keep)

    def candidate(
        self, inputs: Iterable[int], architecture: Architecture, share: float = 1, **more: Any
    ) -> Candidate:
        """At `share` of the effort's fidelity, with the space's training."""
        chosen = tuple(sorted(inputs))
        genome = Genome(chosen, architecture, self.space.training) if chosen else CONSTANT
        return Candidate(genome, share * self.effort.fidelity, self.folds, **more)


def cost_of(inputs: Inputs, assays: Sequence[int] | None, prices: Sequence[float]) -> float:
    if assays is None:
        return len(inputs)
    return sum(prices[assay] for assay in sorted({assays[i] for i in inputs}))
