"""The manual's examples run, and what it says of the code is so."""

import ast
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from autonn.runs.settings import Roles, Settings
from autonn.strategies.catalogue import STRATEGIES
from autonn.strategies.effort import EFFORTS
from autonn.tables.notation import Notation

ROOT = Path(__file__).parents[1]
PAGES = ["first-search", "long-runs", "search-spaces", "model-file", "architecture"]
LAYERS = [
    "errors",
    "tables",
    "networks",
    "strategies",
    "model",
    "assessment",
    "runs",
    "report",
    "workflow",
    "estimators",
    "api",
    "cli",
    "__main__",
]


def text_of(page):
    return (ROOT / f"{page}.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("gcc"), reason="an example needs gcc")
def test_the_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names, printed = {}, ""
    for page in [*(f"docs/{page}" for page in PAGES), "README"]:
        for language, code in re.findall(r"```(python|sh)\n(.*?)```", text_of(page), re.DOTALL):
            if language == "python":
                exec(code, names)
            elif "venv" not in code:  # installing is what CI does
                printed += subprocess.check_output(["bash", "-ec", code], text=True)
    assert "= 5.1 gives " in printed
    assert len(names["prediction"]) == 42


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
        counts = (e.population, e.generations, e.patience, e.trials, e.subsets)
        row = f"| `{name}` | {' | '.join(f'{count:,}' for count in counts)} |"
        assert row in text_of("docs/search-spaces")


def test_imports_point_one_way():
    for path in (ROOT / "autonn").rglob("*.py"):
        own = path.relative_to(ROOT / "autonn").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))) if own != "__init__" else ():
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "autonn":
                used = f"{node.module}.{node.names[0].name}".split(".")[1]
                assert used == "__version__" or LAYERS.index(used) <= LAYERS.index(own), path
