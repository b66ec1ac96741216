"""The rule that picks a model: the smallest that does about as well as the best."""

from collections.abc import Callable, Sequence

from autonn.strategies.messages import Scored
from autonn.strategies.spec import SearchSpec

TOLERANCE = 0.5
"""In paired standard errors. A whole one prunes too hard."""
NEGLIGIBLE, AFFORDABLE = 0.002, 0.006
"""The tolerance stays between these shares of the loss. Less is no reason for a larger model,
however certain; and where errors are wide, more would give real accuracy away."""
BARGAIN = 8
"""Under prices, the tolerance grows with the saving, up to this many times."""


def near_best(scored: Sequence[Scored], errors: float = TOLERANCE) -> list[Scored]:
    """Those within some paired standard errors of the best."""
    return within(scored, lambda each, best: errors * each.result.error(best.result))


def within(scored: Sequence[Scored], slack: Callable[[Scored, Scored], float]) -> list[Scored]:
    best = min(scored, key=lambda each: each.loss)
    least = NEGLIGIBLE * abs(best.loss)
    return [e for e in scored if e is best or e.loss - best.loss <= max(slack(e, best), least)]


def smallest_near_best(scored: Sequence[Scored], spec: SearchSpec) -> Scored:
    def size(each: Scored) -> tuple[float, ...]:
        inputs = each.genome.inputs
        return spec.cost(inputs), len(inputs), each.result.parameters, each.loss

    def slack(each: Scored, best: Scored) -> float:
        saving = size(best)[0] / (size(each)[0] + 1e-12) if spec.assays is not None else 1
        usual = min(TOLERANCE * each.result.error(best.result), AFFORDABLE * abs(best.loss))
        return usual * min(max(saving, 1), BARGAIN)

    return min(within(scored, slack), key=size)
