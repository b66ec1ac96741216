"""How rows are split, for the honest score and within a search.

A split is a (n_folds, n_rows) array of roles: TRAIN, VALID, or 0 for a row that sits out.
"""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.errors import AutoNNError
from autonn.networks.stack import Array

TRAIN, VALID = 1, 2
FOLDS = 5
"""Of autonn's own splits. A holdout is one of them."""
MOST_OUTER = 10
"""Each outer fold costs a whole search."""
MOST_FOLDS = 1000
"""Each fold costs a network for every candidate."""


@dataclass(frozen=True)
class SplitRules:
    """What all splits of some rows have to respect. Under `times` the rows are in time order.

    truth   : the target, for stratifying and for a user's splitter
    units   : (n_rows,), rows that stay on one side share a number: a group, or equal inputs
    grouped : whether the units are the user's groups
    cv      : None, a number of folds, "loo", a splitter, or fixed roles for these rows
    """

    truth: Array
    units: Array
    grouped: bool = False
    times: Array | None = None
    gap: int = 0
    cv: Any = None

    def take(self, rows: Array | slice) -> "SplitRules":
        return replace(
            self,
            truth=self.truth[rows],
            units=np.unique(self.units[rows], return_inverse=True)[1],
            times=None if self.times is None else self.times[rows],
            cv=self.cv[:, rows] if isinstance(self.cv, np.ndarray) else self.cv,
        )

    def own(self, n_folds: int, rng: np.random.Generator) -> Array:
        """Forward-chained folds under time; else stratified ones, reshuffled after each five."""
        if self.times is not None:
            return self.chained(n_folds, 0.5, rng)
        rounds = [self.stratified(min(n_folds, FOLDS), rng) for _ in range(0, n_folds, FOLDS)]
        return np.concatenate(rounds)[:n_folds]

    def inner(self, n_folds: int, rng: np.random.Generator) -> Array:
        """The user's folds where these rows allow them, and else `n_folds` of our own."""
        if self.cv is not None:
            try:
                return self.given(rng)
            except AutoNNError:  # such as GroupKFold(5) on the four groups of an outer fold
                pass
        return self.own(n_folds, rng)

    def nested(self, rng: np.random.Generator) -> dict[str, Array]:
        """Three parts, each scored after a search that has three folds in the other rows."""
        splits = {"parts": self.own(3, rng)}
        for i, roles in enumerate(splits["parts"]):
            inner = self.take(roles == TRAIN).own(3, rng)
            splits[f"part{i}"] = np.zeros((len(inner), len(roles)), np.int8)
            splits[f"part{i}"][:, roles == TRAIN] = inner
        return splits

    def outer(self, nested: bool, rng: np.random.Generator) -> Array:
        """The splits of the honest score: each costs a whole search, so many folds are merged."""
        if self.cv is None or (self.times is not None and isinstance(self.cv, int | str)):
            if self.times is not None:
                return self.chained(FOLDS, 0.5, rng) if nested else self.chained(1, 0.2, rng)
            return self.stratified(FOLDS, rng)[: None if nested else 1]
        roles = self.given(rng)
        if (
            len(roles) > MOST_OUTER
            and self.times is None
            and (roles == VALID).sum(axis=0).max() == 1
        ):
            parts = [roles[i::FOLDS] for i in range(FOLDS)]
            roles = np.array(
                [(p == TRAIN).all(0) + VALID * (p == VALID).any(0) for p in parts], np.int8
            )
        return roles[-MOST_OUTER if nested else -1 :]

    def stratified(self, n_folds: int, rng: np.random.Generator) -> Array:
        """Deal the units out like cards, class by class or from low values to high."""
        n_units = self.units.max() + 1
        n_folds = min(n_folds, n_units)
        strata = np.zeros(n_units)
        strata[self.units] = self.truth if self.truth.ndim == 1 else self.truth[:, 0]
        if self.truth.ndim == 2:
            strata = np.searchsorted(np.quantile(strata, [0.2, 0.4, 0.6, 0.8]), strata)
        shuffled = rng.permutation(n_units)
        fold = np.empty(n_units, int)
        fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(n_units) % n_folds
        return (TRAIN + (fold[self.units] == np.arange(n_folds)[:, None])).astype(np.int8)

    def chained(self, n_folds: int, share: float, rng: np.random.Generator) -> Array:
        """The latest `share` of the rows in blocks, each validating what was learnt before it."""
        assert self.times is not None
        n = len(self.times)
        starts = np.flatnonzero(np.diff(self.times, prepend=-np.inf))
        wanted = np.linspace((1 - share) * n, n, n_folds, endpoint=False)
        starts = starts[starts > self.gap + 1]
        if not len(starts):
            raise AutoNNError(
                "There are too few distinct times to train on earlier rows and validate on later "
                "ones. Use a finer time column or a smaller gap."
            )
        cuts = np.unique([starts[np.abs(starts - each).argmin()] for each in wanted])
        roles = np.zeros((len(cuts), n), np.int8)
        for fold, start, end in zip(roles, cuts, [*cuts[1:], n], strict=True):
            fold[: start - self.gap], fold[start:end] = TRAIN, VALID
            if self.grouped:
                self.separate_groups(fold, rng)
        return roles

    def separate_groups(self, fold: Array, rng: np.random.Generator) -> None:
        """Train on no group that validates. Where groups span the cut, a third of them validate."""
        late = np.unique(self.units[fold == VALID])
        if np.isin(self.units[fold == TRAIN], late).mean() > 0.5:
            late = rng.permutation(late)[: len(late) // 3 + 1]
        fold[(fold == TRAIN) == np.isin(self.units, late)] = 0
        if not (fold == TRAIN).any():
            raise AutoNNError(
                "No earlier rows belong to other groups. Give time or group, not both."
            )

    def given(self, rng: np.random.Generator) -> Array:
        cv, n = self.cv, len(self.units)
        if isinstance(cv, int | str):
            n_folds = int(self.units.max() + 1) if cv == "loo" else int(cv)
            check_count(n_folds)
            timed = self.times is not None
            return self.chained(n_folds, 0.5, rng) if timed else self.stratified(n_folds, rng)
        if not isinstance(cv, np.ndarray):
            truth = self.truth[:, 0] if self.truth.shape[1:] == (1,) else self.truth
            try:
                with warnings.catch_warnings(action="ignore"):
                    cv = roles_of(
                        cv.split(np.zeros((n, 1)), truth, self.units if self.grouped else None), n
                    )
            except (ValueError, TypeError) as error:
                raise AutoNNError(f"cv cannot split these rows: {error}") from None
        roles = cv[(cv == TRAIN).any(axis=1) & (cv == VALID).any(axis=1)]
        if not len(roles):
            raise AutoNNError("cv gives no split with both training and validation rows.")
        for fold in roles:
            self.check(fold)
        return roles

    def check(self, fold: Array) -> None:
        train, valid = fold == TRAIN, fold == VALID
        if self.grouped and np.isin(self.units[valid], self.units[train]).any():
            raise AutoNNError(
                "cv puts a group on both sides. Use a group splitter, or leave cv out."
            )
        if self.times is not None and self.times[train].max() > self.times[valid].min():
            raise AutoNNError(
                "cv trains on later rows than it validates. Use TimeSeriesSplit, or no cv."
            )

    def blocks(self, most: int, rng: np.random.Generator) -> Array:
        """(n_rows,): at most `most` blocks that can be taken as independent of each other."""
        n = len(self.units)
        if self.times is None or self.grouped:
            return rng.permutation(self.units.max() + 1)[self.units] % most
        first_of_its_time = np.searchsorted(self.times, self.times)
        return first_of_its_time * min(most, max(2, int(3 * np.sqrt(n)))) // n


def check_count(n_folds: int) -> None:
    if n_folds > MOST_FOLDS:
        raise AutoNNError(
            f"cv gives over {MOST_FOLDS:,} folds, the limit. Use cv=10 on this many rows."
        )


def roles_of(pairs: Iterable[tuple[Any, Any]], n_rows: int) -> Array:
    roles: list[Array] = []
    for train, valid in pairs:
        roles.append(np.zeros(n_rows, np.int8))
        roles[-1][train], roles[-1][valid] = TRAIN, VALID
        check_count(len(roles))
    return np.array(roles).reshape(-1, n_rows)
