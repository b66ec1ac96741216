"""The geometry of a chart. The templates draw it as SVG, and escape its text."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from autonn.report.wording import number


def round_ticks(low: float, high: float, count: int, whole: bool) -> list[float]:
    """About `count` multiples of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10((high - low) / count))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * count >= high - low)
    step = max(step, 1) if whole else step
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def log_ticks(low: float, high: float) -> list[float]:
    """Between two powers of ten. Over few decades, some multiples of each too."""
    sizes = (1,) if high - low > 3 else (1, 3) if high - low > 2 else (1, 2, 5)
    ticks = [
        size * 10.0**power for power in range(math.floor(low), math.ceil(high)) for size in sizes
    ]
    return [tick for tick in ticks if low <= math.log10(tick) <= high]


def tick_text(value: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if size <= abs(value) < 1e12:
            return f"{value / (1e3 if letter == 'k' else size):.5g}{letter}"
    return f"{value + 0.0:.5g}"


@dataclass
class Axis:
    """Maps the range of `values`, with a little room at each end, onto pixels `start` to `end`."""

    title: str
    values: Sequence[float]
    start: float
    end: float
    count: int = 5
    text: Callable[[float], str] = tick_text
    whole: bool = False
    log: bool = False

    def __post_init__(self) -> None:
        scaled = [self.scaled(value) for value in self.values]
        low, high = min(scaled, default=0), max(scaled, default=1)
        room = 0.05 * (high - low) if high - low > 1e-9 * abs(high) else max(abs(high) / 10, 0.5)
        self.low, self.high = low - room, high + room

    def scaled(self, value: float) -> float:
        return math.log10(value) if self.log else value

    def __call__(self, value: float) -> float:
        share = (self.scaled(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        ends = self.low, self.high
        values = log_ticks(*ends) if self.log else round_ticks(*ends, self.count, self.whole)
        return [(self(value), self.text(value)) for value in values]


@dataclass(frozen=True)
class Mark:
    """A line, dots or a ring. `points` are in pixels, and a dot or a ring has a tip.

    places : for dots that are models, their places among the points of the fronts
    """

    shape: str
    style: str
    points: list[tuple[float, float]]
    tips: Sequence[str]
    places: Sequence[int]


@dataclass
class Chart:
    x: Axis
    y: Axis
    width: int
    height: int
    marks: list[Mark] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        x_title: str,
        xs: Sequence[float],
        y_title: str,
        ys: Sequence[float],
        height: int = 260,
        log_y: bool = False,
        **x_options: Any,
    ) -> "Chart":
        width = 380
        return cls(
            Axis(x_title, xs, 64, width - 22, **x_options),
            Axis(y_title, ys, height - 42, 10, log=log_y),
            width,
            height,
        )

    def add(
        self,
        shape: str,
        style: str,
        xs: Sequence[float],
        ys: Sequence[float],
        tips: Sequence[str] = (),
        places: Sequence[int] = (),
    ) -> "Chart":
        points = [(self.x(x), self.y(y)) for x, y in zip(xs, ys, strict=True)]
        if shape == "dots" and not tips:
            tips = [f"{number(x)}, {number(y)}" for x, y in zip(xs, ys, strict=True)]
        self.marks.append(Mark(shape, style, points, tips, places))
        return self
