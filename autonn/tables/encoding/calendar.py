"""What recurs in a date or a clock time: the season, the weekday and the time of day."""

from dataclasses import dataclass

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
WEEK = 7


@dataclass(frozen=True)
class Calendar:
    """periods  : in the column's own units; each gives a sine and a cosine
    weekdays : whether there is an indicator for each day of the week
    """

    periods: tuple[float, ...] = ()
    weekdays: bool = False

    @classmethod
    def of_dates(cls, days: NDArray[np.float64]) -> "Calendar":
        """Only what varies among these dates."""
        whole = np.unique(np.floor(days))
        cycles = [YEAR] if np.ptp(days) >= SEASON_SPAN and varies(days, YEAR, MONTHLY) else []
        cycles += [1.0] if varies(days, 1, 1.5 / 24) else []  # summer time moves a date by an hour
        weekdays = len(np.unique(whole % WEEK)) > 1 and np.diff(whole).min() < MONTHLY
        return cls(tuple(cycle / k for cycle in cycles for k in HARMONICS), bool(weekdays))

    @classmethod
    def of_clock_times(cls) -> "Calendar":
        return cls(tuple(times.DAY / k for k in HARMONICS))

    @property
    def width(self) -> int:
        return 2 * len(self.periods) + WEEK * self.weekdays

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
        if self.weekdays:
            out[:, -WEEK:] = (np.floor(values) % WEEK)[:, None] == np.arange(WEEK)


def varies(days: NDArray[np.float64], cycle: float, least: float) -> bool:
    """Whether the places of the dates in a cycle spread over more than `least` days."""
    return bool(np.ptp((days - days[0] + cycle / 2) % cycle) > least)
