"""What has been entered for a search, and the command that it amounts to."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from autonn.app import fields
from autonn.app.fields import BY_NAME, DIRECTIONS, ROLES, Mistake, flagged, values_of
from autonn.app.terms import options_in
from autonn.app.workspace import workspace
from autonn.errors import AutoNNError
from autonn.options import Settings
from autonn.strategies.space import presets
from autonn.tables.text import Names

ROLE, DIRECTION, CODES = PREFIXES = "role:", "direction:", "codes:"
"""Before a column's name, in the name of a field."""

SINGLE = ("group", "time", "weight", "exposure")
"""The roles that only one column can have."""

TABLE_OPTIONS = ("test", "input_costs")

LEAST_RANGE = 4
"""So many neighbouring columns are written as first:last."""


class Draft:
    """names : of the table as it is read now. A choice for any other column is passed over."""

    def __init__(self, form: Mapping[str, str], names: Names) -> None:
        self.form, self.names = form, names
        self.target = form["target"] if form.get("target") in names.position else names.names[-1]

    def having(self, prefix: str, value: str) -> list[str]:
        found = (name for name in self.names.names if self.form.get(prefix + name) == value)
        return [name for name in found if name != self.target]

    @property
    def targets(self) -> list[str]:
        return [self.target, *self.having(ROLE, "target")]

    @property
    def codes(self) -> list[str]:
        return self.having(CODES, "yes")

    def arguments(self) -> list[str]:
        """Those of `autonn search`, but for the file and the folder."""
        self.check()
        words = flagged("target", self.targets)
        for role in (each for each in ROLES if each not in ("", "target")):
            words += flagged(role, self.ranges(self.having(ROLE, role)))
        for direction in filter(None, DIRECTIONS):
            directed = set(self.having(DIRECTION, direction)) - set(self.having(ROLE, "drop"))
            words += flagged(direction, [name for name in self.names.names if name in directed])
        words += flagged("categorical", self.ranges(self.codes))
        for name, field in BY_NAME.items():
            if fields.is_set(self.form, field):
                text = self.form[name]
                words += field.words(
                    str(workspace().table(text).path) if name in TABLE_OPTIONS else text
                )
        return words

    def ranges(self, columns: Sequence[str]) -> Iterator[str]:
        position = self.names.position
        for _, pairs in groupby(enumerate(columns), lambda pair: position[pair[1]] - pair[0]):
            neighbours = [name for _, name in pairs]
            short = f"{neighbours[0]}:{neighbours[-1]}"
            is_long = len(neighbours) >= LEAST_RANGE
            yield from (
                [short] if is_long and self.names.expand(short, "") == neighbours else neighbours
            )

    def check(self) -> None:
        """What can be told without the rows."""
        for role in SINGLE:
            if len(columns := self.having(ROLE, role)) > 1:
                message = f"Only one column can be the {role}, and {columns[0]!r} is already."
                raise Mistake(ROLE + columns[1], message)
        if self.form.get("time") and (columns := self.having(ROLE, "time")):
            raise Mistake("time", f"The column {columns[0]!r} gives the time already.")
        if self.form.get("space") and self.form["space"] not in presets():
            raise Mistake("space", "Choose a search space from the list.")
        given = values_of(self.form, fields.SEARCHING)
        given = {"time": bool(self.having(ROLE, "time"))} | given
        Settings(**{n: value for n, value in given.items() if hasattr(Settings, n)}).validate()

    def field_of(self, error: AutoNNError) -> str:
        """The one that a message names, or whose entry or column it quotes."""
        if isinstance(error, Mistake):
            return error.name
        message, form = str(error), self.form
        if message.startswith("In the test table"):
            return "test"
        entered = [name for name, field in BY_NAME.items() if fields.is_set(form, field)]
        named = [name for name in options_in(message) if name in entered]
        quoted = [n for n in entered if repr(form[n].partition("=")[0].strip()) in message]
        columns = [name for name in self.names.names if repr(name) in message]
        about_columns = ["target" if name == self.target else ROLE + name for name in columns]
        priced = ["input_costs"] * ("input_costs" in entered and "price" in message)
        return next(iter(named + quoted + priced + about_columns), "")
