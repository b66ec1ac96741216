"""All that a strategy knows of its problem."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from autonn.networks.stack import Architecture
from autonn.strategies.effort import Effort
from autonn.strategies.messages import CONSTANT, Candidate, Genome, Inputs, Scored

if TYPE_CHECKING:
    from autonn.strategies.space import Space

OVERSELECTED = 0.15
"""The share of a loss that may be selection bias, and the log likelihood that chance may add to
each row."""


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
    assays: Sequence[int] | None = None
    prices: Sequence[float] = ()
    folds: str = "search"
    classify: bool = False
    n_rows: float = math.inf
    near_copies: Callable[[Inputs], dict[int, list[int]]] = lambda inputs: {}

    @property
    def cap(self) -> int:
        return min(self.n_inputs, self.max_inputs or self.n_inputs)

    @property
    def free(self) -> list[int]:
        """The inputs that a search may switch."""
        return [i for i in range(self.n_inputs) if i not in self.keep]

    def cost(self, inputs: Inputs) -> float:
        """What the search minimises beside the loss: the price of the inputs, or their number."""
        if self.assays is None:
            return len(inputs)
        return sum(self.prices[assay] for assay in sorted({self.assays[i] for i in inputs}))

    def size(self, scored: Scored) -> tuple[float, int]:
        """Its place on the front: the cost of its inputs, then their number."""
        return self.cost(scored.genome.inputs), len(scored.genome.inputs)

    def overselected(self, scored: Scored) -> bool:
        """Whether its inputs fit the validation rows so well by chance that those rows can tell no
        more of it. Among thousands of columns, a few will part any few dozen rows."""
        by_chance = len(scored.genome.inputs) * math.log(self.n_inputs) / self.n_rows
        return by_chance > OVERSELECTED and scored.selection_bias > OVERSELECTED * abs(scored.loss)

    def first(self, ranked: Iterable[int], count: int | None = None) -> Inputs:
        """The inputs that must stay, topped up from a ranking to `count` or to the cap."""
        chosen, count = set(self.keep), self.cap if count is None else count
        for i in ranked:
            if len(chosen) >= count:
                break
            chosen.add(int(i))
        return tuple(sorted(chosen))

    def allows(self, inputs: Inputs) -> bool:
        return len(inputs) <= self.cap and all(i in inputs for i in self.keep)

    def candidate(
        self, inputs: Iterable[int], architecture: Architecture, share: float = 1, **more: Any
    ) -> Candidate:
        """At `share` of the effort's fidelity, with the space's training."""
        chosen = tuple(sorted(inputs))
        genome = Genome(chosen, architecture, self.space.training) if chosen else CONSTANT
        return Candidate(genome, share * self.effort.fidelity, self.folds, **more)
