"""How rows are split, for the honest score and within a search.

A split is a (n_folds, n_rows) array of roles: TRAIN, VALID, or 0 for a row that sits out.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.errors import AutoNNError, warnings_off
from autonn.sampling import Array, Rows

TRAIN, VALID = 1, 2
FOLDS = 5
"""Of autonn's own splits. A holdout is one of them."""
MOST_OUTER = 10
"""Each outer fold costs a whole search."""
MOST_FOLDS = 1000
"""Each fold costs a network for every candidate."""
BALANCED_GROUPS = 200
"""Up to this many groups, folds are balanced by their rows. More are balanced by their number."""
STRATA = (0.2, 0.4, 0.6, 0.8)
"""The quantiles by which a numeric target is stratified."""


@dataclass(frozen=True)
class UserSplitter:
    """A splitter in scikit-learn's manner, with the rows that it is to split as the user gave them.

    X    : the whole table, of which `rows` are meant; `y` and `groups` are for those rows
    """

    splitter: Any
    X: Any
    rows: Array
    y: Array
    groups: Array | None

    def take(self, rows: Rows) -> "UserSplitter":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, rows=self.rows[rows], y=self.y[rows], groups=groups)

    def roles(self) -> Array:
        from sklearn.utils import _safe_indexing

        try:
            with warnings_off():
                pairs = self.splitter.split(_safe_indexing(self.X, self.rows), self.y, self.groups)
                return roles_of(pairs, len(self.rows))
        except (ValueError, TypeError) as error:
            raise AutoNNError(f"cv cannot split these rows: {error}") from None


@dataclass(frozen=True)
class SplitRules:
    """What all splits of some rows have to respect. Under `times` the rows are in time order.

    truth   : the target, for stratifying
    units   : (n_rows,), rows that stay on one side share a number: a group, or else copies
    grouped : whether the units are groups
    cv      : None, a number of folds, "loo", a splitter, or fixed roles for these rows
    copies  : (n_rows,), the same for copies of one row; None if there are none
    """

    truth: Array
    units: Array
    grouped: bool = False
    times: Array | None = None
    gap: int = 0
    cv: int | str | UserSplitter | Array | None = None
    copies: Array | None = None

    @property
    def n_units(self) -> int:
        return int(self.units.max()) + 1

    @property
    def has_user_folds(self) -> bool:
        return isinstance(self.cv, UserSplitter | np.ndarray)

    @property
    def is_one_split(self) -> bool:
        return isinstance(self.cv, np.ndarray) and len(self.cv) == 1

    def take(self, rows: Rows) -> "SplitRules":
        cv = self.cv.take(rows) if isinstance(self.cv, UserSplitter) else self.cv
        return replace(
            self,
            truth=self.truth[rows],
            units=np.unique(self.units[rows], return_inverse=True)[1],
            times=None if self.times is None else self.times[rows],
            cv=cv[:, rows] if isinstance(cv, np.ndarray) else cv,
            copies=None if self.copies is None else self.copies[rows],
        )

    def own(self, n_folds: int, rng: np.random.Generator) -> Array:
        """Forward-chained folds under time; else stratified ones, reshuffled after each five."""
        if self.times is not None:
            return self.chained(n_folds, 0.5, rng)
        rounds = [self.stratified(min(n_folds, FOLDS), rng) for _ in range(0, n_folds, FOLDS)]
        return np.concatenate(rounds)[:n_folds]

    def inner(self, n_folds: int, rng: np.random.Generator) -> Array:
        """The user's folds where these rows allow them, and else `n_folds` of our own."""
        given = self.given_if_possible(rng)
        return self.own(n_folds, rng) if given is None else given

    def given_if_possible(self, rng: np.random.Generator) -> Array | None:
        try:
            return None if self.cv is None else self.given(rng)
        except AutoNNError:  # such as GroupKFold(5) on the four groups of an outer fold
            return None

    def nested(self, rng: np.random.Generator) -> dict[str, Array]:
        """Three parts, each scored after a search that has three folds in the other rows."""
        splits = {"parts": self.three_parts(rng)}
        for i, roles in enumerate(splits["parts"]):
            inner = self.take(roles == TRAIN).three_parts(rng)
            splits[f"part{i}"] = np.zeros((len(inner), len(roles)), np.int8)
            splits[f"part{i}"][:, roles == TRAIN] = inner
        return splits

    def three_parts(self, rng: np.random.Generator) -> Array:
        """Where there are only two folds to be had, one serves twice."""
        folds = self.inner(3, rng)[-3:] if self.has_user_folds else self.own(3, rng)
        return np.resize(folds, (3, len(self.units)))

    def outer(self, nested: bool, rng: np.random.Generator) -> Array:
        """The splits of the honest score: each costs a whole search, so many folds are merged."""
        if self.times is not None and not self.has_user_folds:
            return self.chained(FOLDS, 0.5, rng) if nested else self.chained(1, 1 / FOLDS, rng)
        if self.cv is None:
            each_in_turn = nested and self.grouped and self.n_units <= MOST_OUTER
            roles = self.stratified(self.n_units if each_in_turn else FOLDS, rng)
            return roles if nested else roles[:1]
        return self.merged(self.given(rng))[-MOST_OUTER if nested else -1 :]

    def merged(self, roles: Array) -> Array:
        """Many folds as five, where they part the rows between them."""
        parted = (roles == VALID).sum(axis=0).max() == 1
        if len(roles) <= MOST_OUTER or self.times is not None or not parted:
            return roles
        parts = [roles[i::FOLDS] for i in range(FOLDS)]
        return np.array([(p == TRAIN).all(0) + VALID * (p == VALID).any(0) for p in parts], np.int8)

    def stratified(self, n_folds: int, rng: np.random.Generator) -> Array:
        fold = self.fold_numbers(n_folds, rng)
        return self.without_copies((TRAIN + (fold == np.unique(fold)[:, None])).astype(np.int8))

    def fold_numbers(self, n_folds: int, rng: np.random.Generator) -> Array:
        """(n_rows,): random folds, alike in their classes or their spread, that split no unit."""
        from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

        units = self.units if self.n_units > 1 else np.arange(len(self.units))
        n_units, strata = units.max() + 1, self.truth
        if strata.ndim == 2:
            strata = np.searchsorted(np.quantile(strata[:, 0], STRATA), strata[:, 0])
        by_rarity = np.argsort(-np.bincount(strata)[strata], kind="stable")
        unit_strata = np.zeros(n_units, int)
        unit_strata[units[by_rarity]] = strata[by_rarity]  # a unit counts for its rarest class
        n_folds, fold = min(n_folds, n_units), np.empty(len(units), int)
        kind = StratifiedKFold if np.bincount(unit_strata).max() >= n_folds else KFold
        splitter = kind(n_folds, shuffle=True, random_state=int(rng.integers(2**32)))
        with warnings_off():  # of classes with fewer rows than folds
            if self.grouped and n_units <= BALANCED_GROUPS and kind is StratifiedKFold:
                groups = rng.permutation(n_units)[units]
                pairs = StratifiedGroupKFold(n_folds).split(fold, strata, groups)
                for i, (_, rows) in enumerate(pairs):
                    fold[rows] = i
                return fold
            for i, (_, some) in enumerate(splitter.split(unit_strata, unit_strata)):
                fold[some] = i
        return fold[units]

    def without_copies(self, roles: Array) -> Array:
        """No fold trains on a copy of a row that it validates, whoever made the split."""
        if self.copies is None or len(np.unique(self.copies)) < 2:
            return roles
        roles = roles.copy()
        for fold in roles:
            fold[(fold == TRAIN) & np.isin(self.copies, self.copies[fold == VALID])] = 0
        if not (usable := (roles == TRAIN).any(axis=1)).any():
            raise AutoNNError(
                "Every training row is a copy of a row that validates. Remove the repeated rows."
            )
        return roles[usable]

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
        return self.without_copies(roles)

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
        cv = self.cv.roles() if isinstance(self.cv, UserSplitter) else self.cv
        if not isinstance(cv, np.ndarray):
            n_folds = cv if isinstance(cv, int) else self.n_units
            check_count(n_folds)
            timed = self.times is not None
            return self.chained(n_folds, 0.5, rng) if timed else self.stratified(n_folds, rng)
        roles = cv[(cv == TRAIN).any(axis=1) & (cv == VALID).any(axis=1)]
        if not len(roles):
            raise AutoNNError("cv gives no split with both training and validation rows.")
        for fold in roles:
            self.check(fold)
        return self.without_copies(roles)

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
            return rng.permutation(self.n_units)[self.units] % most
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
