"""From the options and the rows to how they are split and scored."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError
from autonn.options import Settings
from autonn.problem.dataset import Dataset
from autonn.problem.notes import LEARNABLE
from autonn.problem.screened import Screened
from autonn.problem.splits import SplitRules, UserSplitter, roles_of
from autonn.sampling import Array
from autonn.tables.screening.repeats import first_rows, originals

Method = Literal["nested", "holdout", "none"]
NESTED_ROWS, NESTED_GROUPS, NESTED_CASES = 1000, 100, 800
"""A holdout of a fifth says too little with fewer distinct rows than the first, fewer groups than
the second, or a class with fewer rows than the third over the number of classes."""


def rules_of(dataset: Dataset, screened: Screened, settings: Settings) -> SplitRules:
    rows, target = screened.rows, screened.target
    copies = originals(screened.columns, target)
    rules = SplitRules(
        truth=target.values,
        units=copies,
        times=None if dataset.times is None else dataset.times[rows],
        gap=settings.gap,
        cv=folds_of(dataset, screened),
        copies=copies if copies.max() < len(rows) - 1 else None,
    )
    if dataset.groups is not None:
        rules = replace(rules, units=pd.factorize(dataset.groups[rows])[0], grouped=True)
        if rules.n_units < 3:
            raise AutoNNError(f"Validation needs at least 3 groups, and there are {rules.n_units}.")
    elif screened.subjects and rules.times is None and not rules.has_user_folds:
        rules = replace(rules, units=pd.factorize(screened.subjects.numbers)[0], grouped=True)
    if rules.cv is not None:
        rules.given(np.random.default_rng(0))
    return rules


def method_of(assessment: Any, rules: SplitRules) -> Method:
    if assessment != "auto":
        return assessment
    distinct = rules.truth if rules.copies is None else rules.truth[first_rows(rules.copies)]
    scarce = len(distinct) < NESTED_ROWS or (rules.grouped and rules.n_units < NESTED_GROUPS)
    if rules.truth.ndim == 1:
        counts = np.bincount(distinct)
        counts = counts[counts >= min(LEARNABLE, np.sort(counts)[-2:][0])]
        scarce |= counts.min() < NESTED_CASES / len(counts)
    return "nested" if scarce and not rules.is_one_split else "holdout"


def folds_of(dataset: Dataset, screened: Screened) -> int | str | UserSplitter | Array | None:
    cv = dataset.cv
    if isinstance(cv, list) and not cv:
        raise AutoNNError("cv has no splits. A generator is spent after one fit, so give a list.")
    if cv is None or (isinstance(cv, str) and cv == "loo"):
        return cv
    if isinstance(cv, Integral | str):
        if not str(cv).isdigit() or int(cv) < 2:
            raise AutoNNError(f"cv must be 2 or more folds, 'loo' or a splitter, and is {cv!r}.")
        return int(cv)
    if hasattr(cv, "split") and not hasattr(cv, "test_fold"):
        groups = None if dataset.groups is None else dataset.given_groups[screened.rows]
        return UserSplitter(cv, dataset.user_rows(), screened.rows, screened.target.labels, groups)
    try:
        pairs = cv.split() if hasattr(cv, "split") else cv
        return roles_of(pairs, len(dataset.table))[:, screened.rows]
    except (TypeError, ValueError, IndexError) as error:
        raise AutoNNError(f"cv is neither a splitter nor pairs of row numbers: {error}") from None
