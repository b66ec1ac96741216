"""Guesses the time that a run has left, from the time that it took to reach its stage."""

import math

from autonn.results.progress import Progress

REACHED_AT = {
    "ladder": 0.13, "linear": 0.19, "shape": 0.22, "confirm": 0.36, "trim": 0.42, "tune": 0.44,
    "teach": 0.48, "seed": 0.5, "evolve": 0.56, "enlarge": 0.68, "pick": 0.72, "finish": 0.78,
}  # fmt: skip
"""The share of its time by which a `standard` search usually reports each stage."""


class Pace:
    """Moments are seconds since 1970. A pause between a stop and a resume does not count.

    share, reached : that of the stage, and the seconds worked until then
    evolving       : the seconds that the generations left would take
    """

    def __init__(self) -> None:
        self.worked, self.moment, self.deadline = 0.0, 0.0, math.inf
        self.share = self.reached = self.evolving = 0.0

    def start(self, moment: float) -> None:
        self.moment, self.deadline = moment, math.inf

    def note(self, moment: float, progress: Progress) -> None:
        self.worked, self.moment = self.elapsed(moment), moment
        if progress.seconds_left is not None:
            self.deadline = moment + progress.seconds_left
        if (share := REACHED_AT.get(progress.stage, 0)) and share != self.share:
            self.share, self.reached = share, self.worked
        each = (self.worked - self.reached) / max(1, progress.generation)
        self.evolving = each * progress.generations_left

    def elapsed(self, now: float) -> float:
        return self.worked + now - self.moment

    def left(self, now: float) -> float | None:
        """None while nothing tells. A stage that lasts longer than usual moves the end."""
        left, elapsed = self.deadline - now, self.elapsed(now)
        if self.share:
            later = min((each for each in REACHED_AT.values() if each > self.share), default=1)
            usual = self.reached / self.share
            slower = self.worked + self.evolving + (1 - later) * usual
            left = min(left, max(usual, slower, elapsed / later) - elapsed)
        return max(0, left) if math.isfinite(left) else None
