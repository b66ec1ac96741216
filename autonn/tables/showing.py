"""A cell as it is quoted in a sentence."""

from autonn.sampling import Array
from autonn.tables import dates, percentages, times
from autonn.tables.columns import Column

LONGEST_WHOLE = 1e16
"""A double has no more digits, so a larger number gets an exponent."""


def shown(column: Column, value: float, digits: int = 6) -> str:
    """value : one of the column's, or one on its scale"""
    if column.kind == "category":
        return column.levels[int(value)] if value >= 0 else "missing"
    if value != value:
        return "missing"
    if column.kind == "date":
        return dates.written(value)
    if column.style == times.CLOCK:
        return dates.written(value % times.DAY / times.DAY + 1e-9).partition("T")[2] or "00:00:00"
    unit = "%" if column.style == percentages.STYLE else " s" if column.style else ""
    is_long = 10**digits <= abs(value) < LONGEST_WHOLE
    return f"{value:.0f}{unit}" if is_long else f"{value:.{digits}g}{unit}"


def briefly(column: Column, values: Array) -> list[str]:
    """With the fewest digits that keep them apart, and at least three."""
    texts = ([shown(column, value, digits) for value in values] for digits in range(3, 18))
    apart = (each for each in texts if len(set(each)) == len(set(values)))
    return next(apart, [shown(column, value) for value in values])
