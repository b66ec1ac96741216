"""The inspect command."""

from argparse import Namespace

from autonn.cli.parser import given
from autonn.errors import printable
from autonn.options import Notation, Roles, Settings
from autonn.problem import dataset
from autonn.report.inspection import Inspection, described
from autonn.report.terminal import aligned
from autonn.report.wording import counted


def inspect(options: Namespace) -> None:
    settings, roles = Settings(**given(options, Settings)), Roles(**given(options, Roles))
    table = dataset.read(options.file, Notation(**given(options, Notation)), settings, roles)
    found = Inspection(table, settings, roles)
    rows = [
        (*described(column), found.use(name) + ": see below" * (name in found.refusals))
        for name, column in found.columns.items()
    ]
    lines = [f"{counted(len(table), 'row')}, {counted(len(rows), 'column')}", ""]
    lines += aligned(
        [("column", "type", "missing", "distinct", "range", "a search would make it"), *rows], ""
    )
    sections = {"Refused": list(map(str, found.refusals.values()))} if found.refusals else {}
    for title, each in (sections | found.flags).items():
        lines += ["", title, *(f"  {line}" for line in each or ["none"])]
    print(printable("\n".join(lines)))
