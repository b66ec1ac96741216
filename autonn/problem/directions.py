"""The inputs with which a prediction may only rise, or only fall."""

from collections.abc import Sequence

from autonn.errors import AutoNNError, listed
from autonn.options import Settings
from autonn.strategies.space import Space
from autonn.tables import times
from autonn.tables.columns import Column, typed
from autonn.tables.labels import TRUTHS
from autonn.tables.reading.table import Table
from autonn.tables.text import Names, folded


def directions_of(names: Names, settings: Settings, inputs: Sequence[str]) -> dict[str, int]:
    rising = names.many(settings.increasing, "The increasing column")
    falling = names.many(settings.decreasing, "The decreasing column")
    if both := [name for name in rising if name in falling]:
        raise AutoNNError(f"{listed(both)} cannot be both increasing and decreasing.")
    if absent := [name for name in (*rising, *falling) if name not in inputs]:
        raise AutoNNError(
            f"{listed(absent)} cannot have a direction: it is left out, or has another role."
        )
    return dict.fromkeys(rising, 1) | dict.fromkeys(falling, -1)


def directed_input(table: Table, name: str, codes: set[str]) -> Column:
    column = typed(table, name)
    if column.kind == "category" and all(folded(level) in TRUTHS for level in column.levels):
        column = typed(table, name, "number")
    if column.kind != "number" or column.style == times.CLOCK or name in codes:
        raise AutoNNError(
            f"Only a column of numbers can have a direction, and {name!r} holds labels, dates or "
            "clock times. Give it as numbers that are in the order you mean."
        )
    return column


def monotone(space: Space) -> tuple[Space, list[str]]:
    """The part of a space whose networks can promise a direction, and notes on what is left out."""
    kept = {
        "families": [each for each in space.families if each == "mlp"],
        "activations": [each for each in space.activations if each != "bell"],
        "numbers": [each for each in space.numbers if each != "whitened"],
    }
    for gene, values in kept.items():
        if not values:
            raise AutoNNError(
                f"None of the space's {gene} ({listed(getattr(space, gene))}) can promise a "
                "direction. Use the default space, or leave out increasing and decreasing."
            )
    others = [each for each in space.families if each != "mlp"]
    notes = [f"Left out, as they cannot promise a direction: the families {listed(others)}."]
    return space.model_copy(update=kept), notes if others else []
