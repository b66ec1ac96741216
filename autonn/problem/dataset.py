"""Gives each column of a table its role: input, target, group, weight or time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError, listed
from autonn.model.schema import Schema
from autonn.options import Notation, Roles, Settings
from autonn.problem.amounts import exposure_of
from autonn.problem.directions import directed_input, directions_of
from autonn.sampling import Array
from autonn.tables.columns import NO_CODEBOOK, Column, typed
from autonn.tables.reading import reader
from autonn.tables.reading.layout import without_empty_rows
from autonn.tables.reading.table import Codebook, Reading, Table
from autonn.tables.screening.codes import named_as_code
from autonn.tables.target import Target, from_column
from autonn.tables.text import Names, tidy


@dataclass(frozen=True)
class FitArguments:
    """What `fit` is handed. `X` is the table as it came."""

    X: Any
    target: Target
    weights: Any = None
    groups: Any = None


@dataclass(frozen=True)
class Dataset:
    """A table whose columns have their roles and types.

    offered  : the columns that an array has to hold at prediction time
    given_X  : the table as `fit` was handed it; `given_groups` are the groups' own labels
    insisted : inputs that were named exactly, and so are not set aside as ids
    cv       : as it was given, but a generator as a list, since each target needs it
    directions : 1 for each input that is increasing, and -1 for each that is decreasing
    """

    table: Table
    targets: Sequence[Target]
    offered: Sequence[str]
    columns: Sequence[Column]
    keep: frozenset[str]
    insisted: frozenset[str]
    weights: Array | None
    groups: Array | None
    times: Array | None
    time_column: str | None
    given_X: Any
    given_groups: Array
    cv: Any
    directions: dict[str, int]
    exposure: Column | None

    def user_rows(self) -> Any:
        """The inputs as a user's scorer or splitter expects them."""
        return self.table.frame[list(self.offered)] if self.given_X is None else self.given_X

    def schema(self, target: Target, inputs: Collection[str]) -> Schema:
        """For the models of `target`, which have these inputs between them."""
        table, offered = self.table, set(self.offered)
        used = [column for column in self.columns if column.name in inputs]
        spellings = {column.name: column.spellings for column in used}
        spellings |= dict.fromkeys(target.names, target.spellings)
        codebooks = {}
        for name, own in spellings.items():
            declared = table.codebooks.get(name, NO_CODEBOOK)
            if own or declared is not NO_CODEBOOK:
                codebooks[name] = Codebook(declared.labels | own, declared.missing)
        return Schema(
            targets=list(target.names),
            classes=list(target.classes),
            columns=list(self.offered),
            named=table.named,
            other_columns=[name for name in table.names.names if name not in offered],
            header=table.names.names,
            notation=table.notation,
            separator=table.separator,
            codebooks=codebooks,
            with_gaps=[column.name for column in used if column.missing.any()],
            exposure=self.exposure.name if self.exposure else None,
        )


def read(
    source: Any, notation: Notation, settings: Settings, roles: Roles, has_y: bool = False
) -> Table:
    """A table, with the columns that may hold labels or codes left as they were typed.

    has_y : whether the target is given apart, row by row, so that even an empty row has to stay
    """

    def as_typed(header: Sequence[str]) -> set[str]:
        names = Names(filter(None, header))
        special = (name for name in (roles.group, settings.time) if isinstance(name, str))
        targets = [] if has_y or roles.task == "regression" else target_names(names, roles)
        return {*code_columns(names, settings), *targets, *chain(*map(names.near, special))}

    table = reader.read(source, Reading(notation, as_typed))
    return without_empty_rows(table) if table.from_file and not has_y else table


def code_columns(names: Names, settings: Settings) -> set[str]:
    """The columns whose numbers the user has declared to be codes."""
    return set(names.many(settings.categorical, "The categorical column"))


def typed_input(table: Table, name: str, codes: set[str]) -> Column:
    column = typed(table, name, "category" if name in codes else None)
    return typed(table, name, "category") if named_as_code(column) else column


def dataset_of(
    table: Table, roles: Roles, settings: Settings, given: FitArguments | None = None
) -> Dataset:
    names = table.names
    if given and len(given.target.values) != len(table):
        counts = f"X has {len(table)} rows and y has {len(given.target.values)}"
        raise AutoNNError(f"Found inconsistent numbers of samples: {counts}.")
    targets = [given.target] if given else targets_of(table, roles)
    special = {"group": roles.group, "weight": roles.weight, "time": settings.time}
    special["exposure"] = roles.exposure
    special = {
        role: names.many([name], f"The {role} column")[0]
        for role, name in special.items()
        if name is not None and not isinstance(name, bool)
    }
    taken = {name for role, name in special.items() if role != "time"}
    taken.update(() if given else (name for target in targets for name in target.names))
    keep = names.many(settings.keep, "The kept column")
    inputs = offered_inputs(table, roles, taken, keep)
    codes = code_columns(names, settings)
    directions = directions_of(names, settings, inputs)
    columns = [
        directed_input(table, name, codes)
        if name in directions
        else typed_input(table, name, codes)
        for name in inputs
    ]

    weights, groups = (given.weights, given.groups) if given else (None, None)
    times = np.arange(len(table), dtype=float) if settings.time is True else None
    if "weight" in special:
        weights = typed(table, special["weight"], "number").values
    if "group" in special:
        groups = complete(typed(table, special["group"], "category"), table)
    if "time" in special:
        times = times_of(table, special["time"])
    listed_inputs = [roles.inputs] if isinstance(roles.inputs, str) else roles.inputs
    return Dataset(
        table=table,
        targets=targets,
        offered=names.names if given else inputs,
        columns=columns,
        keep=frozenset(keep),
        insisted=frozenset(map(tidy, () if listed_inputs is None else listed_inputs)),
        weights=checked_weights(weights, len(table)),
        groups=checked_groups(groups, len(table)),
        times=times,
        time_column=special.get("time"),
        given_groups=np.asarray(
            table.frame[special["group"]] if "group" in special else groups
        ).ravel(),
        cv=list(settings.cv) if isinstance(settings.cv, Iterator) else settings.cv,
        directions=directions,
        exposure=exposure_of(table, special["exposure"], targets) if roles.exposure else None,
        given_X=given.X if given and not reader.is_path(given.X) else None,
    )


def offered_inputs(table: Table, roles: Roles, taken: set[str], keep: Sequence[str]) -> list[str]:
    """In the table's order, and without the columns that have `taken` another role."""
    names = table.names
    taken = taken.union(names.many(roles.drop, "The dropped column"))
    if clash := [name for name in keep if name in taken]:
        raise AutoNNError(f"{listed(clash)} cannot be kept: it is dropped, or has another role.")
    wanted = {
        *keep,
        *(names.names if roles.inputs is None else names.many(roles.inputs, "The input")),
    }
    return [name for name in names.names if name in wanted and name not in taken]


def target_names(names: Names, roles: Roles) -> list[str]:
    return names.many(roles.target, "The target") or names.names[-1:]


def targets_of(table: Table, roles: Roles) -> list[Target]:
    names = target_names(table.names, roles)
    if not roles.shared_inputs or len(names) == 1:
        task = roles.task or ("regression" if roles.exposure else None)
        return [from_column(table, name, task) for name in names]
    numbers = [from_column(table, name, "regression").values for name in names]
    return [Target(tuple(names), np.hstack(numbers))]


def complete(column: Column, table: Table) -> Array:
    if column.missing.any():
        row = table.frame.index[column.missing.argmax()] + 1
        raise AutoNNError(
            f"Column {column.name!r} is empty in data row {row}. Splits need it in every row."
        )
    return column.values


def times_of(table: Table, name: str) -> Array:
    column = typed(table, name)
    if column.kind == "category":
        raise AutoNNError(
            f"The time column {name!r} holds text, like {column.levels[0]!r}, which has no order. "
            "Give numbers or dates, or time=True (--time alone) if the rows are in order."
        )
    return complete(column, table)


def checked_weights(weights: Any, n_rows: int) -> Array | None:
    if weights is None:
        return None
    values = np.asarray(weights, float)
    values = np.full(n_rows, values) if values.ndim == 0 else values
    if values.shape != (n_rows,):
        raise AutoNNError(f"Expected {n_rows} sample weights, and got the shape {values.shape}.")
    if not (valid := np.isfinite(values) & (values >= 0)).all():
        row = int(valid.argmin())
        raise AutoNNError(
            f"The weight in data row {row + 1} is {values[row]}. Weights are 0 or more."
        )
    return values


def checked_groups(groups: Any, n_rows: int) -> Array | None:
    if groups is None:
        return None
    codes = pd.factorize(np.asarray(groups).ravel())[0]
    if len(codes) != n_rows or codes.min() < 0:
        raise AutoNNError(
            f"Expected a group for each of {n_rows} rows, and got {(codes >= 0).sum()}."
        )
    return codes
