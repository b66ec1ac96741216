"""A linear model's coefficients in its columns' own units, beside an ordinary regression's."""

from collections.abc import Sequence
from itertools import product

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
    """None unless the model is linear."""
    shape, order = model.committee.architecture, order_of_classes(problem)
    n_terms = len(model.encoder.owners) * max(1, len(order) - 1)
    is_bent = shape.family != "mlp" or (shape.hidden and shape.activation != "linear")
    if is_bent or not 0 < n_terms <= MOST_TERMS:
        return None
    is_logged = model.committee.calibration.ceiling is not None
    link: Link = "logit" if order else "log" if is_logged else "identity"
    # A few rows show most models to have a curve, and spare the work on all.
    for count in sorted({min(len(problem.rows), n) for n in (PROBED_ROWS, MOST_CELLS // n_terms)}):
        rows = some_rows(len(problem.rows), count)
        taken = [column.take(rows) for column in columns]
        if not (terms := design(model, taken)):
            return None
        X = np.column_stack(list(terms.values()))
        if (own := lines_through(X, *scores_of(model, taken, link, order))) is None:
            return None
    assert own is not None
    exposure, truth = problem.exposure[rows], problem.target.values[rows]
    units = blocks[rows] if problem.rules.times is not None else problem.rules.units[rows]
    plain = [
        each
        for y in ([np.argsort(order)[truth]] if order else truth.T / exposure)
        for each in estimates(*regressed(X, y, problem.weights[rows] * exposure, link), units)
    ]
    names = product(names_of_outputs(problem, order), ["intercept", *terms])
    found = zip(names, own.ravel().tolist(), plain, strict=True)
    return Coefficients(link, [Coefficient(*name, value, other) for name, value, other in found])


def order_of_classes(problem: Problem) -> list[int]:
    """The others are set against the first: the negative class of two, or the commonest."""
    n_classes, positive = len(problem.target.classes), problem.objective.rule.positive
    if positive is None:
        return []
    base = 1 - positive if n_classes == 2 else int(np.bincount(problem.target.values).argmax())
    return [base, *(i for i in range(n_classes) if i != base)]


def names_of_outputs(problem: Problem, order: list[int]) -> Sequence[str]:
    if len(order) <= 2:
        return problem.target.names
    base, *others = (problem.target.classes[i] for i in order)
    return [f"{label} against {base}" for label in others]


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


def scores_of(
    model: Predictor, columns: Sequence[Column], link: Link, order: list[int]
) -> tuple[Array, Array]:
    """(n_rows, n_outputs): the predictions before their link, and whether they tell that."""
    Z = model.encoder.encode(columns, len(columns[0].values))
    values, calibration = model.committee.predict(Z.astype(float)), model.committee.calibration
    if order:
        base, others = values[:, order[:1]], values[:, order[1:]]
        with np.errstate(all="ignore"):
            return np.log(others / base), np.minimum(base, others) > CLEAR_OF_ENDS
    told = values > (-np.inf if calibration.floor is None else calibration.floor)
    if calibration.ceiling is not None:
        told &= values < calibration.gain * np.exp(calibration.ceiling)
    return np.log(values) if link == "log" else values, told


def lines_through(X: Array, scores: Array, told: Array) -> Array | None:
    """(n_outputs, 1 + n_terms): the line that each output's scores lie on; if they do."""
    lines = []
    for y, rows in zip(scores.T, told.T, strict=True):
        if rows.sum() <= X.shape[1] + 1:
            return None
        centre, scale = X[rows].mean(axis=0), X[rows].std(axis=0)
        D, y = (X[rows] - centre) / np.where(scale > 0, scale, np.inf), y[rows]
        slopes = np.linalg.lstsq(D, y - y.mean())[0]
        if np.abs(D @ slopes - (y - y.mean())).max() > STRAIGHT * y.std():
            return None
        slopes /= np.where(scale > 0, scale, np.inf)
        lines.append(np.append(y.mean() - centre @ slopes, slopes))
    return np.array(lines)
