"""How well a model predicted rows that it had not seen. A figure that is undefined is NaN."""

from dataclasses import asdict, dataclass, field
from typing import Literal, TypeAlias

from autonn.results.review import Agreement, Drift
from autonn.results.thresholds import Tallies
from autonn.sampling import Array
from autonn.storage.records import Json, as_json

Method = Literal["nested", "holdout", "test"]


@dataclass(frozen=True)
class Assessment:
    """A score from rows that the search never saw, and its 95% interval."""

    metric: str
    score: float
    low: float
    high: float
    method: Method

    def __str__(self) -> str:
        interval = f"95%: {self.low:.4g} to {self.high:.4g}"
        return f"{self.metric} {self.score:.4g} ({interval}; {self.method})"


@dataclass(frozen=True)
class RegressionFigures:
    """For one output. `within[k]` is the share within k notches, for a target that is a rating."""

    mae: float
    rmse: float
    rae: float
    rrse: float
    r2: float
    correlation: float
    within: list[float]


@dataclass(frozen=True)
class ClassFigures:
    """The confusion matrix has a row for each actual class. AUC is each class against the rest."""

    accuracy: float
    log_loss: float
    auc: float
    hit_rates: list[float]
    confusion: list[list[int]]
    within: list[float]


Figures: TypeAlias = RegressionFigures | ClassFigures


def figures_by_name(figures: Figures) -> Json:
    """As `metrics_` and `--json` give them."""
    named = asdict(figures)
    named |= {f"within_{k}": share for k, share in enumerate(named.pop("within"))}
    return as_json(named)


@dataclass(frozen=True)
class Scatter:
    """A sample of the held-out rows: for each output, a list of values."""

    actual: list[list[float]]
    predicted: list[list[float]]


@dataclass(frozen=True)
class ClassCurves:
    """The ROC and the calibration of the positive class against the rest."""

    false_positive_rates: list[float]
    true_positive_rates: list[float]
    mean_probabilities: list[float]
    observed_shares: list[float]


@dataclass(frozen=True)
class Subgroup:
    label: str
    rows: int
    assessment: Assessment
    agreement: list[Agreement]


@dataclass(frozen=True)
class Scores:
    """figures : one set for a classification, and one for each output; likewise `agreement`
    notices : what in the rows was unlike the training rows

    The rest is of another table alone. `subgroups` are those of its column `by`.
    """

    rows: int
    assessment: Assessment
    figures: list[Figures]
    notices: list[str] = field(default_factory=list)
    agreement: list[Agreement] = field(default_factory=list)
    plot: Scatter | ClassCurves | None = None
    tallies: Tallies | None = None
    drift: list[Drift] = field(default_factory=list)
    by: str | None = None
    subgroups: list[Subgroup] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    """A baseline's score, and a paired test. `lead` is how much lower the model's own loss is."""

    model: str
    assessment: Assessment
    lead: float
    p_value: float
    accuracy: float

    def by_name(self) -> Json:
        """As `comparisons_` and `--json` give it."""
        test = {"lead": self.lead, "p_value": self.p_value, "accuracy": self.accuracy}
        return as_json({"model": self.model} | asdict(self.assessment) | test)


@dataclass(frozen=True)
class HeldOut:
    """All that the held-out rows say of the model.

    comparisons : the constant model comes first
    failures    : why a baseline has no comparison, by its name
    with_outliers : the score with the rows that were left out for a wild value
    period      : under `time`, from when to when the rows were
    listings    : by its name, the lines of a baseline's rules or tree
    """

    scores: Scores
    comparisons: list[Comparison]
    failures: dict[str, str]
    plot: Scatter | ClassCurves
    with_outliers: Assessment | None = None
    period: str | None = None
    listings: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class HeldOutRows:
    """The predictions behind a score. They go into the run folder, and not into the model file.

    rows : (n_rows,), data rows of the table, counted from 0
    """

    rows: Array
    truth: Array
    values: Array
    labels: Array | None
