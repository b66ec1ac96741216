"""The commands and their flags. Most flags are the fields of the option classes."""

import argparse
from collections.abc import Collection, Sequence
from dataclasses import Field, fields
from typing import Any, NoReturn

from autonn import __version__
from autonn.errors import AutoNNError
from autonn.options import Notation, Roles, Settings


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise AutoNNError(f"{message}. See `{self.prog} --help`.")


def flag_of(field: Field[Any]) -> str:
    return field.metadata["cli"].get("flag", f"--{field.name.replace('_', '-')}")


def add_fields(
    command: argparse.ArgumentParser, kind: Any, title: str, only: Collection[str] = ()
) -> None:
    """A flag that is not given leaves no attribute, so the class's own default holds."""
    group = command.add_argument_group(title)
    for field in fields(kind):
        described = field.metadata["cli"] | {"help": field.metadata["help"]}
        if flag_of(field) and (not only or field.name in only):
            described.pop("flag", None)
            if field.default and not only:
                described["help"] += f" (default: {field.default})"
            group.add_argument(
                flag_of(field), dest=field.name, default=argparse.SUPPRESS, **described
            )


def given(options: argparse.Namespace, kind: Any, **defaults: Any) -> dict[str, Any]:
    """The fields of an option class that the command line sets."""
    return defaults | {
        f.name: getattr(options, f.name) for f in fields(kind) if hasattr(options, f.name)
    }


def parsed(arguments: Sequence[str]) -> argparse.Namespace:
    """Flags may stand anywhere after the command, which argparse allows only for its own parser."""
    root, commands = parsers()
    if not arguments or arguments[0] not in commands:
        return root.parse_args(arguments)
    named = argparse.Namespace(command=arguments[0])
    return commands[arguments[0]].parse_intermixed_args(arguments[1:], named)


def parsers() -> tuple[Parser, dict[str, Parser]]:
    """That of the whole program, and that of each command."""
    root = Parser(
        prog="autonn", description="Find the best inputs and network topology for a table."
    )
    root.add_argument("--version", action="version", version=f"autonn {__version__}")
    commands = root.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, module: str, summary: str, *arguments: str) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        made.set_defaults(module=module if "." in module else f"cli.{module}")
        for argument in arguments:
            names, described = COMMON[argument]
            made.add_argument(names, **described)
        if "file" in arguments or name == "predict":
            add_fields(made, Notation, "reading the file")
        return made

    running = ("json", "quiet", "dask")
    demo = command(
        "demo", "searching", "search a small table that needs no download", "folder", *running
    )
    add_fields(demo, Settings, "the search", ("n_jobs", "random_state"))
    for name, summary in (
        ("search", "search a table for its best inputs and network"),
        ("compare", "set a search's network against classic models, on the same splits"),
    ):
        made = command(name, "searching", summary, "file", "folder", *running)
        add_fields(made, Roles, "the columns")
        add_fields(made, Settings, "the search")
    resume = command(
        "resume", "searching", "continue a run, or extend a finished one", "run", *running
    )
    add_fields(resume, Settings, "the search", ("generations", "time_limit", "n_jobs"))
    resume.add_argument("--table", metavar="FILE", help="where the table is now, if it has moved")
    status = command("status", "watching", "show where runs stand, side by side", "json")
    status.add_argument("runs", nargs="+", metavar="DIR")

    choosing = ("at", "weights", "reference", "which")
    deciding = (*choosing, "threshold")
    predict = command(
        "predict", "predicting", "predict a file's rows, or one case", "run", *deciding, "table"
    )
    predict.add_argument("file", nargs="?", metavar="FILE", help=COMMON["file"][1]["help"])
    predict.add_argument(
        "--set",
        action="append",
        metavar="NAME=VALUE",
        help="an input of one case, in place of FILE",
    )
    predict.add_argument(
        "--carry",
        action="append",
        metavar="COLUMNS",
        help="columns to copy to the output, such as an id",
    )
    predict.add_argument(
        "--interval", type=float, metavar="LEVEL", help="add low and high, at a level such as 0.9"
    )
    predict.add_argument(
        "--check", action="store_true", help="say whether each row is like those of training"
    )
    predict.add_argument(
        "--reasons", type=int, metavar="N", help="name the N inputs that move each prediction most"
    )
    suggest = command(
        "suggest", "predicting", "find inputs that reach a goal", "run", *choosing, "table"
    )
    suggest.add_argument("--goal", required=True, help="a number, max or min")
    suggest.add_argument("--set", action="append", metavar="NAME=VALUE", help="fix an input")
    suggest.add_argument(
        "--within", action="append", metavar="NAME=LOW:HIGH", help="bound an input"
    )
    suggest.add_argument("--minimise", metavar="COLUMN", help="the input to use the least of")
    score = command(
        "score", "applying", "score a model on other rows", "run", "file", *deciding, "json"
    )
    score.add_argument("--report", dest="out", metavar="HTML", help="write the figures and plots")
    score.add_argument("--by", metavar="COLUMN", help="also score each subgroup or period")
    report = command("report", "applying", "write a model's report again", "run")
    report.add_argument("--out", metavar="HTML", help="where to write; beside the model by default")
    export = command("export", "applying", "hand a model over, or print it", "run", *deciding)
    formats = "xlsx", "sql", "py", "onnx", "c"
    export.add_argument("--format", choices=formats, help="by default, the ending of --out")
    export.add_argument("--table", metavar="NAME", help="that SQL reads (default: data)")
    export.add_argument("--dialect", help="of SQL, such as postgres (default: SQLite and DuckDB)")
    export.add_argument(
        "--carry", action="append", metavar="COLUMN", help="for SQL to copy, such as an id"
    )
    export.add_argument("--out", metavar="PATH", help="without it, the formula is printed")
    inspect = command(
        "inspect", "inspecting", "describe a table, and flag what looks wrong", "file"
    )
    add_fields(inspect, Roles, "the columns", ("target", "task", "inputs", "drop"))
    add_fields(inspect, Settings, "the search", ("categorical",))
    app = command("app", "app.serving", "do all of this in a browser")
    app.add_argument("--port", type=int, default=0, metavar="N", help="by default any free one")
    app.add_argument("--no-browser", action="store_true", help="only print the link")
    app.add_argument(
        "--runs", default="runs", metavar="DIR", help="where its runs are kept (default: runs)"
    )
    return root, commands.choices


COMMON: dict[str, tuple[str, dict[str, Any]]] = {
    "file": ("file", {"metavar": "FILE", "help": "a table: CSV, Excel, Parquet, Stata and others"}),
    "run": ("run", {"metavar": "DIR", "help": "a run folder, or a model file"}),
    "folder": (
        "--out",
        {"dest": "run_dir", "metavar": "DIR", "help": "a folder for the journal, model and report"},
    ),
    "json": ("--json", {"action": "store_true", "help": "print a line of JSON for each target"}),
    "quiet": ("--quiet", {"action": "store_true", "help": "show no progress"}),
    "dask": ("--dask", {"metavar": "ADDRESS", "help": "run the tasks on this Dask scheduler"}),
    "at": (
        "--at",
        {"type": int, "metavar": "N", "help": "use the best model with at most N inputs"},
    ),
    "weights": (
        "--at-weights",
        {"type": int, "metavar": "N", "help": "use the best model with at most N weights"},
    ),
    "reference": (
        "--reference",
        {"action": "store_true", "help": "use the most accurate model, whatever its size"},
    ),
    "threshold": (
        "--threshold",
        {"type": float, "metavar": "P", "help": "name the positive class from this probability on"},
    ),
    "table": (
        "--out",
        {"metavar": "PATH", "help": "a .csv, .tsv, .xlsx or .parquet; CSV on stdout by default"},
    ),
    "which": ("--target", {"metavar": "COLUMN", "help": "which target, where the run has several"}),
}
