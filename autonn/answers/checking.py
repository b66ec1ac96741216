"""Whether each row is like those that trained the model, and if not why."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from autonn.model.combinations import Lines
from autonn.model.domain import Domain, Input, bins_of
from autonn.model.predicting import NewRows
from autonn.model.schema import Schema
from autonn.results.fronts import Point
from autonn.sampling import Array
from autonn.tables.encoding.category import Category
from autonn.tables.showing import shown

MOST_REASONS = 3
"""That are given for one row."""


@dataclass(frozen=True)
class Doubt:
    """One reason, and the rows that it holds for.

    excess : for each of those, 1 or more; it grows with the distance from what is familiar
    words  : says it for one of them, by its place among `rows`
    """

    rows: Array
    excess: Array | float
    words: Callable[[int], str]


class Check:
    """excess : (n_rows,), summed over all doubts"""

    def __init__(self, schema: Schema, point: Point, rows: NewRows) -> None:
        self.inputs, self.columns = point.model.encoder.inputs, rows.columns
        self.domain = point.domain or Domain.by_range(self.inputs)
        self.excess = np.zeros(len(rows))
        self.doubts: list[Doubt] = []
        for i, known in enumerate(self.inputs):
            self.note(self.of_values(i, known.name in schema.with_gaps))
        for each in self.domain.witnesses:
            if others := rows.others(schema, each.columns):
                values = [self.columns[each.input].values, *others]
                self.note(
                    self.of_lines(each.lines, values, [each.input], " and ".join(each.columns[:2]))
                )
        if lines := self.domain.lines:
            values = [column.values for column in self.columns]
            self.note(self.of_lines(lines, values, lines.held, "the other inputs"))
        self.note(self.of_pairs())

    @property
    def trusted(self) -> Array:
        return self.excess == 0

    def note(self, doubts: Iterator[Doubt]) -> None:
        for doubt in doubts:
            self.excess[doubt.rows] += doubt.excess
            self.doubts.append(doubt)

    def why(self, rows: Array | None = None) -> list[str]:
        """For all rows, or some. It is empty for a row that is trusted."""
        wanted = np.arange(len(self.excess)) if rows is None else rows
        room, reasons = np.zeros(len(self.excess), int), dict[int, list[str]]()
        room[wanted] = MOST_REASONS
        for doubt in self.doubts:
            places = np.flatnonzero(room[doubt.rows])
            room[doubt.rows[places]] -= 1
            for place, row in zip(places.tolist(), doubt.rows[places].tolist(), strict=True):
                reasons.setdefault(row, []).append(doubt.words(place))
        return ["; ".join(reasons[row]) if row in reasons else "" for row in wanted.tolist()]

    def cell(self, i: int, row: int) -> str:
        return f"{self.inputs[i].name} = {shown(self.columns[i], self.columns[i].values[row])}"

    def of_values(self, i: int, had_gaps: bool) -> Iterator[Doubt]:
        known, column = self.inputs[i], self.columns[i]
        if not had_gaps:
            text = f"{known.name} is missing, which it never was in training"
            yield Doubt(np.flatnonzero(column.missing), 1.0, lambda _: text)
        if isinstance(known, Category):
            rows = np.flatnonzero(known.places(column) > len(known.levels))
            yield Doubt(rows, 1.0, lambda k: f"{self.cell(i, rows[k])} never occurred in training")
            return
        beyond = np.maximum(self.domain.low[i] - column.values, column.values - self.domain.high[i])
        rows, span = (
            np.flatnonzero(beyond > 0),
            " to ".join(shown(column, v) for v in (known.low, known.high)),
        )
        yield Doubt(
            rows,
            1 + beyond[rows] / known.scale,
            lambda k: f"{self.cell(i, rows[k])} is outside the training range, {span}",
        )

    def of_lines(
        self, lines: Lines, values: Sequence[Array], held: Sequence[int], others: str
    ) -> Iterator[Doubt]:
        """One wrong number puts the others off too, so only the farthest is named."""
        errors = lines.errors([values[i] for i in lines.inputs])
        ratios = np.abs(errors) / lines.limits[:, None]
        rows = np.flatnonzero((ratios > 1).any(axis=0) & self.trusted)
        worst = ratios[:, rows].argmax(axis=0)

        def words(k: int) -> str:
            i, row = held[worst[k]], rows[k]
            digits = 1 - int(np.floor(np.log10(lines.limits[worst[k]])))
            usual = self.columns[i].values[row] - errors[worst[k], row]
            usual = shown(self.columns[i], round(usual, digits))
            return f"{self.cell(i, row)} does not fit {others}, by which it would be near {usual}"

        yield Doubt(rows, ratios[worst, rows], words)

    def of_pairs(self) -> Iterator[Doubt]:
        """For rows that have no other reason."""
        pairs = self.domain.pairs
        paired = {i for pair in pairs for i in (pair.first, pair.second)}
        bins = {i: self.bins(i, self.inputs[i]) for i in paired}
        for pair in pairs:
            cells = bins[pair.first] * pair.empty.shape[1] + bins[pair.second]
            rows = np.flatnonzero(pair.empty.take(cells))
            yield self.never_together(pair.first, pair.second, rows[self.excess[rows] == 0])

    def bins(self, i: int, known: Input) -> Array:
        return bins_of(known, self.columns[i], self.domain.edges.get(i))[0]

    def never_together(self, i: int, j: int, rows: Array) -> Doubt:
        def words(k: int) -> str:
            return f"training had no row like {self.cell(i, rows[k])} with {self.cell(j, rows[k])}"

        return Doubt(rows, 1.0, words)
