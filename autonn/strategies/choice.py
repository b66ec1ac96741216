"""The rule that picks a model: the smallest that does about as well as the best."""

from collections.abc import Callable, Sequence

from autonn.strategies.brief import Brief
from autonn.strategies.messages import Entry

TOLERANCE = 0.5
"""In paired standard errors. A whole one prunes too hard."""
BARGAIN = 4
"""Under prices, the tolerance grows with the saving, up to this many times."""
NEGLIGIBLE = 0.002
"""A share of the loss that is no reason for a larger model, however certain it is."""


def near_best(
    entries: Sequence[Entry], tolerance: Callable[[Entry], float] = lambda _: TOLERANCE
) -> list[Entry]:
    best = min(entries, key=lambda entry: entry.loss)

    def slack(entry: Entry) -> float:
        return max(tolerance(entry) * entry.result.error(best.result), NEGLIGIBLE * abs(best.loss))

    return [entry for entry in entries if entry is best or entry.loss - best.loss <= slack(entry)]


def smallest_near_best(entries: Sequence[Entry], brief: Brief) -> Entry:
    def size(entry: Entry) -> tuple[float, ...]:
        inputs = entry.genome.inputs
        return brief.cost(inputs), len(inputs), entry.result.parameters, entry.loss

    def tolerance(entry: Entry) -> float:
        saving = best_cost / (size(entry)[0] + 1e-12) if brief.assays is not None else 1
        return TOLERANCE * min(max(saving, 1), BARGAIN)

    best_cost = size(min(entries, key=lambda entry: entry.loss))[0]
    return min(near_best(entries, tolerance), key=size)
