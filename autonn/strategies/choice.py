"""The rule that picks a model: the smallest that does about as well as the best."""

from collections.abc import Callable, Sequence

import numpy as np

from autonn.strategies.messages import Scored
from autonn.strategies.spec import SearchSpec

TOLERANCE = 0.5
"""In paired standard errors. A whole one prunes too hard."""
NEGLIGIBLE, AFFORDABLE = 0.002, 0.006
"""The tolerance stays between these shares of the loss. Less is no reason for a larger model,
however certain; and where errors are wide, more would give real accuracy away."""
LINEAR_TOLERANCE, LINEAR_AFFORDABLE = 1, 0.15
"""The same for a linear model against networks. It holds past the data, and the best of several
networks owes some of its lead to chance."""
BARGAIN = 8
"""Under prices, the tolerance grows with the saving, up to this many times."""
MANY, LARGE_SHARE = 40, 0.25
"""With more inputs than both, a model saves nobody a measurement over one with all."""
SURELY = 2
"""Standard errors."""
LARGE_LEAD, HUGE_LEAD = 0.1, 0.3
"""Shares of the constant model's loss. From the first, a lead is also tested by its ranks. The
second needs half the standard errors: in few rows they are wide, yet chance hardly gives it."""


def near_best(scored: Sequence[Scored], errors: float = TOLERANCE) -> list[Scored]:
    """Those within some paired standard errors of the best."""
    return within(scored, lambda each, best: errors * each.result.error(best.result))


def within(scored: Sequence[Scored], slack: Callable[[Scored, Scored], float]) -> list[Scored]:
    best = min(scored, key=lambda each: each.loss)
    least = NEGLIGIBLE * abs(best.loss)
    return [e for e in scored if e is best or e.loss - best.loss <= max(slack(e, best), least)]


def smallest_near_best(scored: Sequence[Scored], spec: SearchSpec) -> Scored:
    def size(each: Scored) -> tuple[float, ...]:
        curved = not each.genome.architecture.is_linear
        return *spec.size(each), curved, each.result.parameters, each.loss

    def slack(each: Scored, best: Scored) -> float:
        saving = size(best)[0] / (size(each)[0] + 1e-12) if spec.assays is not None else 1
        errors, share = TOLERANCE, AFFORDABLE
        if each.genome.architecture.is_linear and not best.genome.architecture.is_linear:
            errors, share = LINEAR_TOLERANCE, LINEAR_AFFORDABLE
        usual = min(errors * each.result.error(best.result), share * abs(best.loss))
        return usual * min(max(saving, 1), BARGAIN)

    return min(within(scored, slack), key=size)


def hardly_selects(scored: Scored, spec: SearchSpec) -> bool:
    n_inputs = len(scored.genome.inputs)
    return n_inputs > max(MANY, LARGE_SHARE * spec.n_inputs) and spec.assays is None


def choose(scored: Sequence[Scored], spec: SearchSpec) -> Scored:
    """Among many weak inputs a subset leads mostly by chance, and is then worse on new rows. So
    there a linear model on all inputs is taken, unless it is surely behind."""
    pick = smallest_near_best(scored, spec)
    for each in scored if hardly_selects(pick, spec) else ():
        whole = each.genome.architecture.is_linear and len(each.genome.inputs) == spec.n_inputs
        if whole and each.loss - pick.loss <= SURELY * each.result.error(pick.result):
            return each
    return pick


def beats(scored: Scored, constant: Scored, errors: float) -> bool:
    """By so many standard errors. Under a long tail one block holds most of the lead, and of its
    error too; there a large lead counts if it shows in nearly all blocks."""
    lead, ours, theirs = constant.loss - scored.loss, scored.result, constant.result
    errors /= 2 if lead > HUGE_LEAD * abs(constant.loss) else 1
    if lead > errors * ours.error(theirs):
        return True
    if ours.block_losses is None or theirs.block_losses is None:
        return False
    if not lead > LARGE_LEAD * abs(constant.loss):
        return False
    from scipy import stats

    ranks = stats.wilcoxon(theirs.block_losses - ours.block_losses, alternative="greater")
    least_possible = 0.5 ** len(ours.block_losses)
    return bool(ranks.pvalue <= np.maximum(stats.norm.sf(errors + 1), least_possible))
