"""New rows, read once, and all that a model can say of them."""

from collections.abc import Iterator
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from autonn.answers.checking import Check
from autonn.answers.shapley import shapley_values
from autonn.errors import AutoNNError, listed
from autonn.model import predicting
from autonn.model.predicting import NewRows, Predicted
from autonn.model.predictor import BLOCK_ROWS
from autonn.model.residuals import MOST_COLUMNS
from autonn.results.findings import Findings
from autonn.sampling import Array
from autonn.tables.reading.table import Table
from autonn.tables.showing import shown
from autonn.tables.target import named_class
from autonn.tables.text import Names

BASE = "base"
EARLIER = "This model was saved by an earlier version, without {}. Search again to have that."


class Answers:
    def __init__(self, findings: Findings, rows: NewRows) -> None:
        self.findings, self.point, self.rows = findings, findings.fronts.pick, rows
        self.schema, self.model = findings.schema, findings.model

    @classmethod
    def to(cls, findings: Findings, table: Table) -> "Answers":
        return cls(findings, NewRows.of(findings.schema, findings.model, table))

    @cached_property
    def predicted(self) -> Predicted:
        return predicting.predict(self.schema, self.model, self.rows)

    @cached_property
    def check(self) -> Check:
        return Check(self.schema, self.point, self.rows)

    def checked(self) -> pd.DataFrame:
        return pd.DataFrame({"trusted": self.check.trusted, "why": self.check.why()})

    def encoded(self, n_inputs: int | None = None) -> Iterator[tuple[slice, Array]]:
        """Blocks of rows, with the first inputs or all."""
        columns = self.rows.columns[:n_inputs]
        encoder = self.model.encoder.only(range(len(columns)))
        for start in range(0, len(self.rows), BLOCK_ROWS):
            rows = slice(start, min(start + BLOCK_ROWS, len(self.rows)))
            yield rows, encoder.encode([each.take(rows) for each in columns], rows.stop - start)

    def intervals(self, level: float) -> Array:
        """(n_rows, n_outputs, 2)"""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise AutoNNError(
                f"The level is a share between 0 and 1, such as 0.9, and is {level!r}."
            )
        if self.schema.classes:
            raise AutoNNError("Intervals are for numbers. For classes, use the probabilities.")
        if not self.point.residuals:
            raise self.lacking("the errors on held-out rows")
        values = self.predicted.values
        ends = np.empty((*values.shape, 2))
        for rows, Z in self.encoded(MOST_COLUMNS):
            for i, residuals in enumerate(self.point.residuals):
                ends[rows, i] = residuals.interval(values[rows, i], Z, level)
        return ends

    def lacking(self, what: str) -> AutoNNError:
        if self.point.domain is None:
            return AutoNNError(EARLIER.format(what))
        return AutoNNError(
            f"The search had too few rows, or too little time, to give this model {what}."
        )

    def explained(self, of: Any = None) -> pd.DataFrame:
        """of : the class whose log odds, or the target whose value, is shared out"""
        if (background := self.point.background) is None:
            raise self.lacking("a background")
        chosen, names = self.outputs(of), self.model.inputs
        shares = np.zeros((len(self.rows), 1 + len(names)))
        for rows, Z in self.encoded() if names else ():

            def worth(outputs: Array, places: Array, own: Array = chosen[rows]) -> Array:
                return self.worth(outputs, own[places])

            shares[rows] = shapley_values(self.model, Z, background, worth)
        shares *= self.rows.exposure
        # Single precision leaves a speck, which goes to the base.
        shares[:, 0] += self.worth(self.predicted.values[None], chosen)[0] - shares.sum(axis=1)
        base = next(name for n in range(99) if (name := BASE + "_" * n) not in names)
        return pd.DataFrame(shares, columns=[base, *names])

    def outputs(self, of: Any) -> Array:
        """For each row: the positive class of two, the class that is named of more, or `of`."""
        schema, place = self.schema, self.findings.objective.positive or 0
        if schema.classes and of is not None:
            place = named_class(schema.classes, of, "of")
        elif len(schema.classes) > 2:
            assert self.predicted.labels is not None
            return self.predicted.labels
        elif of is not None:
            place = schema.targets.index(Names(schema.targets).one(of, "The target"))
        elif len(schema.targets) > 1:
            raise AutoNNError(f"The model predicts {listed(schema.targets)}. Name one with of=.")
        return np.full(len(self.rows), place)

    def worth(self, outputs: Array, chosen: Array) -> Array:
        """(n_background, n_rows, n_outputs) to the chosen output of each row, or its log odds."""
        if outputs.shape[2] == 1:
            return outputs[:, :, 0]
        is_own = chosen[:, None] == np.arange(outputs.shape[2])
        own = np.einsum("bro,ro->br", outputs, is_own * 1.0)
        if not self.schema.classes:
            return own
        others = np.einsum("bro,ro->br", outputs, ~is_own * 1.0)
        return np.log((own + 1e-150) / (others + 1e-150))

    def reasons(self, count: int, of: Any = None) -> pd.DataFrame:
        """The largest shares of each row, in words."""
        if count < 1:
            raise AutoNNError(f"The number of reasons must be at least 1, and is {count}.")
        shares = self.explained(of).to_numpy()[:, 1:]
        largest = np.argsort(-np.abs(shares), axis=1, kind="stable")[:, :count]
        classes, chosen = self.schema.classes, self.outputs(of).tolist()
        subjects = [f"the log odds of {label}" for label in classes] or self.schema.targets

        def words(row: int, i: int) -> str:
            column, share = self.rows.columns[i], shares.item(row, i)
            cell = f"{self.model.inputs[i]} = {shown(column, column.values.item(row))}"
            verb = "raises" if share >= 0 else "lowers"
            return f"{cell} {verb} {subjects[chosen[row]]} by {float(f'{abs(share):.3g}'):g}"

        lines = [[words(row, i) for i in own] for row, own in enumerate(largest.tolist())]
        names = [f"reason_{k + 1}" for k in range(count)]
        return pd.DataFrame(lines, columns=names[: largest.shape[1]]).reindex(columns=names)
