"""The models that a search offers, as two fronts: by their inputs, and by their weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from autonn.errors import AutoNNError, listed
from autonn.model.domain import Domain
from autonn.model.predictor import Predictor
from autonn.model.residuals import Residuals
from autonn.results.scores import Assessment
from autonn.results.thresholds import Tallies
from autonn.sampling import Array

USUAL_LEVEL = 0.9

EVERY_COUNT = 8
"""Up to this many inputs, the front has a model of every count, even where it gains nothing."""


@dataclass(frozen=True, eq=False)
class Point:
    """A model, and all that is known of it. One of format 3 or earlier has only the first two.

    assessment : its honest score, if it has one
    background : (n_rows, n_columns), encoded rows that stand for those of training
    residuals  : for each output of a regression
    """

    model: Predictor
    assessment: Assessment | None = None
    domain: Domain | None = None
    background: Array | None = None
    residuals: list[Residuals] = field(default_factory=list)
    tallies: Tallies | None = None

    @property
    def n_inputs(self) -> int:
        return len(self.model.inputs)

    @property
    def usual_level(self) -> float | None:
        """Of an interval that nobody has named a level for; None if the model has no intervals."""
        return min(USUAL_LEVEL, self.residuals[0].highest_level) if self.residuals else None


@dataclass(frozen=True)
class Fronts:
    """pick_at, reference_at     : places among the points; the pick is the one that predicts
    most_inputs, most_weights : the caps in force. Only the reference may lie beyond them.
    """

    points: list[Point]
    pick_at: int
    reference_at: int
    most_inputs: float = math.inf
    most_weights: float = math.inf

    @property
    def pick(self) -> Point:
        return self.points[self.pick_at]

    @property
    def reference(self) -> Point:
        return self.points[self.reference_at]

    @property
    def allowed(self) -> list[Point]:
        return [
            each
            for each in self.points
            if each.n_inputs <= self.most_inputs and each.model.n_weights <= self.most_weights
        ]

    def by_inputs(self, priced: bool) -> list[Point]:
        """The best at each count of inputs, or each cost. The pick stands for its own."""
        best: dict[tuple[float, int], Point] = {}
        for each in sorted(self.allowed, key=self.precedence):
            best.setdefault((each.model.cost, each.n_inputs), each)

        def counts(point: Point) -> bool:
            return not priced and point.n_inputs <= EVERY_COUNT

        most = max(self.pick.model.cost, self.reference.model.cost)
        rows = [best[size] for size in sorted(best)]
        return self.gaining([p for p in rows if p.model.cost <= most or counts(p)], counts)

    def by_weights(self) -> list[Point]:
        """From the smallest that has an input, up to the reference."""
        most = max(self.pick.model.n_weights, self.reference.model.n_weights)
        rows = [each for each in self.allowed if each.n_inputs and each.model.n_weights <= most]
        rows.sort(key=lambda each: (each.model.n_weights, each is self.reference, each.model.loss))
        return self.gaining(rows, lambda each: False) or [self.pick]

    def precedence(self, point: Point) -> tuple[bool, bool, float]:
        return point is not self.pick, point is not self.reference, point.model.loss

    def gaining(self, rows: Sequence[Point], stays: Callable[[Point], bool]) -> list[Point]:
        """Those with a lower loss than all before them, the pick, and the reference."""
        found = list[Point]()
        for each in rows:
            gains = all(each.model.loss < earlier.model.loss for earlier in found)
            if gains or stays(each) or each in (self.pick, self.reference):
                found.append(each)
        return found

    def at(self, n_inputs: int | None, weights: int | None, priced: bool) -> "Fronts":
        """With the best model within both limits as its pick."""
        capped = replace(
            self,
            most_inputs=min(self.most_inputs, math.inf if n_inputs is None else n_inputs),
            most_weights=min(self.most_weights, math.inf if weights is None else weights),
        )
        if not capped.allowed:
            asked = {"inputs": n_inputs, "weights": weights}
            limits = " and ".join(f"{n} {name}" for name, n in asked.items() if n is not None)
            sizes = listed(f"{p.n_inputs} with {p.model.n_weights}" for p in self.by_inputs(priced))
            raise AutoNNError(
                f"No model has at most {limits}. The front has these inputs and weights: {sizes}."
            )
        best = min(capped.allowed, key=lambda each: capped.precedence(each)[1:])
        if weights is None and not priced:
            rows = capped.by_inputs(priced)
            enough = max(self.reference.n_inputs, self.pick.n_inputs)
            best = ([each for each in rows if each.n_inputs <= enough] or rows)[-1]
        return replace(capped, pick_at=self.points.index(best))

    def at_reference(self) -> "Fronts":
        return Fronts(self.points, self.reference_at, self.reference_at)
