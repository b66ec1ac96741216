"""All that a run found for one target."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.networks.stack import Training
from autonn.options import Notation, Roles, Settings
from autonn.results.fronts import Fronts
from autonn.results.history import History
from autonn.results.inputs import Evidence, ResponseCurve
from autonn.results.review import Coefficients, JointEffect, Profile
from autonn.results.scores import Assessment, HeldOut, Scores
from autonn.storage.records import Json, as_json
from autonn.tables.reading.table import Reading, text_among

StoppedBy = Literal[
    "finished", "generations", "budget", "patience", "exhausted", "time_limit", "interrupt"
]


@dataclass(frozen=True)
class DataRecord:
    """notes     : what was done to the data, in sentences
    leaks     : inputs that are too good
    set_aside : columns that were offered as inputs and cannot be, with the reason
    outlying_rows : data rows, counted from 1, that were left out for a wild value
    """

    rows: int
    notes: list[str]
    leaks: list[str]
    set_aside: dict[str, str]
    outlying_rows: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class ObjectiveRecord:
    """metric, sign : what steered the search, and the factor from its loss to its score
    positive     : the position of the class of interest
    priced       : whether the inputs had prices
    """

    metric: str
    sign: int
    positive: int | None
    error_costs: list[float]
    priced: bool


@dataclass(frozen=True)
class SearchRecord:
    """fidelity : at which the search compared its candidates; training : that of the best"""

    stopped_by: StoppedBy
    fidelity: float
    training: Training
    history: History


@dataclass(frozen=True)
class Provenance:
    """What it takes to repeat the run. The options are in their stored form.

    files : a digest of the path of each file that the run read, which no output may overwrite
    """

    command: str | None
    settings: Settings
    roles: Roles
    versions: dict[str, str]
    seconds: float
    files: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Shortfall:
    """A final model's loss on rows that it trained on, far above the one that validation gave."""

    own: float
    validated: float


@dataclass(frozen=True)
class Summary:
    """The findings in short. `target` is a list where several share one network."""

    target: Any
    task: str
    rows: int
    selected_inputs: list[str]
    topology: str | None
    assessment: Assessment | None
    evaluations: int
    stopped_by: StoppedBy | None
    test: Assessment | None = None
    n_weights: int | None = None

    def by_name(self) -> Json:
        """What `--json` prints."""
        named = as_json(self)
        return {name: value for name, value in named.items() if name != "test" or value}


@dataclass(frozen=True)
class Findings:
    """held_out   : all that held-out rows say of the search's own pick
    unassessed : why a model has no honest score
    evidence   : by the column's name
    profiles   : of the training rows, in the targets and the inputs of any of the models
    """

    schema: Schema
    fronts: Fronts
    data: DataRecord
    objective: ObjectiveRecord
    search: SearchRecord
    provenance: Provenance
    held_out: HeldOut | None = None
    unassessed: str | None = None
    test: Scores | None = None
    shortfall: Shortfall | None = None
    evidence: dict[str, Evidence] = field(default_factory=dict)
    curves: list[ResponseCurve] = field(default_factory=list)
    joint: JointEffect | None = None
    coefficients: Coefficients | None = None
    profiles: dict[str, Profile] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return ", ".join(self.schema.targets)

    @property
    def task(self) -> str:
        return "classification" if self.schema.classes else "regression"

    @property
    def model(self) -> Predictor:
        return self.fronts.pick.model

    @property
    def assessment(self) -> Assessment | None:
        return self.fronts.pick.assessment

    def reading(self, notation: Notation | None = None) -> Reading:
        """How to read new rows for this model. Labels stay as they were typed."""
        schema, group = self.schema, self.provenance.roles.group
        labels = [*self.model.categories, *(schema.targets if schema.classes else ())]
        labels += [each.name for each in self.model.helpers if each.kind == "category"]
        text = text_among([*labels, *([group] if isinstance(group, str) else [])])
        return Reading(notation or Notation(), text, schema.learnt)

    def summary(self) -> Summary:
        targets = self.schema.targets
        return Summary(
            target=targets[0] if len(targets) == 1 else targets,
            task=self.task,
            rows=self.data.rows,
            selected_inputs=self.model.inputs,
            topology=self.model.topology,
            assessment=self.assessment,
            evaluations=len(self.search.history),
            stopped_by=self.search.stopped_by,
            test=self.test.assessment if self.test else None,
            n_weights=self.model.n_weights,
        )

    def at(self, n_inputs: int | None = None, weights: int | None = None) -> "Findings":
        """With the best model that has at most so many inputs, and so many weights."""
        return self.with_fronts(self.fronts.at(n_inputs, weights, self.objective.priced))

    def at_reference(self) -> "Findings":
        return self.with_fronts(self.fronts.at_reference())

    def at_point(self, place: int) -> "Findings":
        """place : among the points of the fronts"""
        if self.fronts.points[place] not in self.fronts.allowed:
            return self.at_reference()
        return self.with_fronts(replace(self.fronts, pick_at=place))

    def with_fronts(self, fronts: Fronts) -> "Findings":
        """Another model has a score of its own, but the other evidence is of the pick alone."""
        if fronts.pick is self.fronts.pick:
            return replace(self, fronts=fronts)
        reason = self.unassessed or "this model was not scored; score it on new rows"
        return replace(
            self,
            fronts=fronts,
            held_out=None,
            unassessed=reason,
            test=None,
            shortfall=None,
            evidence={},
            curves=[],
            joint=None,
            coefficients=None,
        )
