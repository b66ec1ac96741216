"""What the commands write, where they refuse to, and how they behave on other systems."""

import errno
import shutil
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import autonn
from autonn.cli import command_line
from tests.helpers import TINY, classes_table

IDS = [str(10**18 + 1), "=1+1", "007", "Köln\x1b[2J"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    home = tmp_path_factory.mktemp("made")
    for name in ("t.csv", "test.csv"):
        classes_table(80).to_csv(home / name, index=False)
    classes_table(4).assign(id=IDS).to_csv(home / "new.csv", index=False)
    model = autonn.search(home / "t.csv", test=home / "test.csv", run_dir=home / "run", **TINY)
    model.save(home / "saved")
    return home


@pytest.fixture
def home(made, tmp_path, monkeypatch):
    """The project's folder, after it has been moved."""
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "moved"))
    (made / "t.csv").rename(made / "away")
    (made / "test.csv").rename(made / "away too")
    yield tmp_path / "moved"
    (made / "away").rename(made / "t.csv")
    (made / "away too").rename(made / "test.csv")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("p.csv", pd.read_csv),
        ("p.csv.gz", pd.read_csv),
        ("p.TSV", pd.read_table),
        ("p.xlsx", pd.read_excel),
        ("p.parquet", pd.read_parquet),
    ],
)
def test_the_ending_decides_the_format_and_flags_go_anywhere(home, cli, name, read):
    assert cli("predict", "--carry", "id", "run", "--out", name, "new.csv").status == 0
    written = read(name)
    assert written.id[[0, 2]].tolist() == [IDS[0], IDS[2]]
    np.testing.assert_allclose(
        written.p_high, autonn.load("run").predict_proba("new.csv")[:, 0], 1e-6
    )


def test_an_unknown_ending_is_refused(home, cli):
    assert "'.xlsx'" in cli("predict", "run", "new.csv", "--out", "p.dta").err


def test_text_stays_text_in_a_workbook_a_csv_and_a_terminal(home, cli):
    arguments = "predict", "run", "new.csv", "--carry", "id"
    cli(*arguments, "--out", "p.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook("p.xlsx").active["A"]} == {"s"}
    cli(*arguments, "--out", "p.csv")
    assert (home / "p.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    cli(*arguments[:3], "--out", "p.csv")
    assert (home / "p.csv").read_bytes().startswith(b"prediction,")
    assert "Köln\\x1b[2J," in cli(*arguments).out


@pytest.mark.parametrize("name", ["t.csv", "test.csv", "new.csv", "run/predictions.csv"])
def test_no_table_of_a_moved_run_is_overwritten(home, cli, name):
    before = (home / name).read_bytes()
    assert "would overwrite" in cli("predict", "run", "new.csv", "--out", name).err
    assert (home / name).read_bytes() == before


def test_a_model_file_alone_spares_its_table_and_does_not_say_where_that_is(made, cli):
    assert "would overwrite" in cli("report", made / "saved", "--out", made / "t.csv").err
    with pytest.raises(autonn.AutoNNError, match="would overwrite"):
        autonn.load(made / "saved").save(made / "t.csv")
    assert b"/t.csv" not in zipfile.ZipFile(made / "saved").read("findings.json")


def test_a_name_that_differs_only_in_case_is_taken_for_the_input(home, cli):
    shutil.copy("new.csv", "NEW.csv")  # as a disk that ignores case shows it
    assert "would overwrite" in cli("predict", "run", "new.csv", "--out", "NEW.csv").err


def test_resume_finds_a_table_that_has_moved(home, cli):
    assert cli("resume", "run", "--jobs", 1).status == 0
    (home / "t.csv").rename("renamed.csv")
    assert "--table FILE" in cli("resume", "run").err
    classes_table(70).to_csv("other.csv", index=False)
    assert "rows changed" in cli("resume", "run", "--table", "other.csv").err
    assert cli("resume", "run", "--table", "renamed.csv", "--jobs", 1).status == 0


def test_a_closed_pipe_on_windows_is_no_error(home, cli, monkeypatch):
    def write(text):
        raise OSError(errno.EINVAL, "Invalid argument")

    with (home / "out").open("wb") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", SimpleNamespace(write=write, fileno=file.fileno))
        assert cli("status", home / "run").status == 0


def test_a_command_is_quoted_as_the_systems_shell_needs():
    words = ["resume", r"C:\runs\a", "C:\\my runs\\", "a&b"]
    assert command_line(words, windows=True) == r'resume C:\runs\a "C:\my runs\\" "a&b"'
    assert command_line(["resume", "my runs"], windows=False) == "resume 'my runs'"
