"""What recurs in a date or a clock time: the season, the month, the weekday, the time of day."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autonn.tables import times

YEAR = 365.2425
HARMONICS = (1, 2, 3)
"""Of a year and of a day. Three give a linear model two peaks, and a network can do the rest."""
SEASON_SPAN = 330
"""Days that the dates have to span. In fewer, a season cannot be told from the trend."""
MONTHLY = 28
"""Dates that are always this many days apart name periods, whose weekday means nothing."""
WEEK, MONTHS = 7, 12
HALF_MONTH = 15.0


@dataclass(frozen=True)
class Calendar:
    """periods  : in the column's own units; each gives a sine and a cosine
    weekdays : whether there is an indicator for each day of the week
    months   : whether there is one for each month, and the day of the month beside them
    """

    periods: tuple[float, ...] = ()
    weekdays: bool = False
    months: bool = False

    @classmethod
    def of_dates(cls, days: NDArray[np.float64]) -> "Calendar":
        """Only what varies among these dates."""
        whole = np.unique(np.floor(days))
        cycles = [YEAR] if np.ptp(days) >= SEASON_SPAN and varies(days, YEAR, MONTHLY) else []
        cycles += [1.0] if varies(days, 1, 1.5 / 24) else []  # summer time moves a date by an hour
        weekdays = len(np.unique(whole % WEEK)) > 1 and np.diff(whole).min() < MONTHLY
        return cls(
            tuple(cycle / k for cycle in cycles for k in HARMONICS), bool(weekdays), YEAR in cycles
        )

    @classmethod
    def of_clock_times(cls) -> "Calendar":
        return cls(tuple(times.DAY / k for k in HARMONICS))

    @property
    def width(self) -> int:
        return 2 * len(self.periods) + WEEK * self.weekdays + (MONTHS + 1) * self.months

    def described(self, kind: str) -> list[str]:
        day = 1 if kind == "date" else times.DAY
        present = {"season": YEAR in self.periods, "weekday": self.weekdays}
        present["time of day"] = day in self.periods
        return [name for name in present if present[name]]

    @property
    def frequencies(self) -> NDArray[np.float64]:
        """For each wave, in radians."""
        return 2 * np.pi / np.repeat(self.periods, 2)

    @property
    def phases(self) -> NDArray[np.float64]:
        """A cosine is a sine a quarter turn on."""
        return np.tile([0, np.pi / 2], len(self.periods))

    def encode(self, values: NDArray[np.float64], out: NDArray[np.float32]) -> None:
        for i, (frequency, phase) in enumerate(zip(self.frequencies, self.phases, strict=True)):
            out[:, i] = np.sin(values * frequency + phase)
        rest, days = out[:, len(self.phases) :], np.floor(values)
        if self.weekdays:
            rest[:, :WEEK] = weekday(days, np.floor)[:, None] == np.arange(WEEK)
        if self.months:
            month, day = month_and_day(days, np.floor)
            rest[:, -MONTHS - 1 : -1], rest[:, -1] = month[:, None] == np.arange(MONTHS), day


def weekday(days: Any, floor: Callable[[Any], Any]) -> Any:
    """From 0, for whole days since 1970. Like the next, it serves arrays and exports alike."""
    return days - floor(days / 7.0) * 7.0


def month_and_day(days: Any, floor: Callable[[Any], Any]) -> tuple[Any, Any]:
    """The month from 0 for March, and the day of the month from -1 to 1.

    Years are counted from 1 March of the year 0, so that a leap day ends its year; the calendar
    repeats after an era of 400 years, or 146,097 days.
    """
    in_era = floor(days + 719_468.0 - floor((days + 719_468.0) / 146_097.0) * 146_097.0)
    leap_days = floor(in_era / 1460.0) - floor(in_era / 36_524.0) + floor(in_era / 146_096.0)
    year = floor((in_era - leap_days) / 365.0)
    in_year = floor(in_era - (year * 365.0 + floor(year / 4.0) - floor(year / 100.0)))
    month = floor((in_year * 5.0 + 2.0) / 153.0)
    return month, (in_year - floor((month * 153.0 + 2.0) / 5.0)) / HALF_MONTH - 1.0


def varies(days: NDArray[np.float64], cycle: float, least: float) -> bool:
    """Whether the places of the dates in a cycle spread over more than `least` days."""
    return bool(np.ptp((days - days[0] + cycle / 2) % cycle) > least)
