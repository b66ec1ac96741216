"""A cell as it is quoted in a sentence."""

from autonn.tables import dates, percentages, times
from autonn.tables.columns import Column


def shown(column: Column, value: float) -> str:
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
    return f"{value:.6g}{unit}" if abs(value) < 1e6 else f"{value:.0f}{unit}"
