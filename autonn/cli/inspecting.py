"""The inspect command: what a search would make of a table. It flags, and changes nothing."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from autonn.cli.parser import given
from autonn.errors import AutoNNError, printable
from autonn.options import Notation, Roles, Settings
from autonn.problem import dataset
from autonn.problem.screened import REPEATED_ID
from autonn.report.terminal import aligned
from autonn.report.wording import counted, names, number
from autonn.tables import dates, profile
from autonn.tables.columns import Column, typed
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number
from autonn.tables.encoding.preparation import Preparation
from autonn.tables.screening.copies import NearCopies
from autonn.tables.screening.leaks import leaks
from autonn.tables.screening.outliers import find_outliers
from autonn.tables.screening.subjects import repeated_ids
from autonn.tables.screening.unusable import unusable
from autonn.tables.target import Target, from_column


def inspect(options: Namespace) -> None:
    settings, roles = Settings(**given(options, Settings)), Roles(**given(options, Roles))
    table = dataset.read(options.file, Notation(**given(options, Notation)), settings, roles)
    codes = dataset.code_columns(table.names, settings)
    columns, refusals = {}, {}
    for name in table.names.names:
        try:
            columns[name] = dataset.typed_input(table, name, codes)
        except AutoNNError as error:
            columns[name], refusals[name] = typed(table, name, "category"), str(error)
    target_names = dataset.target_names(table.names, roles)
    targets = [
        from_column(table, name, roles.task) for name in target_names if name not in refusals
    ]
    uses = dict.fromkeys(columns, "dropped")
    for name in dataset.offered_inputs(table, roles, set(target_names), []):
        reason = unusable(columns[name], True)
        uses[name] = f"set aside: {reason}" if reason else use_of(columns[name])
    uses |= {t.name: f"target: {t.task}" for t in targets}
    uses |= dict.fromkeys(refusals, "refused: see below")
    uses |= {t.name: "target: empty" for t in targets if not t.known.any()}
    targets = [target for target in targets if target.known.any()]
    inputs = [column for name, column in columns.items() if uses[name].startswith("input")]
    for target in targets[:1]:
        for each in repeated_ids(known(inputs, target), target.take(target.known), set()):
            if not each.is_quantity:
                uses[each.column] = f"set aside: {REPEATED_ID}, for --group"
    inputs = [column for column in inputs if uses[column.name].startswith("input")]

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


def known(columns: Sequence[Column], target: Target) -> list[Column]:
    """On the rows that have the target."""
    return [column.take(target.known) for column in columns]


def described(column: Column) -> tuple[str, str, str, str, str]:
    values = column.values[~column.missing]
    if column.kind == "category":
        span = names([level[:20] for level in column.levels], 2 if len(column.levels) > 3 else 3)
    else:
        show = dates.written if column.kind == "date" else number
        span = f"{show(values.min())} to {show(values.max())}" if len(values) else ""
    return (
        column.name,
        column.kind,
        f"{len(column.values) - len(values):,}",
        f"{len(np.unique(values)):,}",
        span,
    )


def use_of(column: Column) -> str:
    gaps = bool(column.missing.any())
    if column.kind != "category":
        calendar = Number.fit(column, Preparation()).calendar
        parts = ["trend" if column.kind == "date" else "scaled"]
        parts += calendar.described(column.kind) + ["gaps filled and marked"] * gaps
    else:
        category = Category.fit(column, Preparation())
        rare = "each with its own effect" if category.needs_effects else "pooled"
        parts = ["one-hot"] + [f"{category.n_pooled} rare levels {rare}"] * bool(category.n_pooled)
        parts += ["gaps as a level"] * gaps
    return f"input: {', '.join(parts)}"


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
    wild, too_good = [], []
    for target in targets:
        columns, values = known(inputs, target), target.take(target.known)
        for each in find_outliers(columns, values):
            shown = names([number(value) for value in each.values], 3)
            wild += at(np.flatnonzero(target.known)[each.rows], f"{each.column}: {shown}")
        too_good += [
            f"{n} alone predicts {target.name} almost perfectly" for n in leaks(columns, values)
        ]
    return {
        "Duplicates": repeats,
        "Columns that say the same": sets_of_copies(inputs, len(row_numbers)),
        "Wild values, whose rows a search leaves out": list(dict.fromkeys(wild)),
        "Unlikely values": unlikely,
        "Outliers (local outlier factor)": outlying,
        "Possible leaks": too_good,
    }


def sets_of_copies(inputs: Sequence[Column], n_rows: int) -> list[str]:
    lines, seen = [], set[int]()
    for i, others in NearCopies(inputs, np.arange(n_rows)).of(range(len(inputs))).items():
        if i not in seen and (new := [j for j in others if j not in seen]):
            seen.update([i, *new])
            lines.append(f"{inputs[i].name}: copied by {names([inputs[j].name for j in new])}")
    return lines
