"""A run's time limit."""

import time

LEAST_RESERVE = 0.1
"""However little the later stages seem to need, they get this part of their share."""


class Clock:
    def __init__(self, limit: float | None, started: float | None = None) -> None:
        self.limit, self.started = limit, started or time.time()

    @property
    def elapsed(self) -> float:
        return time.time() - self.started

    @property
    def left(self) -> float | None:
        return None if self.limit is None else max(0, self.limit - self.elapsed)

    def deadline(self, share: float, needed: float) -> float | None:
        """The moment that leaves `needed` seconds for the rest, but at most `share` of all."""
        if self.limit is None:
            return None
        most = share * self.limit
        return self.started + self.limit - min(most, max(needed, LEAST_RESERVE * most))
