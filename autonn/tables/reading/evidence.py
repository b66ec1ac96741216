"""Whether a row of text holds names or data, as the rows below it show."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from autonn.tables import dates, numbers, times
from autonn.tables.text import folded

Rows = Sequence[Sequence[str]]
MOST_CELLS = 200
"""Of a row. More would change no judgement, and cost much in a wide table."""
ROWS_BELOW = 30
"""By which a column is judged."""
YEARS = frozenset(range(1900, 2100))
DESCENDING_NAMES = 5
"""So many numbers hardly fall by chance, as those that name a spectrum's channels do."""


def is_marker(cell: str) -> bool:
    return cell.strip().casefold() in numbers.MISSING_FOLDED


def is_quantity(cell: str) -> bool:
    return bool(numbers.readings(cell)) or dates.is_date(cell) or times.is_time(cell)


def holds_quantity(row: Sequence[str]) -> bool:
    return any(map(is_quantity, row[:MOST_CELLS]))


def holds_data(row: Sequence[str], below: Rows) -> bool:
    """Data have numbers wherever the rows below have them, or labels that come again below."""
    rows = [each[:MOST_CELLS] for each in below[:ROWS_BELOW] if len(each) == len(row)]
    quantities, n_labels, n_recurring = list[tuple[str, list[str]]](), 0, 0
    for cell, column in zip(row, zip_longest(*rows, fillvalue=""), strict=False):
        if is_marker(cell):
            continue
        cells = [each for each in column if not is_marker(each)]
        if is_quantity(cell):
            quantities.append((cell, cells))
        elif sum(map(is_quantity, cells[:5])) > len(cells[:5]) / 2:
            return False
        else:
            n_labels += 1
            n_recurring += folded(cell) in map(folded, cells)
    if not rows:
        return holds_quantity(row) and all(is_quantity(c) or is_marker(c) for c in row)
    if quantities:
        return n_recurring > 0 or not are_names(quantities)
    return n_recurring > n_labels / 2


def are_names(quantities: Sequence[tuple[str, list[str]]]) -> bool:
    """Numbers that name columns, such as years or wavelengths, run in order and are unlike the
    values below them. Dates that do so stand above numbers."""
    if dated := [cells for cell, cells in quantities if not numbers.readings(cell)]:
        return any(cells and numbers.readings(cells[0]) for cells in dated)
    names = [value_of(cell) for cell, _ in quantities]
    rising = all(a < b for a, b in pairwise(names))
    falling = len(names) >= DESCENDING_NAMES and all(a > b for a, b in pairwise(names))
    n_unlike = sum(is_unlike(value_of(cell), cells) for cell, cells in quantities)
    return (rising or falling) and n_unlike > len(names) / 2


def value_of(cell: str) -> float:
    return next(iter(numbers.readings(cell).values()))


def is_unlike(value: float, cells: Sequence[str]) -> bool:
    values = [value_of(cell) for cell in cells if numbers.readings(cell)]
    if len(values) < 3:
        return len(values) < len(cells)
    low, high = min(values), max(values)
    alone_whole = value.is_integer() and sum(each.is_integer() for each in values) < len(values) / 4
    alone_year = value in YEARS and sum(each in YEARS for each in values) < len(values) / 4
    return alone_whole or alone_year or not low - (high - low) <= value <= high + (high - low)
