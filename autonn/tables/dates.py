"""Dates as people write them, read as days since 1970."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.errors import unclear

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
CLOCK = r"(?P<clock>[T ]\d{1,2}:\d\d.*)?"
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){CLOCK}")
CLEAR = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d{{4}}-(0\d|1[0-2])|\d\d?[- ]{MONTH}[- ]\d\d(\d\d)?"
    rf"|{MONTH} \d\d?,? \d{{4}}|{MONTH}[- ]\d{{4}}){CLOCK}",
    re.IGNORECASE,
)
QUARTER = re.compile(r"(?P<year>\d{4})[- ]?Q(?P<n>[1-4])|Q(?P<n_first>[1-4])[-/ ](?P<last>\d{4})")
WEEK = re.compile(r"(?P<year>\d{4})-?W(?P<n>[0-5]\d)")
SPAN = re.compile(r"(?P<start>\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")
SHORT_YEAR = re.compile(rf"(?P<before>\d\d?[- ]{MONTH}[- ])(?P<year>\d\d){CLOCK}", re.IGNORECASE)
UNCLEAR_YEARS = range(30, 69)
"""Excel takes these for the 1900s, and most other programs for the 2000s."""
NAMED_ZONE = re.compile(r"(UTC|GMT) ?(?=[-+]\d)")
"""pandas reads the offset after it with the wrong sign, as POSIX does."""


def is_date(cell: object) -> bool:
    if isinstance(cell, str):
        text = cell.strip()
        if match := YEAR_LAST.fullmatch(text):  # 18.00.00 and 18.45.10 are clock times
            low, high = sorted((int(match[1]), int(match[3])))
            return match[2] != "." or len(match[4]) == 4 or (0 < low <= 12 and high <= 31)
        return any(pattern.fullmatch(text) for pattern in (CLEAR, QUARTER, WEEK, SPAN))
    return isinstance(cell, datetime.date | np.datetime64 | pd.Period)


def first_day(cell: object) -> str:
    """A date as pandas reads it. A period stands for its start."""
    text = str(cell.start_time if isinstance(cell, pd.Period) else cell).strip()
    if match := QUARTER.fullmatch(text):
        return f"{match['year'] or match['last']}-{3 * int(match['n'] or match['n_first']) - 2}-1"
    if match := WEEK.fullmatch(text):
        first_monday = datetime.date.fromisocalendar(int(match["year"]), 1, 1)
        return str(first_monday + datetime.timedelta(weeks=int(match["n"]) - 1))
    return match["start"] if (match := SPAN.fullmatch(text)) else text


def days(times: pd.Series) -> NDArray[np.float64]:
    stamps = pd.to_datetime(times, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return (stamps - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def parse(
    name: str, cells: Sequence[object], order: str | None, first_year: int | None = None
) -> tuple[NDArray[np.float64], str | None]:
    """Days for a column's distinct cells (NaN for any that is no date), and the order used.

    A day above 12 anywhere in the column settles the order, and else `order` does.
    """
    matches = [isinstance(cell, str) and YEAR_LAST.fullmatch(cell.strip()) for cell in cells]
    pairs = [(int(match[1]), int(match[3]), match[0]) for match in matches if match]
    if any(first > 12 for first, _, _ in pairs):
        order = "dmy"
    elif any(second > 12 for _, second, _ in pairs):
        order = "mdy"
    doubtful = [text for first, second, text in pairs if first != second]
    if doubtful and order is None:
        raise unclear(
            f"{doubtful[0]!r} in column {name!r} could have the day or the month first.",
            "Say which with --date-order dmy or --date-order mdy (date_order= in Python).",
            "date_order",
            {"dmy": "The day", "mdy": "The month"},
        )

    def year_first(match: re.Match[str]) -> str:
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        year = full_year(name, match[0], match[4], first_year)
        return f"{year}-{month}-{day}{match['clock'] or ''}"

    def standard(cell: object) -> str:
        if match := SHORT_YEAR.fullmatch(text := first_day(cell)):
            year = full_year(name, text, match["year"], first_year)
            return f"{match['before']}{year}{match['clock'] or ''}"
        return text

    texts = [
        year_first(match) if match else standard(cell) if is_date(cell) else None
        for cell, match in zip(cells, matches, strict=True)
    ]
    texts = [text and NAMED_ZONE.sub("", text) for text in texts]
    times = pd.to_datetime(
        pd.Series(texts, dtype=object), format="mixed", utc=True, errors="coerce"
    )
    return days(times), order


def full_year(name: str, cell: str, digits: str, first_year: int | None) -> int:
    """By a rule that does not move with the clock."""
    year = int(digits)
    if len(digits) > 2:
        return year
    if first_year is None and year in UNCLEAR_YEARS:
        firsts = 1900 + UNCLEAR_YEARS.start, 1900 + UNCLEAR_YEARS.stop
        raise unclear(
            f"{cell!r} in column {name!r} could be in 19{digits} or 20{digits}.",
            "Write years with four digits, or give the earliest that may occur with --first-year, "
            "such as 1930 (first_year= in Python).",
            "first_year",
            {str(first): f"{first}: they run to {first + 99}" for first in firsts},
        )
    first = 1900 + UNCLEAR_YEARS.stop if first_year is None else first_year
    return first + (year - first) % 100


def written(day: float) -> str:
    return str(np.datetime64(0, "s") + np.timedelta64(round(day * 86400), "s")).removesuffix(
        "T00:00:00"
    )
