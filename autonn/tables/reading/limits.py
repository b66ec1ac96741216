"""The largest table that a search takes."""

from autonn.errors import AutoNNError

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 20_000_000, 200_000, 1_000_000_000
"""A search holds the table in memory, and a billion doubles take 8 GB."""
MAX_TEXT_BYTES, MAX_UNPACKED_BYTES = 25 * 10**9, 4 * 10**9
"""Of text, enough for that many cells with all their digits; and of a workbook or another format
that has to be unpacked whole, and then takes several times as much memory."""


def check_size(n_rows: float, n_columns: int) -> None:
    for count, limit, unit in (
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows, MAX_ROWS, "rows"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise AutoNNError(
                f"The table has about {count:,.0f} {unit}, and the limit is {limit:,}. "
                "Take a sample of its rows, or fewer columns."
            )


def check_bytes(n_bytes: float, limit: int = MAX_UNPACKED_BYTES) -> None:
    if n_bytes > limit:
        raise AutoNNError(
            f"It unpacks to about {n_bytes / 1e9:,.1f} GB, and the limit is {limit / 1e9:g} GB. "
            "Take a sample of its rows, or fewer columns."
        )
