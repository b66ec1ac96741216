"""Parts a table's rows by one of its columns: by label, by quartile, or by period."""

from itertools import pairwise

import numpy as np

from autonn.errors import AutoNNError
from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.label_order import in_order
from autonn.tables.showing import shown

MOST_LABELS, MOST_VALUES, MOST_PERIODS = 60, 12, 24
"""A number with more distinct values is cut at its quartiles."""


def subgroups_of(column: Column) -> dict[str, Array]:
    """The rows of each, by its label."""
    values, known = column.values, np.unique(column.values[~column.missing])
    if column.kind == "category":
        if len(known) > MOST_LABELS:
            raise AutoNNError(
                f"{column.name!r} has {len(known):,} labels, and subgroups can be made of at most "
                f"{MOST_LABELS}."
            )
        place = {column.levels[code]: code for code in known}
        found = {label: values == place[label] for label in in_order(list(place))}
    elif column.kind == "date":
        days = np.floor(values).astype("datetime64[D]")
        for unit in "DMY":
            periods = days.astype(f"datetime64[{unit}]")
            if len(present := np.unique(periods[~column.missing])) <= MOST_PERIODS:
                break
        found = {str(period): periods == period for period in present}
    elif len(known) <= MOST_VALUES:
        found = {shown(column, value): values == value for value in known}
    else:
        cuts = np.unique(np.nanquantile(values, [0.25, 0.5, 0.75, 1]))
        parts = [(low < values) & (values <= high) for low, high in pairwise([-np.inf, *cuts])]
        found = {span(column, values[rows]): rows for rows in parts if rows.any()}
    found |= {"(missing)": column.missing}
    return {label: np.flatnonzero(rows) for label, rows in found.items() if rows.any()}


def span(column: Column, values: Array) -> str:
    return " to ".join(dict.fromkeys(shown(column, end(values)) for end in (np.nanmin, np.nanmax)))
