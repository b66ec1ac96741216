"""What each input costs to measure."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autonn.errors import AutoNNError, listed
from autonn.options import number_by_name
from autonn.tables.columns import typed
from autonn.tables.reading import reader
from autonn.tables.reading.layout import without_empty_rows
from autonn.tables.reading.table import Reading, Table
from autonn.tables.text import Names, tidy


def assays_and_prices(
    given: Any, names: Names, inputs: Sequence[str]
) -> tuple[list[int], list[float]]:
    """The assay of each input, and the price of each assay. Exact names win over patterns."""
    if reader.is_path(given) or hasattr(given, "columns"):
        rows = price_list(without_empty_rows(reader.read(given, Reading(text=set))))
    else:
        rows = [(name, "", price) for name, price in number_by_name(given, "input_costs").items()]
    assay_of: dict[str, tuple[str, str]] = {}
    price_of: dict[tuple[str, str], float] = {}
    for pattern, assay, price in sorted(rows, key=lambda row: bool(names.near(tidy(row[0])))):
        for name in names.many(pattern, "The priced input"):
            assay_of[name] = key = (assay, "" if assay else name)
            if assay and price_of.get(key, price) != price:
                raise AutoNNError(
                    f"The assay {assay!r} has two prices, {price_of[key]:g} and {price:g}."
                )
            price_of[key] = price
    if unpriced := [name for name in inputs if name not in assay_of]:
        raise AutoNNError(
            f"input_costs has no price for {listed(unpriced)}. Add them, or a price for '*'."
        )
    place = {key: i for i, key in enumerate(price_of)}
    return [place[assay_of[name]] for name in inputs], list(price_of.values())


def price_list(table: Table) -> list[tuple[str, str, float]]:
    role = "The price list's column"
    columns = table.frame[table.names.one("column", role)].tolist()
    prices = typed(table, table.names.one("price", role), "number").values
    if not (prices >= 0).all():
        bad = columns[int(np.argmin(prices >= 0))]
        raise AutoNNError(f"The price of {bad!r} is missing or negative. Give 0 if it is free.")
    assays = [""] * len(columns)
    if table.names.near("assay"):
        found = typed(table, table.names.one("assay", role), "category")
        assays = [(*found.levels, "")[code] for code in found.values]
    return list(zip(columns, assays, prices.tolist(), strict=True))
