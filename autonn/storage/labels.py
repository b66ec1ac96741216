"""Class labels that JSON has no type for, so that they come back as they were given."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pandas as pd

TYPES: dict[str, tuple[type, Callable[[Any], list[Any]], Callable[..., Any]]] = {
    "interval": (pd.Interval, lambda v: [v.left, v.right, v.closed], pd.Interval),
    "period": (pd.Period, lambda v: [str(v.start_time), v.freqstr], pd.Period),
    "timestamp": (datetime, lambda v: [v.isoformat()], pd.Timestamp),
    "date": (date, lambda v: [v.isoformat()], date.fromisoformat),
    "time": (time, lambda v: [v.isoformat()], time.fromisoformat),
    "duration": (timedelta, lambda v: [str(pd.Timedelta(v))], pd.Timedelta),
    "decimal": (Decimal, lambda v: [str(v)], Decimal),
    "bytes": (bytes, lambda v: [v.hex()], bytes.fromhex),
}
"""Each with the arguments that describe a value, and what makes it again from those."""


def described(label: object) -> list[Any] | None:
    """The name of its type, and then its arguments."""
    found = (
        [name, *parts(label)] for name, (kind, parts, _) in TYPES.items() if isinstance(label, kind)
    )
    return next(found, None)


def restored(name: str, *arguments: Any) -> Any:
    return TYPES[name][2](*arguments)
