"""The options as the fields of a form. Their kinds, defaults and hints are those of `options`."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from autonn.cli.parser import flag_of
from autonn.docstrings import sentence
from autonn.errors import AutoNNError
from autonn.options import Notation, Roles, Settings

OPTIONS = {
    each.name: each
    for kind in (Settings, Roles, Notation)
    for each in dataclasses.fields(kind)
    if flag_of(each)
}


class Mistake(AutoNNError):
    """In the field that is named."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Field:
    """kind    : "text", "lines", "check" or "select"
    choices : of a select, each value with its words. A blank one leaves the default.
    """

    name: str
    label: str
    hint: str = ""
    kind: str = "text"
    choices: Mapping[str, str] = field(default_factory=dict)
    default: str = ""

    def offering(self, choices: Iterable[str]) -> "Field":
        others = {each: each for each in choices if each != self.default}
        return dataclasses.replace(self, kind="select", choices={"": self.default} | others)

    def value(self, text: str) -> Any:
        """As the option takes it."""
        if self.kind in ("check", "lines"):
            return self.kind == "check" or [*filter(None, map(str.strip, text.splitlines()))]
        return parsed(self, text, OPTIONS[self.name].metadata["cli"].get("type", str))

    def words(self, text: str) -> list[str]:
        """As the command line takes it."""
        value = self.value(text)
        if self.kind == "check":
            return [flag_of(OPTIONS[self.name])]
        return flagged(self.name, value if self.kind == "lines" else [value])


def parsed(own: Field, text: str, kind: type) -> Any:
    try:
        return kind(text.strip())
    except ValueError:
        number = "a whole number" if kind is int else "a number such as 0.5"
        raise Mistake(own.name, f"“{own.label}” must be {number}, and is {text!r}.") from None


def flagged(option: str, values: Iterable[Any]) -> list[str]:
    """A value that starts with a dash is joined to its flag, or it would be taken for one."""
    flag, texts = flag_of(OPTIONS[option]), map(str, values)
    return [word for t in texts for word in ([f"{flag}={t}"] if t[:1] == "-" else [flag, t])]


def values_of(form: Mapping[str, str], some: Iterable[Field]) -> dict[str, Any]:
    return {each.name: each.value(form[each.name]) for each in some if is_set(form, each)}


def is_set(form: Mapping[str, str], own: Field) -> bool:
    return bool(form.get(own.name, "").strip())


def of(name: str, label: str, hint: str | None = None, **changes: Any) -> Field:
    option = OPTIONS[name]
    summary, action = option.metadata["help"], option.metadata["cli"].get("action")
    hint = sentence(summary) if hint is None else hint
    kind = {"store_true": "check", "append": "lines"}.get(action or "", "text")
    made = Field(name, label, hint, kind, default=str(option.default or ""))
    if choices := option.metadata["cli"].get("choices"):
        made = made.offering(choices)
    return dataclasses.replace(made, **changes)


EFFORTS = {"quick": "quick: seconds", "": "standard: up to a minute", "thorough": "thorough: long"}
AS_SHOWN = {"": "as the file shows"}

READING = [
    of("sheet", "Sheet"),
    of("header_row", "Row of column names", "Counted from 1; 0 if there is none."),
    of("decimal", "Decimal mark", "", choices=AS_SHOWN | {".": "a point", ",": "a comma"}),
    of("date_order", "Dates start with", choices=AS_SHOWN | {"dmy": "the day", "mdy": "the month"}),
    of("first_year", "Earliest year"),
    of("missing", "Words for missing", "Besides NA and its like. One on each line, such as -99."),
    of("encoding", "Text encoding"),
    of("transpose", "Cases are columns"),
    of("number_repeats", "Number repeated names", "As a, a_2 and so on."),
]
QUESTIONS = {
    "sheet": "Which sheet holds the table?",
    "header_row": "Which row holds the names of the columns?",
    "decimal": "Which is the decimal mark?",
    "date_order": "Which comes first in a date?",
    "first_year": "What is the earliest year that may occur?",
    "number_repeats": "Should repeated names be numbered?",
}

MAIN = [
    of("effort", "Effort", "Times are for a few thousand rows.", choices=EFFORTS),
    of("time_limit", "Time limit", "For everything, such as 90s, 15m or 2h."),
    of("max_inputs", "Most inputs", "The model may use no more columns."),
    of("max_weights", "Most weights", "The network may be no larger."),
]
MORE = {
    "What is predicted": [
        of(
            "task",
            "Kind of target",
            "",
            choices={"": "as it looks", "regression": "numbers", "classification": "classes"},
        ),
        of("positive", "Class of interest", "By default the rarer one."),
        of("error_costs", "Costs of errors", "For missing a class. One on each line, as bad=5."),
        of("class_weight", "Class weights", "In the decision, as bad=3; or balanced.", kind="text"),
        of("shared_inputs", "One network for all targets", "They have to be numbers."),
        of("keep_outliers", "Keep wild values"),
    ],
    "How it is scored": [
        of("assessment", "Assessment"),
        of("scoring", "Measure"),
        of("cv", "Folds", "A number, or loo for leave-one-out.", default="5"),
        of("time", "Rows are in order of time", "Where no column gives the time.", kind="check"),
        of("gap", "Gap in time"),
        of("test", "Test table", "Another table that you have opened. It is only scored."),
    ],
    "How it is searched": [
        of("tolerance", "Tolerance"),
        of(
            "input_costs", "Prices of inputs", "A table that you have opened: column, assay, price."
        ),
        of("strategy", "Strategy", ""),
        of("space", "Search space", ""),
        of("committee", "Committee"),
        of("population", "Population"),
        of("generations", "Generations", "At most."),
        of("patience", "Patience"),
        of("trials", "Tuning trials", "At most."),
        of("random_state", "Seed", "The same seed gives the same model.", default="0"),
        of("n_jobs", "Cores", "All by default."),
        of("memory", "Memory"),
    ],
}
SEARCHING = [*MAIN, *(each for group in MORE.values() for each in group)]
BY_NAME = {each.name: each for each in (*READING, *SEARCHING)}

ROLES = {
    "": "input",
    "keep": "input, always kept",
    "drop": "left out",
    "target": "also predicted",
    "group": "group",
    "time": "time",
    "weight": "weight",
    "exposure": "exposure",
}
"""Of a column. Each is the name of the option that names such columns, as is each direction."""

DIRECTIONS = {
    "": "may go any way",
    "increasing": "only rises with it",
    "decreasing": "only falls with it",
}
