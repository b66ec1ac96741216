"""A table and its settings, checked once and posed as one problem for each target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError, listed, suggestion
from autonn.networks.stack import Array
from autonn.options import Settings
from autonn.problem.costs import assays_and_prices
from autonn.problem.dataset import Dataset
from autonn.problem.objective import Objective, objective_of
from autonn.problem.splits import SplitRules, roles_of
from autonn.strategies.catalogue import STRATEGIES
from autonn.strategies.effort import EFFORTS
from autonn.strategies.space import Space
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import Strategy
from autonn.tables import screening
from autonn.tables.columns import Column
from autonn.tables.target import Target

MIN_ROWS = 10
"""Five outer folds of five inner folds each need about this many."""
NESTED_BELOW = 1000
"""With fewer rows, a fifth of them gives too wide an interval, and five more searches are cheap."""
LEARNABLE = 3
"""The rows that a class needs to be in a training, a validation and a held-out part."""


@dataclass(frozen=True)
class Problem:
    """One search's rows, which all have a target. `rows` gives their places in the table.

    set_aside : columns that were offered as inputs and cannot be, with the reason
    notes  : what was done to the data, in sentences
    memory : bytes that one stack of networks may take
    """

    dataset: Dataset
    target: Target
    columns: Sequence[Column]
    rows: Array
    weights: Array
    rules: SplitRules
    objective: Objective
    spec: SearchSpec
    strategy: type[Strategy]
    method: str
    committee: int
    memory: int
    set_aside: dict[str, str] = field(default_factory=dict)
    leaks: Sequence[str] = ()
    notes: Sequence[str] = ()


def pose(dataset: Dataset, target: Target, settings: Settings, space: Space, seed: int) -> Problem:
    if settings.strategy not in STRATEGIES:
        name = settings.strategy
        raise AutoNNError(f"There is no strategy {name!r}. {suggestion(name, STRATEGIES)}")
    notes: list[str] = []
    rows = usable_rows(dataset, target, space, notes)
    # A slice takes no copy of a table that is whole and in order.
    taken = slice(None) if np.array_equal(rows, np.arange(len(target.values))) else rows
    target = target.take(taken)
    target.check()
    columns, set_aside = usable_columns(dataset, taken)
    rules = rules_of(dataset, columns, target, rows, settings, notes)
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    method = settings.assessment
    if method == "auto":
        one_split = isinstance(rules.cv, np.ndarray) and len(rules.cv) == 1
        method = "nested" if len(rows) < NESTED_BELOW and not one_split else "holdout"
    spec = spec_of(dataset, columns, settings, space.for_task(bool(target.classes)), seed)
    STRATEGIES[settings.strategy].check(spec)
    leaks = screening.leaks(columns, target)
    notes += column_notes(columns, set_aside, leaks) + class_notes(target)
    return Problem(
        dataset=dataset,
        target=target,
        columns=columns,
        rows=rows,
        weights=weights / weights.mean(),
        rules=rules,
        objective=objective_of(target, weights, settings),
        spec=spec,
        strategy=STRATEGIES[settings.strategy],
        method=method,
        committee=settings.committee,
        memory=settings.memory * 2**20,
        set_aside=set_aside,
        leaks=leaks,
        notes=notes,
    )


def usable_rows(dataset: Dataset, target: Target, space: Space, notes: list[str]) -> Array:
    """In time order, if there is one."""
    tests = {"have no target": target.known}
    if dataset.weights is not None:
        tests["have the weight zero"] = dataset.weights > 0
    if space.preparation.drop_incomplete:
        filled = [~column.missing for column in dataset.columns if not column.missing.all()]
        tests["are incomplete"] = np.all([target.known, *filled], axis=0)
    usable = np.ones(len(target.values), bool)
    for reason, passed in tests.items():
        if count := np.count_nonzero(usable & ~passed):
            notes.append(f"Left out {count:,} of {len(usable):,} rows that {reason}.")
        usable &= passed
    rows = np.flatnonzero(usable)
    if len(rows) < MIN_ROWS:
        if target.classes and len(rows) > 1:
            target.take(rows).check()
        raise AutoNNError(
            f"Too few rows: a search of {target.name!r} needs at least {MIN_ROWS}, and has "
            f"{len(rows)} sample{'s' * (len(rows) != 1)}. {' '.join(notes) or 'Add rows.'}"
        )
    return rows if dataset.times is None else rows[np.argsort(dataset.times[rows], kind="stable")]


def usable_columns(dataset: Dataset, rows: Array | slice) -> tuple[list[Column], dict[str, str]]:
    columns, set_aside = [], {}
    for column in (each.take(rows) for each in dataset.columns):
        reason = screening.unusable(column, dataset.table.named)
        wanted = column.name in dataset.keep or (
            column.name in dataset.insisted and reason in ("id", "free text")
        )
        if reason and not wanted:
            set_aside[column.name] = reason
        else:
            columns.append(column)
    if not columns:
        reasons = "; ".join(f"{name!r} is {reason}" for name, reason in list(set_aside.items())[:8])
        raise AutoNNError(f"No column can be an input. {reasons or 'Only the target is left'}.")
    return columns, set_aside


def rules_of(
    dataset: Dataset,
    columns: Sequence[Column],
    target: Target,
    rows: Array,
    settings: Settings,
    notes: list[str],
) -> SplitRules:
    if dataset.groups is not None:
        units = pd.factorize(dataset.groups[rows])[0]
        if units.max() < 2:
            raise AutoNNError(
                f"Validation needs at least 3 groups, and there are {units.max() + 1}."
            )
    else:
        units = screening.repeats(columns, len(rows))
        n_repeats = len(rows) - units.max() - 1
        if n_repeats > len(rows) / 2 or dataset.times is not None:
            units = np.arange(len(rows))
        elif n_repeats and (settings.cv is None or isinstance(settings.cv, Integral | str)):
            notes.append(
                f"Rows that repeat another's inputs stay on its side of every split: {n_repeats:,}."
            )
    times = None if dataset.times is None else dataset.times[rows]
    cv = folds_of(settings.cv, len(dataset.table), rows)
    rules = SplitRules(target.values, units, dataset.groups is not None, times, settings.gap, cv)
    if cv is not None:
        rules.given(np.random.default_rng(0))
    return rules


def folds_of(cv: Any, n_rows: int, rows: Array) -> Any:
    """`cv` in one of the forms that a `SplitRules` takes."""
    if cv is None or (isinstance(cv, str) and cv == "loo"):
        return cv
    if isinstance(cv, Integral | str):
        if not str(cv).isdigit() or int(cv) < 2:
            raise AutoNNError(f"cv must be 2 or more folds, 'loo' or a splitter, and is {cv!r}.")
        return int(cv)
    if hasattr(cv, "split") and not hasattr(cv, "test_fold"):
        return cv
    try:
        return roles_of(cv.split() if hasattr(cv, "split") else cv, n_rows)[:, rows]
    except (TypeError, ValueError, IndexError) as error:
        raise AutoNNError(f"cv is neither a splitter nor pairs of row numbers: {error}") from None


def spec_of(
    dataset: Dataset, columns: Sequence[Column], settings: Settings, space: Space, seed: int
) -> SearchSpec:
    names = [column.name for column in columns]
    keep = tuple(i for i, name in enumerate(names) if name in dataset.keep)
    if settings.max_inputs and len(keep) > settings.max_inputs:
        raise AutoNNError(
            f"keep names {len(keep)} columns, but max_inputs is {settings.max_inputs}."
        )
    budgets = {
        name: getattr(settings, name)
        for name in ("population", "generations", "patience", "trials")
    }
    effort = replace(
        EFFORTS[settings.effort], **{k: int(v) for k, v in budgets.items() if v is not None}
    )
    if settings.generations is not None:  # asked for, so not to be cut short by the budget
        effort = replace(effort, work=math.inf)
    spec = SearchSpec(
        len(columns), space, effort, seed, keep, settings.max_inputs and int(settings.max_inputs)
    )
    if settings.input_costs is None:
        return spec
    assays, prices = assays_and_prices(settings.input_costs, dataset.table.names, names)
    return replace(spec, assays=assays, prices=prices)


def column_notes(
    columns: Sequence[Column], set_aside: dict[str, str], leaks: Sequence[str]
) -> list[str]:
    lists = {
        f"Set aside as {reason}": [name for name in set_aside if set_aside[name] == reason]
        for reason in dict.fromkeys(set_aside.values())
    }
    lists["Missing cells are filled in"] = [c.name for c in columns if c.missing.any()]
    lists["Infinite values count as missing in"] = [c.name for c in columns if c.n_infinite]
    lists["Possible leak, as it alone predicts the target almost perfectly"] = list(leaks)
    return [f"{lead}: {listed(names)}." for lead, names in lists.items() if names]


def class_notes(target: Target) -> list[str]:
    if not target.classes:
        return []
    counts = np.bincount(target.values, minlength=len(target.classes))
    rare = [label for label, count in zip(target.classes, counts, strict=True) if count < LEARNABLE]
    return [
        f"Classes with under {LEARNABLE} rows are kept, and can hardly be learnt: {listed(rare)}."
    ] * bool(rare)
