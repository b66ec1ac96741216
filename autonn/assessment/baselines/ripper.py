"""RIPPER (Cohen 1995), by wittgenstein, as a classifier of any number of classes.

wittgenstein learns one class against the rest, and only tests for equality. So each number becomes
some tests against its deciles, and the classes are learnt in turn, the rarest first.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from autonn.sampling import Array

DECILES = np.arange(1, 10) / 10


@dataclass(frozen=True)
class Condition:
    feature: int
    threshold: float
    is_above: bool

    def holds(self, X: Array) -> Array:
        return (X[:, self.feature] > self.threshold) == self.is_above


class Ripper(BaseEstimator):
    """rules_  : the first whose conditions all hold decides. The last has none.
    counts_ : (n_rules, n_classes), the training rows that each decides
    """

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        tests = [Condition(i, cut, True) for i, values in enumerate(X.T) for cut in cuts_of(values)]
        answers = np.array([test.holds(X) for test in tests]).T
        self.rules_, left = list[Sequence[Condition]](), np.ones(len(y), bool)
        for label in np.argsort(np.bincount(y), kind="stable")[:-1]:
            if tests and 0 < np.count_nonzero(y[left] == label) < np.count_nonzero(left):
                self.rules_ += rules_for(answers[left], y[left] == label, tests)
                left = self.deciding(X) == len(self.rules_)
        self.rules_.append([])
        self.counts_ = np.zeros((len(self.rules_), len(self.classes_)))
        np.add.at(self.counts_, (self.deciding(X), y), 1)
        return self

    def deciding(self, X: Array) -> Array:
        """The place of each row's rule; one past the last if none holds."""
        found = np.full(len(X), len(self.rules_))
        for place, rule in reversed(list(enumerate(self.rules_))):
            found[np.all([np.ones(len(X), bool), *(each.holds(X) for each in rule)], axis=0)] = (
                place
            )
        return found

    def predict_proba(self, X: Array) -> Array:
        """The shares among a rule's training rows, with Laplace's correction."""
        counts = self.counts_[self.deciding(X)] + 1
        return counts / counts.sum(axis=1, keepdims=True)


def cuts_of(values: Array) -> list[float]:
    """Halfway between two values."""
    distinct = np.unique(values)
    above = np.searchsorted(distinct, np.quantile(values, DECILES), "right")
    above = np.unique(np.minimum(above, len(distinct) - 1))
    return [float(distinct[i - 1 : i + 1].mean()) for i in above if i]


def rules_for(answers: Array, is_own: Array, tests: list[Condition]) -> list[list[Condition]]:
    from wittgenstein import RIPPER

    model = RIPPER(random_state=0)
    with warnings.catch_warnings(record=True):  # that it found no rule, which passes any filter
        model.fit(pd.DataFrame(answers.astype(int)), is_own.astype(int), pos_class=1)
    return [
        [
            Condition(tests[c.feature].feature, tests[c.feature].threshold, bool(c.val))
            for c in rule.conds
        ]
        for rule in model.ruleset_.rules
    ]
