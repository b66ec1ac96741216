"""The manual's examples run, and what it says of the code is so."""

import ast
import inspect
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import autonn
from autonn.options import Notation, Roles, Settings
from autonn.strategies.catalogue import STRATEGIES
from autonn.strategies.effort import EFFORTS

ROOT = Path(__file__).parents[1]
PAGES = ["first-search", "predictions", "long-runs", "search-spaces", "model-file", "architecture"]


def text_of(page):
    return (ROOT / f"{page}.md").read_text("utf-8")


@pytest.mark.skipif(os.name != "posix" or not shutil.which("gcc"), reason="they need bash and gcc")
def test_the_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names, printed = run_examples(*(f"docs/{page}" for page in PAGES), "README")
    assert "= 5.1 gives " in printed
    assert len(names["prediction"]) == 42


@pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")
def test_the_worked_examples_run_and_their_assertions_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("docs/examples")
    assert {each.name for each in tmp_path.iterdir()} == {
        "diabetes.html",
        "scorecard.sql",
        "concrete.xlsx",
    }


def run_examples(*pages):
    names, printed = {}, ""
    for language, code in re.findall(
        r"```(python|sh)\n(.*?)```", "".join(map(text_of, pages)), re.DOTALL
    ):
        if language == "python":
            exec(code, names)
        elif "venv" not in code:  # installing is what CI does
            printed += subprocess.check_output(["bash", "-ec", code], text=True)
    return names, printed


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", text_of("README"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text()


def test_every_option_strategy_and_effort_is_documented():
    for field in (*fields(Settings), *fields(Roles), *fields(Notation)):
        assert f"`{field.name}`" in text_of("docs/reference")
    for name in STRATEGIES:
        assert f"`{name}`" in text_of("docs/search-spaces")
        assert name in Settings.__dataclass_fields__["strategy"].metadata["help"]
    for name, e in EFFORTS.items():
        budgets = [f"{b.population:,}, {b.generations}, {b.patience}" for b in (e.evolution, e)]
        row = f"| `{name}` | {' | '.join(budgets)} | {e.trials} | {e.subsets:,} |"
        assert row in text_of("docs/search-spaces")


def test_help_explains_every_parameter():
    def explained(thing):
        return set(re.findall(r"^(\w+) : .+\n    \S", inspect.getdoc(thing) or "", re.MULTILINE))

    assert {f.name for kind in (Settings, Roles, Notation) for f in fields(kind)} < explained(
        autonn.search
    )
    things = [autonn.search, autonn.load]
    for kind in (autonn.AutoNNRegressor, autonn.AutoNNClassifier):
        methods = inspect.getmembers(kind, inspect.isfunction)
        things += [kind, *(m for name, m in methods if "autonn" in m.__module__ and name[0] != "_")]
    for thing in things:
        assert inspect.signature(thing).parameters.keys() - {"self", "options"} <= explained(
            thing
        ), thing


def imports_of(path):
    """The full name of everything that a file imports."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def packages_used(path):
    names = (name.split(".") for name in imports_of(path))
    return {name[1] for name in names if name[0] == "autonn"} - {"__version__"}


def test_imports_point_up_the_table_of_packages():
    cells = re.findall(r"^\| (`.*?) \|", text_of("docs/architecture"), re.MULTILINE)
    order = re.findall(r"`(\w+)", " ".join(cells))
    for path in (ROOT / "autonn").rglob("*.py"):
        own = path.relative_to(ROOT / "autonn").parts[0].removesuffix(".py")
        if not own.startswith("__"):
            assert packages_used(path) <= set(order[: order.index(own) + 1]), path


def test_execution_knows_nothing_of_networks():
    for path in (ROOT / "autonn" / "execution").glob("*.py"):
        assert packages_used(path) <= {"errors", "storage", "execution"}, path


@pytest.mark.parametrize(("own", "other"), [("tests", "experiments"), ("experiments", "tests")])
def test_tests_and_experiments_do_not_import_each_other(own, other):
    for path in (*(ROOT / own).rglob("*.py"), *(ROOT / "testkit").glob("*.py")):
        assert other not in {name.split(".")[0] for name in imports_of(path)}, path
