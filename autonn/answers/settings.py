"""The settings that `suggest` may try, and how a vector of genes stands for one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError
from autonn.model.domain import Input
from autonn.model.predicting import NewRows
from autonn.results.findings import Findings
from autonn.sampling import Array
from autonn.tables import times
from autonn.tables.columns import Column, typed
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number
from autonn.tables.reading.table import Table
from autonn.tables.showing import shown
from autonn.tables.target import exposure_in
from autonn.tables.text import Names

DIGITS = 4
"""To which a setting is rounded, counted from the first of its input's range."""


def cells_of(known: Input, cells: list[Any]) -> Column:
    """What a user typed for an input, read as a cell of a new row is."""
    table = Table(pd.DataFrame({known.name: cells}, dtype=object))
    column = typed(table, known.name, known.kind, known.style, merge=False)
    if isinstance(known, Number):
        return known.in_own_units(column) if column.style else column
    return column


class Settings:
    """A gene runs from 0 to 1 over the values that its input may take.

    others : what is fixed and is no input of the model, the exposure too
    """

    def __init__(
        self, findings: Findings, fixed: Mapping[Any, Any], within: Mapping[Any, Any]
    ) -> None:
        schema, self.point = findings.schema, findings.fronts.pick
        self.inputs = findings.model.encoder.inputs
        self.names = Names(schema.needed(schema.columns))
        fixed = {self.names.one(name, "The fixed column"): each for name, each in fixed.items()}
        within = {self.names.one(name, "The bounded column"): e for name, e in within.items()}
        for name in fixed.keys() & within.keys():
            raise AutoNNError(f"{name!r} is both fixed and bounded. Give it once.")
        self.fixed = {e.name: cells_of(e, [fixed[e.name]]) for e in self.inputs if e.name in fixed}
        self.others = {name: each for name, each in fixed.items() if name not in self.fixed}
        self.exposure = 1.0
        if schema.exposure:
            given = Table(pd.DataFrame({schema.exposure: [self.others.get(schema.exposure, 1)]}))
            self.exposure = self.others[schema.exposure] = exposure_in(given, schema.exposure)[0]
        self.free = [i for i, each in enumerate(self.inputs) if each.name not in self.fixed]
        self.choices = {i: self.allowed(self.inputs[i], within) for i in self.free}

    def allowed(self, known: Input, within: Mapping[str, Any]) -> Array:
        """The ends of a number's range, or the places of a category's labels."""
        given = within.get(known.name)
        if isinstance(known, Category):
            if given is None:
                return np.arange(len(known.levels))
            places = known.places(cells_of(known, [given] if isinstance(given, str) else [*given]))
            if not len(places) or places.max() >= len(known.levels):
                raise AutoNNError(f"Training did not have all of {given!r} in {known.name!r}.")
            return places
        if given is not None and (isinstance(given, str) or np.shape(given) != (2,)):
            raise AutoNNError(f"The bounds of {known.name!r} are (low, high), and not {given!r}.")
        low, high = cells_of(known, [None, None] if given is None else list(given)).values
        low, high = np.fmax(low, known.low), np.fmin(high, known.high)
        if self.is_whole(known):
            low, high = np.ceil(low), np.floor(high)
        if low > high:
            raise AutoNNError(
                f"The bounds of {known.name!r} lie outside the data, in which it runs from "
                f"{known.low:g} to {known.high:g}."
            )
        return np.array([low, high])

    def is_whole(self, known: Input) -> bool:
        domain = self.point.domain
        return domain is not None and domain.whole[self.point.model.inputs.index(known.name)]

    def rows(self, genes: Array) -> NewRows:
        """genes : (n_rows, n_free)"""
        shares, columns = dict(zip(self.free, genes.clip(0, 1).T, strict=True)), []
        for i, known in enumerate(self.inputs):
            if i not in shares:
                columns.append(self.fixed[known.name].take(np.zeros(len(genes), int)))
            elif isinstance(known, Category):
                choices = self.choices[i]
                codes = choices[np.minimum(shares[i] * len(choices), len(choices) - 1).astype(int)]
                columns.append(Column(known.name, known.kind, codes, tuple(known.levels)))
            else:
                low, high = self.choices[i]
                first = int(np.floor(np.log10(known.high - known.low or 1)))
                digits = 0 if self.is_whole(known) else DIGITS - 1 - first
                values = (low + shares[i] * (high - low)).round(digits).clip(low, high)
                columns.append(Column(known.name, known.kind, values, style=known.style))
        return NewRows(
            self.point.model.filled(columns, {}), np.full((len(genes), 1), self.exposure)
        )

    def snapped(self, genes: Array) -> Array:
        """The same settings, so that equal ones have equal genes."""
        columns, snapped = self.rows(genes).columns, genes.copy()
        for gene, i in enumerate(self.free):
            choices = self.choices[i]
            if isinstance(self.inputs[i], Category):
                place = np.minimum(genes[:, gene] * len(choices), len(choices) - 1).astype(int)
                snapped[:, gene] = (place + 0.5) / len(choices)
            else:
                snapped[:, gene] = (columns[i].values - choices[0]) / (np.ptp(choices) or 1)
        return snapped

    def typical(self, rng: np.random.Generator) -> Array:
        """(n_rows, n_free): the genes of the background's numbers, and any labels."""
        assert self.point.background is not None
        Z, starts = self.point.background, self.point.model.encoder.starts
        genes = rng.random((len(Z), len(self.free)))
        for gene, i in enumerate(self.free):
            if isinstance(known := self.inputs[i], Number) and not known.cuts:
                low, high = self.choices[i]
                values = Z[:, starts[i]] * known.scale + known.centre
                genes[:, gene] = ((values - low) / (high - low or 1)).clip(0, 1)
        return genes

    def frame(self, rows: NewRows) -> pd.DataFrame:
        """As a table that `predict` takes."""
        cells = {e.name: as_cells(e, c) for e, c in zip(self.inputs, rows.columns, strict=True)}
        return pd.DataFrame(cells | self.others, index=range(len(rows)))


def as_cells(known: Input, column: Column) -> Any:
    if column.kind == "category":
        return np.array([*column.levels, None], object)[column.values]
    if column.kind == "date":
        return pd.to_datetime(column.values, unit="D").round("s")
    if known.style in (times.DURATION, times.MINUTES):
        return pd.to_timedelta(column.values, unit="s")
    if known.style:
        return [shown(replace(column, style=known.style), value) for value in column.values]
    return column.values
