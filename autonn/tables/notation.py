"""How a table is written, where the table itself cannot say."""

from dataclasses import dataclass, field
from typing import Any

from autonn.errors import AutoNNError, suggestion


def option(default: Any, summary: str, **cli: Any) -> Any:
    """A dataclass field that is also a command-line flag. `cli` goes to argparse."""
    return field(default=default, metadata={"help": summary, **cli})


def check_choices(options: Any) -> None:
    """Refuse a field of a dataclass whose value is not among its `choices`."""
    for name, described in options.__dataclass_fields__.items():
        value, choices = getattr(options, name), described.metadata.get("choices")
        if choices and value is not described.default and value not in choices:
            raise AutoNNError(f"There is no {name} {value!r}. {suggestion(value, choices)}")


@dataclass(frozen=True, kw_only=True)
class Notation:
    sheet: str | None = option(None, "the sheet of a workbook, by name or number")
    encoding: str | None = option(None, "the text encoding, if not UTF-8, UTF-16 or Windows-1252")
    header_row: int | None = option(None, "the row of column names, counted from 1", type=int)
    decimal: str | None = option(None, "the decimal mark", choices=(".", ","), metavar="MARK")
    date_order: str | None = option(None, "how to read 03/04/2020", choices=("dmy", "mdy"))
    missing: tuple[str, ...] = option((), "a word that marks a missing cell", action="append")
    number_repeats: bool = option(False, "rename repeated headers a, a_2, ...", action="store_true")

    def __post_init__(self) -> None:
        check_choices(self)
        words = [self.missing] if isinstance(self.missing, str) else self.missing
        object.__setattr__(self, "missing", tuple(map(str, words)))
