"""Numbers as people write them: 1.234,5 and $1,234.50 and 12 % and (300)."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from autonn.errors import AutoNNError, listed, unclear

MISSING = (
    "NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT", "?", "-", "--",
    ".", "\u2013", "\u2014", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!",
)  # fmt: skip
MISSING_FOLDED = frozenset(word.casefold() for word in ("", *MISSING))
SIGNS = "$€£¥₹₩₽₺%"
PLAIN = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)\s*", re.IGNORECASE)
WITH_UNIT = re.compile(r"[-+]?[\d.,]+ ?[^\W\d][^\d]{0,8}\d?")
GRAMMAR = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}(([{group}' ])\d{{2,3}})*[{group}' ]\d{{3}})([{mark}]\d*)?"
        rf"|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
TIDYING = str.maketrans({"\u2212": "-", "\u2019": "'", **dict.fromkeys(SIGNS)})
FIRST_CELLS = 20
"""Tried alone, which spares a column of words a pass over all its cells."""


def plain(cells: pd.Series, decimal: str | None) -> NDArray[np.float64] | None:
    """The values of a column of numbers, or of text that is nothing else. It is the quick way for
    most columns; None for one whose cells have to be looked at."""
    if cells.dtype.kind == "f":
        return np.asarray(cells, float)
    if cells.dtype.kind in "iub":
        return cells.to_numpy(np.float64, na_value=np.nan)
    if len(cells) <= FIRST_CELLS or pd.api.types.infer_dtype(cells) != "string":
        return None
    try:
        as_doubles(pa.array(cells.iloc[:FIRST_CELLS], pa.large_string(), from_pandas=True), decimal)
        return as_doubles(pa.array(cells, pa.large_string(), from_pandas=True), decimal)
    except (ValueError, TypeError):
        return None


def as_doubles(texts: pa.Array, decimal: str | None) -> NDArray[np.float64]:
    texts = pc.ascii_trim_whitespace(texts)
    texts = pc.if_else(pc.is_in(texts, pa.array(["", *MISSING], texts.type)), None, texts)
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "?"), ",", ".")
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)


def among(words: Iterable[str], decimal: str | None) -> list[float]:
    """The values of those words that are numbers."""
    found = (each for each in map(readings, words) if each)
    return [each.get(decimal or ".", next(iter(each.values()))) for each in found]


def bare(text: str) -> str:
    """Without currency and percent signs, and with an accountant's minus in front."""
    text = unicodedata.normalize("NFKC", text).translate(TIDYING).strip()
    text = f"-{text[1:-1].strip()}" if text[:1] + text[-1:] == "()" else text
    text = f"-{text[:-1]}" if text.endswith("-") and text[:1].isdigit() else text
    return text.replace("- ", "-", 1) if text.startswith("- ") else text


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark with which it is a number."""
    text = bare(text)
    if text.lstrip("+-").lower() in ("inf", "infinity", "∞"):
        return dict.fromkeys(GRAMMAR, np.inf)
    return {
        mark: float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(mark, "."))
        for mark, grammar in GRAMMAR.items()
        if grammar.fullmatch(text)
    }


def as_typed(text: str) -> float | str:
    """One number on its own, or else the text. Where both marks fit, the point is the decimal."""
    found = readings(text)
    return found.get(".", found.get(",", text))


def decimal_mark(found: Iterable[dict[str, float]]) -> str | None:
    """The mark that most of the cells with only one reading call for."""
    marks = [next(iter(reading)) for reading in found if len(reading) == 1]
    return max(GRAMMAR, key=marks.count) if marks else None


def parse(name: str, cells: Sequence[object], decimal: str | None) -> NDArray[np.float64]:
    """The values of a column's distinct cells, NaN for each that is no number.

    The column's own cells settle its decimal mark where they can, and else `decimal` does.
    """
    texts = {i: cell for i, cell in enumerate(cells) if isinstance(cell, str)}
    found = {i: readings(text) for i, text in texts.items()}
    mark = decimal_mark(found.values()) or decimal
    numeric = sum(map(bool, found.values())) + len(cells) - len(texts) > len(cells) / 2
    if mark is None and numeric:
        for i, reading in found.items():
            if len(set(reading.values())) > 1 and "," in texts[i]:
                raise ambiguous(name, texts[i])
    signs = {sign for i in found if found[i] for sign in texts[i] if sign in SIGNS}
    if len(signs) > 1 and numeric:
        raise AutoNNError(
            f"Column {name!r} mixes the signs {listed(sorted(signs))}. Convert it to one unit."
        )
    return np.array(
        [
            found[i].get(mark or ".", np.nan) if i in found else as_float(cell)
            for i, cell in enumerate(cells)
        ],
        np.float64,
    )


def as_float(cell: object) -> float:
    return float(cell) if hasattr(cell, "__float__") else np.nan


def ambiguous(name: str, cell: str) -> AutoNNError:
    meant = readings(cell)
    values = " or ".join(f"{value:.10g}" for value in sorted(meant.values()))
    marks = {".": "A point", ",": "A comma"}
    return unclear(
        f"{cell!r} in column {name!r} could mean {values}.",
        "Name the decimal mark with --decimal . or --decimal , (decimal= in Python).",
        "decimal",
        {mark: f"{marks[mark]}: it is {value:.10g}" for mark, value in meant.items()},
    )
