"""Which spellings of a label are the same label."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from autonn.tables.text import folded

LEAST_ROWS, LEAST_SHARE = 3, 0.1
"""A spelling with fewer rows, or less of its label's, is a slip."""
TRUTHS = {"false": 0.0, "true": 1.0, "no": 0.0, "yes": 1.0}
"""Where a number is needed and a column has only these."""
ANSWERS = frozenset("ynmftuwj")
"""Letters that are typed in either case for yes, no, true, false, male, female or unknown."""


def merged(spellings: Sequence[str], counts: Sequence[int]) -> list[str]:
    """For each spelling, the commonest of those that differ from it only in case."""
    alike = defaultdict[str, Counter[str]](Counter)
    for spelling, count in zip(spellings, counts, strict=True):
        alike[folded(spelling)][spelling] += count
    are_answers = alike.keys() - {""} <= ANSWERS
    label_of: dict[str, str] = {}
    for key, rows in alike.items():
        if len(rows) > 1 and (are_answers or not case_matters(key, rows)):
            label_of |= dict.fromkeys(rows, min(rows, key=lambda each: (-rows[each], each)))
    return [label_of.get(spelling, spelling) for spelling in spellings]


def case_matters(key: str, rows: Counter[str]) -> bool:
    """Codes of one letter that are common in both cases, like A and a or the genotypes AA, Aa and
    aa, are distinct."""
    common = [n for n in rows.values() if n >= max(LEAST_ROWS, LEAST_SHARE * rows.total())]
    return len(key) <= 2 and key.isalpha() and len(set(key)) == 1 and len(common) > 1
