"""A table and its settings, checked once and posed as one problem for each target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autonn.errors import AutoNNError, suggestion
from autonn.options import Settings
from autonn.problem.amounts import power_of
from autonn.problem.costs import assays_and_prices
from autonn.problem.dataset import Dataset
from autonn.problem.directions import monotone
from autonn.problem.notes import notes_on
from autonn.problem.objective import Objective, objective_of
from autonn.problem.screened import screen
from autonn.problem.splits import SplitRules
from autonn.problem.validation import Method, method_of, rules_of
from autonn.sampling import Array
from autonn.strategies.catalogue import STRATEGIES, strategy_for
from autonn.strategies.effort import EFFORTS, Effort
from autonn.strategies.space import Space
from autonn.strategies.spec import SearchSpec
from autonn.strategies.strategy import Strategy
from autonn.tables.columns import Column
from autonn.tables.screening.leaks import leaks
from autonn.tables.target import Target


@dataclass(frozen=True)
class OutlyingRows:
    """Rows with a wild value. Nothing is trained on them, and they are scored apart."""

    rows: Array
    truth: Array
    weights: Array
    exposure: Array


@dataclass(frozen=True)
class Problem:
    """One search's rows, which all have a target. `rows` gives their places in the table.

    set_aside : columns that were offered as inputs and cannot be, with the reason
    exposure  : (n_rows,), to which the target is proportional; else ones
    power     : of the Tweedie loss, if its networks may have a log link; else 0
    notes     : what was done to the data, in sentences
    memory    : bytes that one stack of networks may take
    """

    dataset: Dataset
    target: Target
    columns: Sequence[Column]
    rows: Array
    weights: Array
    exposure: Array
    power: float
    outlying: OutlyingRows
    rules: SplitRules
    objective: Objective
    spec: SearchSpec
    strategy: type[Strategy]
    method: Method
    memory: int
    set_aside: dict[str, str]
    leaks: list[str]
    notes: list[str]

    @property
    def target_range(self) -> list[float]:
        """Of numbers, for each unit of exposure."""
        if self.target.classes:
            return []
        rates = self.target.values / self.exposure[:, None]
        return [float(rates.min()), float(rates.max())]


def pose(dataset: Dataset, target: Target, settings: Settings, space: Space, seed: int) -> Problem:
    if settings.strategy not in STRATEGIES:
        name = settings.strategy
        raise AutoNNError(f"There is no strategy {name!r}. {suggestion(name, STRATEGIES)}")
    screened = screen(dataset, target, space.preparation.drop_incomplete)
    if not settings.keep_outliers:
        screened = screened.without_outliers(dataset.exposure)
    rows, outlying = screened.rows, screened.outlying_rows
    weights = np.ones(len(dataset.table)) if dataset.weights is None else dataset.weights
    weights = weights / weights[rows].mean()
    rules = rules_of(dataset, screened, settings)
    exposure = dataset.exposure.values if dataset.exposure else np.ones(len(dataset.table))
    space = space.for_task(bool(target.classes))
    space, left_out = monotone(space) if dataset.directions else (space, [])
    spec = spec_of(dataset, screened.columns, settings, space, seed)
    strategy = strategy_for(settings.strategy, spec.space)
    strategy.check(spec)
    too_good = leaks(
        [c for c in screened.columns if c.name != dataset.time_column], screened.target
    )
    return Problem(
        dataset=dataset,
        target=screened.target,
        columns=screened.columns,
        rows=rows,
        weights=weights[rows],
        exposure=exposure[rows],
        power=power_of(screened.target, bool(dataset.exposure)) * (space.families == ["mlp"]),
        outlying=OutlyingRows(
            outlying, target.values[outlying], weights[outlying], exposure[outlying]
        ),
        rules=rules,
        objective=objective_of(screened.target, weights[rows], rows, dataset, settings),
        spec=spec,
        strategy=strategy,
        method=method_of(settings.assessment, rules),
        memory=settings.memory * 2**20,
        set_aside=screened.set_aside,
        leaks=too_good,
        notes=[*notes_on(dataset, screened, rules, too_good), *left_out],
    )


def spec_of(
    dataset: Dataset, columns: Sequence[Column], settings: Settings, space: Space, seed: int
) -> SearchSpec:
    names = [column.name for column in columns]
    keep = tuple(i for i, name in enumerate(names) if name in dataset.keep)
    if settings.max_inputs and len(keep) > settings.max_inputs:
        raise AutoNNError(
            f"keep names {len(keep)} columns, but max_inputs is {settings.max_inputs}."
        )
    if settings.max_weights and not space.distils:
        raise AutoNNError(
            "max_weights needs a space with the family 'mlp', and numbers other than 'whitened'."
        )
    spec = SearchSpec(
        n_inputs=len(columns),
        space=space,
        effort=effort_of(settings),
        seed=seed,
        keep=keep,
        max_inputs=settings.max_inputs and int(settings.max_inputs),
        max_weights=settings.max_weights and int(settings.max_weights),
        tolerance=float(settings.tolerance),
        committee=int(settings.committee),
        exposed=dataset.exposure is not None,
    )
    if settings.input_costs is None:
        return spec
    assays, prices = assays_and_prices(settings.input_costs, dataset.table.names, names)
    return replace(spec, assays=assays, prices=prices)


def effort_of(settings: Settings) -> Effort:
    given = {name: getattr(settings, name) for name in ("population", "generations", "patience")}
    budgets: dict[str, Any] = {name: int(n) for name, n in given.items() if n is not None}
    effort = EFFORTS[settings.effort]
    effort = replace(effort, evolution=replace(effort.evolution, **budgets), **budgets)
    if settings.generations is not None:  # asked for, so not to be cut short by the budget
        effort = replace(effort, work=math.inf)
    return (
        effort
        if settings.trials is None
        else replace(effort, trials=int(settings.trials), least_tuned=0)
    )
