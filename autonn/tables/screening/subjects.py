"""Finds a column that behaves as a repeated id: it says which rows are of one person.

As an input it would let a model look a person up, which is no use on new people.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.screening.codes import is_whole
from autonn.tables.screening.repeats import equal_rows, first_rows
from autonn.tables.target import Target

PEOPLE = (
    "person|patient|pat|subject|subj|participant|respondent|individual|customer|cust|client|user"
    "|member|student|employee|household|donor|animal|mouse"
)
PERSON_NAME = re.compile(rf"({PEOPLE})[\W_]*(id|no|nr|num|number|code|key)?", re.IGNORECASE)
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|pid|uid|uuid))$|^(?i:id)[\W_]|[a-z]I[dD]$")
LEAST_SUBJECTS = 20
"""Fewer values than this are the levels of a factor."""
LEAST_ROWS_EACH, MOST_ROWS_EACH = 1.2, 12
"""On average. With more rows for each value, it is rather a shop or a place, which will recur."""
CONSTANT, BY_CHANCE = 0.97, 0.8
"""Another column is a trait of the subject if this share of a subject's rows agree on it, while
under this share of all rows do."""
LEAST_TRAITS, TRAIT_SHARE, MOST_COMPARED = 2, 0.25, 40
"""An id without a telling name needs this many traits, and this share of the columns compared."""
ID_DIGITS, DENSE = 5, 0.5
"""Numbers look like ids if all have the same count of digits, and at least this many, or if they
fill this share of their range."""
QUANTITY, SURE = 0.2, 4
"""Such numbers are still a quantity if their rank correlates this much with the target, and by so
many standard errors."""


@dataclass(frozen=True)
class Subjects:
    """numbers     : (n_rows,), the same for the rows of one subject
    is_quantity : whether the column also measures something, as a salary does
    """

    column: str
    numbers: Array
    is_quantity: bool


def repeated_ids(columns: Sequence[Column], target: Target, exempt: set[str]) -> list[Subjects]:
    """The coarsest first. Copied rows count once, or every column would seem to be an id."""
    shaped = [each for each in columns if each.name not in exempt and may_be_id(each)]
    if not shaped:
        return []
    rows = first_rows(equal_rows((column.values for column in columns), len(target.values)))
    found = []
    for column in shaped:
        numbers = numbered(column)
        n_subjects = len(np.unique(numbers[rows]))
        if n_subjects < LEAST_SUBJECTS or len(rows) < LEAST_ROWS_EACH * n_subjects:
            continue
        few_rows = len(rows) <= MOST_ROWS_EACH * n_subjects
        if PERSON_NAME.fullmatch(column.name) or (few_rows and ID_NAME.search(column.name)):
            found.append(Subjects(column.name, numbers, is_quantity=False))
        elif few_rows and has_traits(numbers[rows], [c for c in columns if c is not column], rows):
            quantity = column.kind == "number" and follows(column, target, n_subjects)
            found.append(Subjects(column.name, numbers, quantity))
    return sorted(found, key=lambda subjects: subjects.numbers.max())


def may_be_id(column: Column) -> bool:
    if column.kind == "category":
        return len(column.levels) >= LEAST_SUBJECTS
    if not is_whole(column):
        return False
    known = column.values[~column.missing]
    low, high = known.min(initial=np.inf), known.max(initial=0)
    if high - low + 1 < LEAST_SUBJECTS or low < 0:
        return False
    if PERSON_NAME.fullmatch(column.name) or ID_NAME.search(column.name):
        return True
    one_length = len(f"{low:.0f}") == len(f"{high:.0f}") >= ID_DIGITS
    return one_length or len(pd.unique(known)) >= DENSE * (high - low + 1)


def numbered(column: Column) -> Array:
    """A row without an id is a subject of its own."""
    missing = column.missing
    return equal_rows([column.values, np.cumsum(missing) * missing], len(missing))


def has_traits(numbers: Array, others: Sequence[Column], rows: Array) -> bool:
    """Whether enough other columns stay the same over each subject's rows."""
    order = np.argsort(numbers, kind="stable")
    pairs = np.flatnonzero(np.diff(numbers[order]) == 0)
    compared, n_traits = others[:MOST_COMPARED], 0
    for other in compared:
        codes = pd.factorize(other.values[rows[order]], use_na_sentinel=False)[0]
        by_chance = np.square(np.bincount(codes) / len(codes)).sum()
        n_traits += by_chance < BY_CHANCE and np.mean(codes[pairs] == codes[pairs + 1]) >= CONSTANT
    return n_traits >= max(LEAST_TRAITS, TRAIT_SHARE * len(compared))


def follows(column: Column, target: Target, n_subjects: int) -> bool:
    outputs = pd.DataFrame(target.values).rank()
    strongest = outputs.corrwith(pd.Series(column.values).rank()).abs().max()
    return bool(strongest >= max(QUANTITY, SURE / np.sqrt(n_subjects)))
