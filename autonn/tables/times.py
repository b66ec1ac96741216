"""Clock times and durations as people write them, read as seconds."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CLOCK, DURATION, MINUTES = STYLES = ("clock", "duration", "minutes")
"""A time of day; a length of time; and one in which 12:30 counts minutes, not hours."""
DAY = 86_400
COLONS = re.compile(
    r"(?P<sign>-)?(?P<first>\d{1,4})(?P<mark>[:.](?=\d\d\.\d\d$)|:)(?P<second>[0-5]\d)"
    r"((?P=mark)(?P<third>[0-5]\d))?(?P<fraction>\.\d+)? ?((?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
WORDS = re.compile(
    r"-?\d+ days?,? \+?\d\d?:\d\d:\d\d(\.\d+)?|\d+ days?"
    r"|(\d+(\.\d+)? ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?) ?){2,4}"
    r"|P(\d+D)?T(\d+(\.\d+)?[HMS]){1,3}"
)
"""As pandas and Python print them, "1h 30m", and ISO 8601. A lone "30 m" may well be metres."""
PART = re.compile(r"\d+(\.\d+)? ?(h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)")


def is_time(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(COLONS.fullmatch(cell.strip()) or WORDS.fullmatch(cell.strip()))
    return isinstance(cell, datetime.time | datetime.timedelta | np.timedelta64)


def style_of(cells: Sequence[object]) -> str:
    """Beside 1:02:03, a time such as 47:10 can only be minutes and seconds, as in a race."""
    matches = [m for c in cells if isinstance(c, str) and (m := COLONS.fullmatch(c.strip()))]
    short = [match for match in matches if not match["third"]]
    fractions = any(match["fraction"] for match in short)
    if fractions or (len(short) < len(matches) and any(int(m["first"]) > 24 for m in short)):
        return MINUTES
    n_clock = sum(isinstance(cell, datetime.time) for cell in cells)
    n_clock += sum(int(match["first"]) <= 24 and not match["sign"] for match in matches)
    return CLOCK if n_clock == sum(map(is_time, cells)) else DURATION


def parse(cells: Sequence[object], style: str) -> NDArray[np.float64]:
    """Seconds for a column's distinct cells, NaN for any that is no time."""
    return np.array([seconds(cell, style) for cell in cells], np.float64)


def seconds(cell: object, style: str) -> float:
    if isinstance(cell, datetime.time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    if isinstance(cell, str) and (match := COLONS.fullmatch(cell.strip())):
        first, second = int(match["first"]), int(match["second"])
        if match["half"]:
            first = first % 12 + 12 * (match["half"].lower() == "p")
        total = 60 * first + second
        if match["third"] or style != MINUTES:
            total = 60 * total + int(match["third"] or 0)
        return (total + float(match["fraction"] or 0)) * (-1 if match["sign"] else 1)
    if is_time(cell) or (isinstance(cell, str) and PART.fullmatch(cell.strip())):
        return pd.Timedelta(cell).total_seconds()
    return np.nan
