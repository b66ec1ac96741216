"""Dates as people write them, read as days since 1970."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autonn.errors import AutoNNError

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
    name: str, cells: Sequence[object], order: str | None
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
        raise AutoNNError(
            f"{doubtful[0]!r} in column {name!r} could have the day or the month first. "
            "Say which with --date-order dmy or --date-order mdy (date_order= in Python)."
        )

    def year_first(match: re.Match[str]) -> str:
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        year = int(match[4])
        year += 0 if year >= 100 else 2000 if year < 69 else 1900
        return f"{year}-{month}-{day}{match['clock'] or ''}"

    texts = [
        year_first(match) if match else first_day(cell) if is_date(cell) else None
        for cell, match in zip(cells, matches, strict=True)
    ]
    times = pd.to_datetime(
        pd.Series(texts, dtype=object), format="mixed", utc=True, errors="coerce"
    )
    return days(times), order


def written(day: float) -> str:
    return str(np.datetime64(0, "s") + np.timedelta64(round(day * 86400), "s")).removesuffix(
        "T00:00:00"
    )
