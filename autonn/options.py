"""What a user may ask for. Each option is declared once, for Python and the command line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from autonn.errors import AutoNNError, suggestion


def option(default: Any, takes: str, summary: str, more: str = "", **cli: Any) -> Any:
    """A dataclass field that is also a flag, a field of the app, and a paragraph of `help()`.

    takes : its type in Python; more : what `help()` adds to the summary
    cli   : goes to argparse. `flag` is its name there, if that is another; None if it has none.
    """
    return field(
        default=default, metadata={"takes": takes, "help": summary, "more": more, "cli": cli}
    )


def check_choices(options: Any) -> None:
    """Refuse a field of a dataclass whose value is not among its `choices`."""
    for each in fields(options):
        value, choices = getattr(options, each.name), each.metadata["cli"].get("choices")
        if choices and value is not each.default and value not in choices:
            raise AutoNNError(f"There is no {each.name} {value!r}. {suggestion(value, choices)}")


COLUMNS: dict[str, Any] = {"action": "append", "metavar": "COLUMNS"}
PAIRS: dict[str, Any] = {"action": "append", "metavar": "CLASS=NUMBER"}
COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
NAMES, PATTERNS = "str or list of str", "Names, patterns such as x*, or ranges as first:last."
BY_EFFORT = "By default the effort sets it."

TOLERANCE = 0.01
"""A loss this much higher is one that hardly any table has the rows to show."""
OBJECT = "$object"
"""The key under which a stored option describes a value that JSON cannot hold."""


def is_object(stored: Any) -> bool:
    return OBJECT in repr(stored)


def seconds(text: str) -> float:
    """A duration such as 90, 90s, 15m, 2h or 1h30m."""
    parts = re.findall(r"(\d+\.?\d*|\.\d+) *(s|sec|min|m|h|d|$)", text.strip().lower())
    if not parts or "".join(map("".join, parts)) != text.lower().replace(" ", ""):
        raise AutoNNError(f"{text!r} is no duration. Write it like 90s, 15m or 2h.")
    unit = {"m": 60, "min": 60, "h": 3600, "d": 86400}
    return sum(float(number) * unit.get(letter, 1) for number, letter in parts)


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    """The parameters of the estimators. As scikit-learn asks, only `validate` checks them."""

    strategy: str = option(
        "genetic",
        "str",
        "genetic, forward, greedy, backward, best-first, exhaustive, random, automlp, grow, "
        "prune or auto",
        "How inputs and networks are searched. Only the first evolves the smallest network.",
    )
    space: Any = option(
        "default",
        "str, path or dict",
        "a preset search space, or a TOML file",
        "It says which networks may be tried, and how the columns are prepared.",
    )
    effort: str = option(
        "standard",
        "str",
        "how much work the search may do",
        choices=("quick", "standard", "thorough"),
    )
    population: int | None = option(None, "int", "candidates in a generation", BY_EFFORT, **COUNT)
    generations: int | None = option(None, "int", "the most generations", BY_EFFORT, **COUNT)
    patience: int | None = option(
        None, "int", "generations without a gain before stopping", BY_EFFORT, **COUNT
    )
    trials: int | None = option(None, "int", "Optuna's trials in tuning", BY_EFFORT, **COUNT)
    time_limit: Any = option(
        None,
        "float or str",
        "wall time for everything, such as 90s or 2h",
        "A number is seconds.",
        metavar="TIME",
    )
    max_inputs: int | None = option(None, "int", "the most columns that the model may use", **COUNT)
    max_weights: int | None = option(None, "int", "the most weights that it may have", **COUNT)
    tolerance: float = option(
        TOLERANCE,
        "float",
        "the share of the best model's loss that the model may add, to be smaller",
        "0 gives the most accurate model.",
        type=float,
        metavar="SHARE",
    )
    keep: Any = option(None, NAMES, "columns that the model has to use", PATTERNS, **COLUMNS)
    increasing: Any = option(
        None, NAMES, "columns with which the prediction may only rise", **COLUMNS
    )
    decreasing: Any = option(
        None, NAMES, "columns with which the prediction may only fall", **COLUMNS
    )
    input_costs: Any = option(
        None,
        "path or dict",
        "a CSV of column,assay,price",
        "Or each column's price. Their sum is minimised in place of their number.",
        metavar="FILE",
    )
    scoring: Any = option(
        None,
        "str or callable",
        "a scikit-learn scoring name; log loss or RMSE by default",
        "Or a scorer.",
    )
    cv: Any = option(
        None,
        "int, str, splitter or iterable",
        "a number of folds, or loo for leave-one-out",
        "Or a scikit-learn splitter, or pairs of row numbers. By default five stratified folds.",
        metavar="FOLDS",
    )
    time: Any = option(
        None,
        "str or bool",
        "the column that orders the rows; alone, row order",
        "That is True in Python. Later rows then validate what earlier ones trained.",
        nargs="?",
        const=True,
        metavar="COLUMN",
    )
    gap: int = option(
        0, "int", "rows to skip between training and validation", "It needs time.", **COUNT
    )
    positive: Any = option(
        None, "label", "the class of interest; else the rarer one", metavar="CLASS"
    )
    class_weight: Any = option(
        None,
        "dict or str",
        "a class's weight in the decision, or balanced",
        "Probabilities stay true.",
        **PAIRS,
    )
    error_costs: Any = option(
        None,
        "dict",
        "the cost of missing a class",
        'Such as {"bad": 5}; others cost 1. The class of least expected cost is named.',
        **PAIRS,
    )
    categorical: Any = option(
        None, NAMES, "columns of numbers that are really codes", PATTERNS, **COLUMNS
    )
    keep_outliers: bool = option(
        False, "bool", "train on rows with a wild value too", action="store_true"
    )
    assessment: str = option(
        "auto",
        "str",
        "how the model is scored on unseen rows",
        "A holdout is a fifth of them. Nested repeats the search in five folds, which auto does "
        "on a short table.",
        choices=("auto", "holdout", "nested", "none"),
    )
    committee: int = option(5, "int", "the most networks to average", **COUNT)
    memory: int = option(
        512, "int", "megabytes for the networks that train at once", type=int, metavar="MB"
    )
    n_jobs: int | None = option(
        None,
        "int",
        "workers; the command uses all cores",
        "In Python it is one, and -1 is all.",
        flag="--jobs",
        **COUNT,
    )
    random_state: Any = option(
        None,
        "int or RandomState",
        "the seed; the command's is 0",
        "In Python it is a new one each time. A seed gives the same model at any n_jobs.",
        flag="--seed",
        **COUNT,
    )
    verbose: int = option(0, "int", "1 shows the progress on stderr", flag=None)
    run_dir: Any = option(
        None,
        "path",
        "a folder for the journal, the model and the report",
        "The same call continues a run that was stopped. Without it, nothing is written.",
        flag=None,
    )

    def validate(self) -> None:
        check_choices(self)
        lowest = {"population": 2, "generations": 0, "patience": 1, "trials": 0, "max_inputs": 1}
        lowest |= {"gap": 0, "committee": 1, "max_weights": 1, "memory": 1}
        for name, low in lowest.items():
            value = getattr(self, name)
            unset = value is None and self.__dataclass_fields__[name].default is None
            if not unset and not (isinstance(value, Integral) and int(value) >= low):
                raise AutoNNError(
                    f"{name} must be a whole number of at least {low}, and is {value!r}."
                )
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or not self.n_jobs):
            raise AutoNNError(f"n_jobs must be a number of workers or -1, and is {self.n_jobs!r}.")
        if self.limit is not None and not (isinstance(self.limit, Real) and self.limit > 0):
            raise AutoNNError(
                f"time_limit must be a positive duration, and is {self.time_limit!r}."
            )
        if not (isinstance(self.tolerance, Real) and 0 <= float(self.tolerance) < 1):
            raise AutoNNError(
                f"tolerance is a share of the loss from 0 to below 1, such as 0.01 for 1%, and is "
                f"{self.tolerance!r}."
            )
        if self.gap and not self.time:
            raise AutoNNError("gap skips rows between earlier and later times, so it needs time.")

    @property
    def limit(self) -> float | None:
        """`time_limit` in seconds."""
        return seconds(self.time_limit) if isinstance(self.time_limit, str) else self.time_limit


@dataclass(frozen=True, kw_only=True)
class Roles:
    """What each column of a table is for."""

    target: Any = option(
        None,
        NAMES,
        "a column to predict; the last by default",
        "Each of a list gets a model.",
        **COLUMNS,
    )
    task: str | None = option(
        None,
        "str",
        "what the target is, in place of the guess",
        choices=("regression", "classification"),
    )
    inputs: Any = option(
        None, NAMES, "the only columns to search: names, globs, first:last", **COLUMNS
    )
    drop: Any = option(None, NAMES, "columns to leave out", PATTERNS, **COLUMNS)
    group: str | None = option(
        None,
        "str",
        "a column whose equal rows, such as a patient's, are never split",
        metavar="COLUMN",
    )
    weight: str | None = option(None, "str", "the column of sample weights", metavar="COLUMN")
    exposure: str | None = option(
        None, "str", "a column to which the prediction is proportional", metavar="COLUMN"
    )
    test: Any = option(
        None, "path or DataFrame", "a second table, scored and never trained on", metavar="FILE"
    )
    shared_inputs: bool = option(
        False, "bool", "one network for all numeric targets", action="store_true"
    )

    def __post_init__(self) -> None:
        check_choices(self)


@dataclass(frozen=True, kw_only=True)
class Notation:
    """How a table is written, where the table itself cannot say."""

    sheet: str | None = option(None, "str", "the sheet of a workbook, by name or number")
    encoding: str | None = option(
        None, "str", "the text encoding, if not UTF-8, UTF-16 or Windows-1252"
    )
    header_row: int | None = option(
        None, "int", "the row of column names, counted from 1; 0 if there is none", **COUNT
    )
    transpose: bool = option(
        False, "bool", "each case is a column, and not a row", action="store_true"
    )
    decimal: str | None = option(
        None, "str", "the decimal mark", choices=(".", ","), metavar="MARK"
    )
    date_order: str | None = option(None, "str", "how to read 03/04/2020", choices=("dmy", "mdy"))
    first_year: int | None = option(
        None, "int", "the earliest year that two digits may stand for", type=int, metavar="YEAR"
    )
    missing: tuple[str, ...] = option(
        (), "str or list of str", "a word that marks a missing cell", action="append"
    )
    number_repeats: bool = option(
        False, "bool", "rename repeated headers a, a_2, ...", action="store_true"
    )

    def __post_init__(self) -> None:
        check_choices(self)
        words = [self.missing] if isinstance(self.missing, str | Real) else self.missing or ()
        object.__setattr__(self, "missing", tuple(map(str, words)))
        for name in ("header_row", "first_year"):
            if not isinstance(value := getattr(self, name), Integral | None):
                raise AutoNNError(f"{name} must be a whole number, and is {value!r}.")


def number_by_name(given: Any, role: str) -> dict[Any, float]:
    """A mapping, or the command line's NAME=NUMBER words. All are finite and not negative."""
    if isinstance(given, Mapping) or hasattr(given, "to_dict"):
        pairs = list(dict(given).items())
    else:
        words = [given] if isinstance(given, str) else given
        split = [re.findall(r"(.+?)=([^=,]+)(?:,|$)", str(word)) or [(word, "")] for word in words]
        pairs = [pair for found in split for pair in found]
    for name, value in pairs:
        if not re.fullmatch(r" *(\d+\.?\d*|\.\d+)(e[-+]?\d+)? *", str(value)):
            raise AutoNNError(
                f"{role} needs NAME=NUMBER, not negative, and has {name!r} with {value!r}."
            )
    return {name: float(value) for name, value in pairs}
