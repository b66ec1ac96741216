"""What a reviewer asks of a model, beside its score. A figure that is undefined is NaN."""

import math
from dataclasses import dataclass, field
from typing import Literal

Link = Literal["identity", "logit", "log"]


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Agreement:
    """Of the predictions with the truth: for one output, or the positive class against the rest.

    observed, expected : the mean truth, and the mean prediction
    intercept : what should be added to each prediction, or to its log odds; ideally 0
    slope     : of the truth on the prediction, or on its log odds; ideally 1
    """

    observed: float
    expected: float
    intercept: Estimate
    slope: Estimate
    brier: Estimate = Estimate()
    auc: Estimate = Estimate()


@dataclass(frozen=True)
class Profile:
    """How one column is distributed.

    summary : its median and quartiles, or its commonest labels, in words
    edges   : between the bins of a number; labels : that have a bin each
    shares  : of the rows in each bin; then of other labels; and last of the missing
    """

    name: str
    summary: str
    edges: list[float]
    labels: list[str]
    shares: list[float]

    @property
    def missing(self) -> float:
        return self.shares[-1]


@dataclass(frozen=True)
class Drift:
    """index : the population stability index of the new rows, from those of training
    chance : what the index passes in one sample of a hundred, where nothing has changed
    """

    trained: Profile
    new: Profile
    index: float
    chance: float


@dataclass(frozen=True)
class JointEffect:
    """The mean prediction at each pair of values of two inputs: `means[i][j]`, `i` of the first.

    share : of the variance in that table, on the scale of the network's scores, that is not a sum
            of an effect of each
    """

    inputs: list[str]
    values: list[list[str]]
    means: list[list[float]]
    share: float


@dataclass(frozen=True)
class Coefficient:
    """target      : its name; or among more than two classes, which two are set against each other
    own         : the model's own
    unpenalised : that of an ordinary regression on the same inputs
    """

    target: str
    term: str
    own: float
    unpenalised: Estimate


@dataclass(frozen=True)
class Coefficients:
    """link : what is linear in the inputs: the prediction, its log odds, or its logarithm"""

    link: Link
    terms: list[Coefficient] = field(default_factory=list)

    @property
    def has_several_outputs(self) -> bool:
        return self.terms[0].target != self.terms[-1].target

    @property
    def ratio(self) -> str | None:
        """What the exponential of a coefficient is called."""
        return {"logit": "odds_ratio", "log": "rate_ratio"}.get(self.link)
