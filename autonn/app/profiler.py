"""The profiler: one case, its prediction and how each input moves it; and a goal to seek."""

from dataclasses import dataclass

from flask import Response, g, request

from autonn.answers.rows import Answers
from autonn.answers.tracing import traces
from autonn.app.controls import Control, case_of, controls_of, entered
from autonn.app.fields import Field, Mistake
from autonn.app.models import page, pages_of_a_model
from autonn.app.paging import Page
from autonn.app.replies import Reply, part
from autonn.app.terms import worded
from autonn.errors import AutoNNError
from autonn.report import charts
from autonn.results.findings import Findings
from autonn.tables import numbers
from autonn.tables.encoding.number import Number
from autonn.tables.reading.table import Table

pages = pages_of_a_model("profiler")

PAGE_INPUTS, N_REASONS = 24, 3

GOAL = Field("goal", "Value")


@dataclass(frozen=True)
class Said:
    """What the model says of a case. `value` is of the class or the target that is shown."""

    subject: str
    value: float
    label: str | None
    level: float | None
    ends: list[float]
    doubts: str
    reasons: list[str]


@dataclass(frozen=True)
class Suggestion:
    """cells : by the name of each control; figures : the prediction, and any interval"""

    cells: dict[str, str]
    figures: list[float]


@pages.get("/profiler")
def show() -> str:
    return page("profiler", controls=controls_of(g.model.findings), goal=GOAL)


@pages.post("/profiler")
def update() -> Response:
    findings, form, reply = g.model.findings, request.form, Reply()
    controls = controls_of(findings)
    cells, some = entered(findings, controls, form), Page.of(controls, PAGE_INPUTS, form)
    if str(some.number) != form.get("page"):
        held = set(form.getlist("held"))
        reply.controls["controls"] = part("profile.controls", some, cells, held)
    try:
        case = case_of(findings, controls, cells)
    except Mistake as error:
        reply.parts["answer"], reply.errors = part("profile.unanswered"), {error.name: str(error)}
        return reply.sent()
    output, level = (
        form.get("output", findings.objective.positive or 0, int),
        case.point.usual_level,
    )
    found = traces(case, {each.place: each.grid for each in some.shown}, output, level)
    for control, trace, drawn in zip(
        some.shown, found, charts.profiles(findings, found), strict=True
    ):
        reply.parts[f"curve-{control.place}"] = part("figures.response", drawn)
        if isinstance(control.known, Number) and trace.x is not None:
            reply.values[f"slider-{control.place}"] = control.stop_near(trace.x)
    reply.parts["answer"] = part("profile.answer", said_of(case, output, level))
    return reply.sent()


def said_of(case: Answers, output: int, level: float | None) -> Said:
    classes, made = case.schema.classes, case.predicted
    of = (classes or case.schema.targets)[output]
    try:
        reasons = case.reasons(N_REASONS, of).iloc[0].dropna().tolist()
    except AutoNNError as error:
        reasons = [str(error)]
    return Said(
        subject=f"probability of {of}" if classes else of,
        value=made.values[0, output],
        label=None if made.labels is None else str(classes[made.labels[0]]),
        level=level,
        ends=case.intervals(level)[0, output].tolist() if level else [],
        doubts=case.check.why()[0],
        reasons=reasons,
    )


@pages.post("/goal")
def seek() -> Response:
    findings = g.model.findings
    controls = controls_of(findings)
    try:
        found = suggestions(findings, controls)
    except AutoNNError as error:
        field = error.name if isinstance(error, Mistake) else GOAL.name
        return Reply(parts={"suggestions": ""}, errors={field: worded(str(error))}).sent()
    return Reply(parts={"suggestions": part("profile.suggestions", controls, found)}).sent()


def suggestions(findings: Findings, controls: list[Control]) -> list[Suggestion]:
    from autonn.answers.suggesting import suggest

    form = request.form
    cells, held = entered(findings, controls, form), form.getlist("held")
    case_of(findings, controls, cells)  # refuses what cannot be read
    free = {each.known.name for each in controls if each.field not in held}
    fixed = {name: text for name, text in cells.items() if name not in free}
    goal = form.get("aim") or numbers.as_typed(form.get(GOAL.name, ""))
    frame = suggest(findings, goal, fixed, None, form.get("minimise") or None)
    columns = Answers.to(findings, Table(frame)).rows.columns
    return [
        Suggestion({each.field: each.text_in(columns[each.place], i) for each in controls}, figures)
        for i, figures in enumerate(frame.iloc[:, len(cells) :].to_numpy().tolist())
    ]
