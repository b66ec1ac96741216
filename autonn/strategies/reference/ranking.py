"""The order of the inputs in each fold, which the ladder revises as it drops them."""

from dataclasses import dataclass, replace

import numpy as np

from autonn.sampling import Array
from autonn.strategies.messages import Candidate
from autonn.strategies.spec import SearchSpec

SLIGHT = 0.06
"""The share of all relevance that can be given up at once."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """orders  : (n_folds + 1, n_inputs): each fold's own, and last the one that all share
    profile : the folds' mean share of the relevance at each place; None if there are only ranks
    """

    orders: Array
    profile: Array | None = None

    @classmethod
    def by(cls, relevance: Array) -> "Ranking":
        """relevance : (n_folds, n_inputs)"""
        shares = normalised(relevance)
        orders = np.argsort(-np.vstack([shares, shares.mean(axis=0)]), axis=1, kind="stable")
        return cls(orders, -np.sort(-shares, axis=1).mean(axis=0))

    @property
    def shared(self) -> list[int]:
        return self.orders[-1].tolist()

    def revised(self, relevance: Array | None, discounts: Array) -> "Ranking":
        """By the relevance in networks on each fold's own inputs.

        Inputs that they did not have keep their order, behind the others. `discounts` are lower for
        the dear ones.
        """
        if self.profile is None or relevance is None:
            return self
        shares = normalised(relevance)
        shares = np.vstack([shares, shares.mean(axis=0)]) * discounts
        places = np.argsort(-np.take_along_axis(shares, self.orders, 1), axis=1, kind="stable")
        return replace(Ranking.by(relevance), orders=np.take_along_axis(self.orders, places, 1))

    def enough(self, size: int) -> int:
        """How many of the top `size` hold all but a slight share of their relevance."""
        if self.profile is None:
            return size
        held = np.cumsum(self.profile[:size])
        return int(np.searchsorted(held, (1 - SLIGHT) * held[-1])) + 1


def normalised(relevance: Array) -> Array:
    return relevance / (relevance.sum(axis=1, keepdims=True) + 1e-30)


def per_fold(spec: SearchSpec, candidate: Candidate, ranking: Ranking, size: int) -> Candidate:
    """The candidate on the top `size` inputs, with each fold taking those of its own ranking."""
    *own, shared = (spec.first(ranked, size) for ranked in ranking.orders)
    fold_inputs = None if set(own) == {shared} else tuple(own)
    return replace(candidate.but(inputs=shared), fold_inputs=fold_inputs)
