"""How columns are prepared."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Preparation:
    """The `[preparation]` table of a search space."""

    fill: Literal["median", "mean", "mode", "by-class", "model", "hot-deck"] = "median"
    indicator: bool = True
    drop_incomplete: bool = False
    scaling: Literal["robust", "min-max"] = "robust"
    discretise: Literal["none", "equal-width", "equal-frequency", "entropy"] = "none"
    intervals: int = 10

    @property
    def needs_classes(self) -> bool:
        return self.fill == "by-class" or self.discretise == "entropy"
