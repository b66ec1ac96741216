"""A linear model's coefficients in its columns' own units, beside an ordinary regression's."""

from collections.abc import Sequence

import numpy as np

from autonn.assessment.regression import estimates, regressed
from autonn.model.predictor import Predictor
from autonn.problem.problem import Problem
from autonn.results.review import Coefficient, Coefficients, Link
from autonn.sampling import Array, some_rows
from autonn.tables.columns import Column
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.number import Number

MOST_TERMS, MOST_CELLS, PROBED_ROWS = 200, 10_000_000, 2000
"""More terms are no table to read. Past the cells, a sample of the rows gives the intervals."""
STRAIGHT = 1e-4
"""A model is linear if a line misses its scores by less than this share of their spread."""
CLEAR_OF_ENDS = 1e-9
"""Nearer to certainty, a prediction does not tell the score behind it."""


def coefficients_of(
    problem: Problem, model: Predictor, columns: Sequence[Column], blocks: Array
) -> Coefficients | None:
    """None unless the model is linear, and predicts numbers or one of two classes."""
    shape, width = model.committee.architecture, len(model.encoder.owners)
    is_bent = shape.family != "mlp" or (shape.hidden and shape.activation != "linear")
    if is_bent or not 0 < width <= MOST_TERMS or len(problem.target.classes) > 2:
        return None
    positive, is_logged = problem.objective.rule.positive, model.committee.calibration.ceiling
    link: Link = "logit" if positive is not None else "identity" if is_logged is None else "log"
    probed = [column.take(some_rows(len(problem.rows), PROBED_ROWS)) for column in columns]
    if own_coefficients(model, probed, link, positive) is None:
        return None
    rows = some_rows(len(problem.rows), MOST_CELLS // width)
    taken = [column.take(rows) for column in columns]
    if (own := own_coefficients(model, taken, link, positive)) is None:
        return None
    terms, exposure, truth = (
        design(model, taken),
        problem.exposure[rows],
        problem.target.values[rows],
    )
    outputs = [1.0 * (truth == positive)] if link == "logit" else truth.T / exposure
    X, found = np.column_stack(list(terms.values())), []
    units = blocks[rows] if problem.rules.times is not None else problem.rules.units[rows]
    for target, y, values in zip(problem.target.names, outputs, own, strict=True):
        plain = estimates(*regressed(X, y, problem.weights[rows] * exposure, link), units)
        names = zip(["intercept", *terms], values.tolist(), plain, strict=True)
        found += [Coefficient(target, *each) for each in names]
    return Coefficients(link, found)


def design(model: Predictor, columns: Sequence[Column]) -> dict[str, Array]:
    """Each term's values, by its name. A label is set against the commonest."""
    terms = dict[str, Array]()
    for known, column in zip(model.encoder.inputs, columns, strict=True):
        if isinstance(known, Number):
            terms[known.name] = np.where(column.missing, known.fill, column.values)
            if known.indicator:
                terms[f"{known.name} is missing"] = 1.0 * column.missing
            continue
        slots, base = known.slot_at[known.places(column)], int(np.argmax(known.shares))
        for slot in sorted(set(slots.tolist()) - {base}):
            name = f"{known.name}: {label_of(known, slot)} against {label_of(known, base)}"
            terms[name] = 1.0 * (slots == slot)
    return terms


def label_of(known: Category, slot: int) -> str:
    labels = [label for label, own in zip(known.levels, known.slots, strict=False) if own == slot]
    return "missing" if not labels else labels[0] if len(labels) == 1 else "rare labels"


def own_coefficients(
    model: Predictor, columns: Sequence[Column], link: Link, positive: int | None
) -> list[Array] | None:
    """For each output, the line that its scores lie on; if they do."""
    X = np.column_stack([np.zeros((len(columns[0].values), 0)), *design(model, columns).values()])
    values = model.committee.predict(model.encoder.encode(columns, len(X)).astype(float))
    if positive is not None:
        with np.errstate(all="ignore"):
            scores = np.log(values[:, [positive]] / values[:, [1 - positive]])
        told = values.min(axis=1, keepdims=True) > CLEAR_OF_ENDS
    else:
        calibration = model.committee.calibration
        told = values > (-np.inf if calibration.floor is None else calibration.floor)
        if calibration.ceiling is not None:
            told &= values < calibration.gain * np.exp(calibration.ceiling)
        scores = np.log(values) if link == "log" else values
    lines = []
    for y, rows in zip(scores.T, told.T, strict=True):
        if rows.sum() <= X.shape[1] + 1 or not X.shape[1]:
            return None
        centre, scale = X[rows].mean(axis=0), X[rows].std(axis=0)
        D, y = (X[rows] - centre) / np.where(scale > 0, scale, np.inf), y[rows]
        slopes = np.linalg.lstsq(D, y - y.mean())[0]
        if np.abs(D @ slopes - (y - y.mean())).max() > STRAIGHT * y.std():
            return None
        slopes /= np.where(scale > 0, scale, np.inf)
        lines.append(np.append(y.mean() - centre @ slopes, slopes))
    return lines
