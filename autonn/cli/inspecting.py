"""The inspect command: what a search would make of a table. It flags, and changes nothing."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from autonn.cli.parser import given
from autonn.errors import AutoNNError
from autonn.options import Notation, Roles, Settings
from autonn.problem import dataset
from autonn.report.terminal import aligned, printable
from autonn.report.wording import counted, names, number
from autonn.tables import dates, profile, screening
from autonn.tables.columns import Column, typed
from autonn.tables.encoder import Category, Preparation
from autonn.tables.target import Target, from_column


def inspect(options: Namespace) -> None:
    settings, roles = Settings(**given(options, Settings)), Roles(**given(options, Roles))
    table = dataset.read(options.file, Notation(**given(options, Notation)), settings)
    codes = dataset.code_columns(table.names, settings)
    columns, refusals = {}, {}
    for name in table.names.names:
        try:
            columns[name] = typed(table, name, "category" if name in codes else None)
        except AutoNNError as error:
            columns[name], refusals[name] = typed(table, name, "category"), str(error)
    target_names = dataset.target_names(table.names, roles)
    targets = [
        from_column(table, name, roles.task) for name in target_names if name not in refusals
    ]
    uses = dict.fromkeys(columns, "dropped")
    for name in dataset.offered_inputs(table, roles, set(target_names), []):
        reason = screening.unusable(columns[name], True)
        uses[name] = f"set aside: {reason}" if reason else use_of(columns[name])
    uses |= {t.name: f"target: {t.task}" for t in targets}
    uses |= dict.fromkeys(refusals, "refused: see below")
    inputs = [column for name, column in columns.items() if uses[name].startswith("input")]

    rows = [(*described(column), uses[name]) for name, column in columns.items()]
    lines = [f"{counted(len(table), 'row')}, {counted(len(columns), 'column')}", ""]
    lines += aligned(
        [("column", "type", "missing", "distinct", "range", "a search would make it"), *rows], ""
    )
    sections = {"Refused": list(refusals.values())} if refusals else {}
    sections |= flags(inputs, targets, table.frame.index.to_numpy() + 1)
    for title, found in sections.items():
        lines += ["", title, *(f"  {line}" for line in found or ["none"])]
    print(printable("\n".join(lines)))


def described(column: Column) -> tuple[str, str, str, str, str]:
    known = column.values[~column.missing]
    if column.kind == "category":
        span = names([level[:20] for level in column.levels], 2 if len(column.levels) > 3 else 3)
    else:
        show = dates.written if column.kind == "date" else number
        span = f"{show(known.min())} to {show(known.max())}" if len(known) else ""
    return (
        column.name,
        column.kind,
        f"{len(column.values) - len(known):,}",
        f"{len(np.unique(known)):,}",
        span,
    )


def use_of(column: Column) -> str:
    gaps = bool(column.missing.any())
    if column.kind != "category":
        return "input: scaled" + ", gaps filled and marked" * gaps
    slots = Category.fit(column, Preparation()).slots[:-1]
    pooled = len(slots) - len(set(slots))
    return (
        "input: one-hot"
        + f", {pooled + 1} rare levels pooled" * bool(pooled)
        + ", gaps as a level" * gaps
    )


def flags(
    inputs: Sequence[Column], targets: Sequence[Target], row_numbers: np.ndarray
) -> dict[str, list[str]]:
    def at(places: np.ndarray, text: str) -> list[str]:
        """A line about some rows, or none if there are none."""
        first = ", ".join(map(str, row_numbers[places[:5]])) + ", ..." * (len(places) > 5)
        return [f"{text} (data row{'s' * (len(places) > 1)} {first})"] if len(places) else []

    copies, conflicts = profile.duplicates(inputs, targets, len(row_numbers))
    repeats = at(copies, f"Exact repeats: {len(copies):,}")
    repeats += at(conflicts, f"Repeated inputs with another target: {len(conflicts):,}")
    unlikely = []
    for column in inputs:
        if column.kind == "number" and len(far := profile.far_out(column)):
            farthest = number(column.values[far[0]])
            text = f"{len(far):,} over 3 standard deviations out, as far as {farthest}"
            unlikely += at(far, f"{column.name}: {text}")
        for rare, common in profile.misspellings(column):
            unlikely.append(f"{column.name}: {rare!r} may be a misspelling of {common!r}")
    outliers, n_looked = profile.outliers(inputs, len(row_numbers))
    outlying = at(outliers, f"{len(outliers):,} of the {n_looked:,} rows looked at, worst first")
    leaks = []
    for target in targets:
        columns = [column.take(target.known) for column in inputs]
        for name in screening.leaks(columns, target.take(target.known)):
            leaks.append(f"{name} alone predicts {target.name} almost perfectly")
    return {
        "Duplicates": repeats,
        "Unlikely values": unlikely,
        "Outliers (local outlier factor)": outlying,
        "Possible leaks": leaks,
    }
