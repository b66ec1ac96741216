"""The rule that picks a model: the smallest that does about as well as the best."""

from collections.abc import Callable, Sequence

from autonn.strategies.brief import Brief
from autonn.strategies.messages import Entry

TOLERANCE = 0.5
"""In paired standard errors. A whole one prunes too hard."""
NEGLIGIBLE, AFFORDABLE = 0.002, 0.006
"""The tolerance stays between these shares of the loss. Less is no reason for a larger model,
however certain; and where errors are wide, more would give real accuracy away."""
BARGAIN = 8
"""Under prices, the tolerance grows with the saving, up to this many times."""


def near_best(entries: Sequence[Entry], errors: float = TOLERANCE) -> list[Entry]:
    """Those within some paired standard errors of the best."""
    return within(entries, lambda entry, best: errors * entry.result.error(best.result))


def within(entries: Sequence[Entry], slack: Callable[[Entry, Entry], float]) -> list[Entry]:
    best = min(entries, key=lambda entry: entry.loss)
    least = NEGLIGIBLE * abs(best.loss)
    return [e for e in entries if e is best or e.loss - best.loss <= max(slack(e, best), least)]


def smallest_near_best(entries: Sequence[Entry], brief: Brief) -> Entry:
    def size(entry: Entry) -> tuple[float, ...]:
        inputs = entry.genome.inputs
        return brief.cost(inputs), len(inputs), entry.result.parameters, entry.loss

    def slack(entry: Entry, best: Entry) -> float:
        saving = size(best)[0] / (size(entry)[0] + 1e-12) if brief.assays is not None else 1
        usual = min(TOLERANCE * entry.result.error(best.result), AFFORDABLE * abs(best.loss))
        return usual * min(max(saving, 1), BARGAIN)

    return min(within(entries, slack), key=size)
