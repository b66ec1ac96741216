"""The rule that picks a model: the smallest that does about as well as the best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from autonn.options import TOLERANCE
from autonn.strategies.messages import Scored, order
from autonn.strategies.spec import SearchSpec


@dataclass(frozen=True)
class Tolerance:
    """So many paired standard errors, but at most this share of the loss: where errors are wide,
    more would give real accuracy away."""

    errors: float
    share: float

    def of(self, each: Scored, best: Scored) -> float:
        return min(self.errors * each.result.error(best.result), self.share * abs(best.loss))

    def admits(self, each: Scored, best: Scored) -> bool:
        return each.loss - best.loss <= self.of(each, best)


SMALLER = Tolerance(errors=0.5, share=0.006)
"""For a smaller model, at the default tolerance. A whole standard error prunes too hard."""
STRAIGHT = Tolerance(errors=1, share=0.06)
"""For a linear model in place of a network: it holds past the data, and the best of several
networks owes some of its lead to chance."""
SPARSE = Tolerance(errors=1.5, share=0.04)
"""For half the inputs, in place of a dense linear model, which takes noise along at little cost."""
WHOLE = Tolerance(errors=2, share=1)
"""For a linear model on all inputs, where selecting is in vain. There a subset leads mostly by
chance, and is then worse on new rows."""
LOPSIDED = 4
"""The spread of a model's excess over the blocks, over that of their better half. Noise gives 1."""
NEGLIGIBLE = 0.002
"""A share of the loss that is no reason for a larger model, however certain."""
BARGAIN = 8
"""Under prices, the tolerance grows with the saving, up to this many times."""
DENSE, MANY, LARGE_SHARE = 12, 40, 0.25
"""A model is dense with more inputs than the first. With more than the second, and than that share
of all, it saves nobody a measurement."""
UNSURE = 0.1
"""With a standard error of this share of the loss, the best of many subsets is a lucky one."""
LARGE_LEAD, HUGE_LEAD = 0.1, 0.3
"""Shares of the constant model's loss. From the first, a lead is also tested by its ranks. The
second needs half the standard errors: in few rows they are wide, yet chance hardly gives it."""


def near_best(scored: Sequence[Scored], errors: float = SMALLER.errors) -> list[Scored]:
    """Those within some paired standard errors of the best."""
    return within(scored, lambda each, best: errors * each.result.error(best.result))


def within(scored: Sequence[Scored], slack: Callable[[Scored, Scored], float]) -> list[Scored]:
    best = min(scored, key=lambda each: each.loss)
    least = NEGLIGIBLE * abs(best.loss)
    return [e for e in scored if e is best or e.loss - best.loss <= max(slack(e, best), least)]


def smallest_near_best(scored: Sequence[Scored], spec: SearchSpec) -> Scored:
    def slack(each: Scored, best: Scored) -> float:
        costs = spec.cost(best.genome.inputs), spec.cost(each.genome.inputs)
        saving = costs[0] / (costs[1] + 1e-12) if spec.assays is not None else 1
        return SMALLER.of(each, best) * min(max(saving, 1), BARGAIN) * spec.tolerance / TOLERANCE

    return min(
        within(scored, slack), key=lambda each: (spec.size(each), each.result.parameters, each.loss)
    )


def choose(scored: Sequence[Scored], spec: SearchSpec) -> Scored:
    """`smallest_near_best`, where linear models compete."""
    if not spec.tolerance:
        return min(scored, key=order)
    pick = smallest_near_best(scored, spec)
    if pick.genome.architecture.is_linear and (n_inputs := len(pick.genome.inputs)) > DENSE:
        sparse = [each for each in scored if len(each.genome.inputs) <= n_inputs / 2]
        if sparse and SPARSE.admits(min(sparse, key=order), pick):
            pick = smallest_near_best(sparse, spec)
    linear, whole = linear_among(scored, spec)
    if whole and selects_in_vain(pick, whole, spec) and favour(whole, pick).admits(whole, pick):
        return whole
    straight = (e for e in linear if spec.size(e) <= spec.size(pick) and STRAIGHT.admits(e, pick))
    return pick if pick in linear else next(straight, pick)


def most_accurate(scored: Sequence[Scored], spec: SearchSpec) -> Scored:
    """The reference. Its students do the pruning, so a linear one may well keep every input.

    Rates over an exposure are so noisy that their usual regression has to be beaten clearly.
    """
    best = smallest_near_best(scored, spec)
    linear, whole = linear_among(scored, spec)
    favoured = whole and (spec.exposed or selects_in_vain(best, whole, spec))
    if whole and (favour(whole, best) if favoured else SMALLER).admits(whole, best):
        return whole
    return linear[0] if linear and STRAIGHT.admits(linear[0], best) else best


def favour(whole: Scored, rival: Scored) -> Tolerance:
    """A line that goes wild on a row or two is behind by about one standard error, however far,
    since those rows make the error too. That is no doubt in its favour."""
    if (excess := whole.result.excess(rival.result)) is None:
        return WHOLE
    excess = excess - np.median(excess)
    is_wild = excess.var() > LOPSIDED**2 * np.square(excess[excess <= 0]).mean()
    return STRAIGHT if is_wild else WHOLE


def linear_among(scored: Sequence[Scored], spec: SearchSpec) -> tuple[list[Scored], Scored | None]:
    """The linear models, best first, and the best of them that has every input."""
    linear = sorted((each for each in scored if each.genome.architecture.is_linear), key=order)
    whole = next((each for each in linear if len(each.genome.inputs) == spec.n_inputs), None)
    return linear, whole


def selects_in_vain(pick: Scored, whole: Scored, spec: SearchSpec) -> bool:
    """Among many inputs: whether it saves few, or the rows are too few to tell which to save."""
    if spec.n_inputs <= MANY or spec.assays is not None:
        return False
    unsure = pick.result.error(whole.result) > UNSURE * abs(whole.loss)
    return unsure or len(pick.genome.inputs) > max(MANY, LARGE_SHARE * spec.n_inputs)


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
