"""What is particular to SQL, the Python module and the workbook."""

import datetime
import runpy
import shutil
import sqlite3
import zipfile
from contextlib import closing

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
import sqlglot

import autonn
from autonn import AutoNNError
from autonn.cli import main
from autonn.model.export import writing
from autonn.model.export.sql import days_since_1970
from testkit import exports
from tests.helpers import TINY

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")
NAME = '=1+1"; DROP TABLE data; --\n"""'
LABELS = ["=HYPERLINK(1)", "{=2+2}", "it's *", "É\\", "007"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x, label = rng.normal(size=300), rng.integers(5, size=300)
    return pd.DataFrame({"x": x, NAME: np.array(LABELS)[label], "y": np.sin(2 * x) + label})


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    autonn.search(table, run_dir=folder, **TINY | {"assessment": "holdout", "generations": 3})
    return folder


@pytest.fixture
def model(run):
    return autonn.load(run)


@pytest.mark.parametrize(
    "runner", [exports.python_predictions, exports.sqlite_predictions, exports.duckdb_predictions]
)
def test_names_and_labels_stay_text_in_code(model, table, runner, tmp_path):
    new = table.replace({"it's *": " IT'S * ", "007": "7"})
    np.testing.assert_allclose(
        runner(model, new, tmp_path)[0].ravel(), model.predict(table), atol=1e-4
    )


def test_a_workbook_has_no_formula_with_the_users_text(model, tmp_path):
    model.export(tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows(max_row=20) for cell in row]
    assert {NAME, *LABELS} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [c for c in cells if c.data_type == "f" and any(t in c.value for t in LABELS[:4])]
    assert len(book["what if"].data_validations.dataValidation) == 1
    assert any("RMSE" in str(cell.value) for cell in book["about"]["B"])
    assert not [name for name in zipfile.ZipFile(tmp_path / "m.xlsx").namelist() if "vba" in name]


def test_a_model_too_large_for_a_sheet_is_refused_with_one_that_fits(model, tmp_path, monkeypatch):
    largest = model.reference_.n_weights_
    monkeypatch.setattr(writing, "MOST_WEIGHTS", largest - 1)
    with pytest.raises(AutoNNError, match=r"too large .* --at-weights (\d+)") as refusal:
        model.reference_.export(tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())
    size = int(str(refusal.value).partition("--at-weights ")[2].partition(",")[0])
    model.at(weights=size).export(tmp_path / "m.xlsx")


def test_a_sum_is_exported_up_to_each_formats_limit_and_refused_past_it(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 401))).add_prefix("x")
    space = {"depths": [0], "numbers": ["linear"], "scout": False}

    def of_width(n):
        table = X.iloc[:, :n].assign(y=X.sum(axis=1))
        return autonn.search(table, keep="x*", **TINY | {"space": space, "generations": 0})

    widest, too_wide = of_width(400), of_width(401)
    for runner in (exports.sqlite_predictions, exports.duckdb_predictions):
        values, _ = runner(widest, X[:5], tmp_path)
        np.testing.assert_allclose(values.ravel(), widest.predict(X[:5]), atol=1e-3)
    for name, limit in (("m.sql", "400 terms"), ("m.xlsx", "8,192 characters")):
        with pytest.raises(AutoNNError, match=f"too large .* more than {limit}"):
            too_wide.export(tmp_path / name)


def test_sql_reads_the_named_table_and_gives_null_for_text_in_a_number(run, model, tmp_path):
    out = tmp_path / "m.sql"
    assert (
        main(["export", str(run), "--out", str(out), "--table", "main.my rows", "--carry", "id"])
        == 0
    )
    new = pd.DataFrame({"id": [7, 8, 9], "x": ["0.5", "", "much"], NAME: "007"})
    with closing(sqlite3.connect(":memory:")) as connection:
        new.to_sql("my rows", connection)
        ids, values = zip(*connection.execute(out.read_text("utf-8")), strict=True)
    assert ids == (7, 8, 9) and values[2] is None
    assert values[:2] == pytest.approx(model.predict(new[:2]), abs=1e-4)


def test_sql_is_translated_for_a_dialect(model, table, tmp_path):
    values, _ = exports.duckdb_predictions(model, table, tmp_path, "duckdb")
    np.testing.assert_allclose(values.ravel(), model.predict(table), atol=1e-4)
    model.export(tmp_path / "m.sql", dialect="postgres")
    assert sqlglot.parse_one((tmp_path / "m.sql").read_text("utf-8"), "postgres").named_selects == [
        "prediction"
    ]
    with pytest.raises(AutoNNError, match="Did you mean postgres"):
        model.export(tmp_path / "m.sql", dialect="postgress")


@pytest.mark.parametrize(
    "text",
    [
        "1969-02-28",
        "2000-02-29 23:59",
        "2100-03-01T01:02:03",
        "2024-12-31 10:00:00+02",
        "2024-01-01 10:00:00-03:30",
    ],
)
def test_sql_counts_days_from_iso_text(text):
    expected, query = (
        pd.to_datetime(text, utc=True).timestamp() / 86400,
        f"SELECT {days_since_1970(repr(text))}",
    )
    with closing(sqlite3.connect(":memory:")) as connection:
        assert connection.execute(query).fetchone()[0] == pytest.approx(expected, abs=1e-9)
    assert duckdb.sql(query).fetchall()[0][0] == pytest.approx(expected, abs=1e-9)


def test_the_module_imports_only_the_standard_library_and_names_a_bad_cell(model, tmp_path):
    model.export(tmp_path / "m.py")
    module = runpy.run_path(tmp_path / "m.py")
    assert {v.__name__ for v in module.values() if isinstance(v, type(datetime))} == {
        "datetime",
        "math",
    }
    with pytest.raises(ValueError, match="'x' has to be a number, and is 'much'"):
        module["predict"]({"x": "much", NAME: None})


def test_export_without_a_file_prints_the_formula(run, model, capsys):
    assert main(["export", str(run)]) == 0
    assert capsys.readouterr().out == model.formula() + "\n"


@pytest.mark.parametrize("runner", [exports.python_predictions, exports.sqlite_predictions])
def test_a_constant_model_exports(model, table, runner, tmp_path):
    constant, new = model.at(0), table[:3]
    assert float(constant.formula().removeprefix("y = ")) == pytest.approx(table.y.mean(), 0.01)
    np.testing.assert_allclose(
        runner(constant, new, tmp_path)[0].ravel(), constant.predict(new), 1e-6
    )


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_workbook_takes_percentages_times_and_missing_codes_as_a_sheet_holds_them(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("autonn.model.export.workbook.MOST_ROWS", 20)
    share, minute, dose = np.random.default_rng(1).integers(1, 99, (3, 200))
    y = share / 30 + np.sin(minute / 15) + dose / 40
    dose[::5] = -99
    written = {
        "share": [f"{each}%" for each in share],
        "start": [f"{each * 14 // 60}:{each * 14 % 60:02}" for each in minute],
        "dose": dose,
    }
    table = pd.DataFrame(written | {"y": y})
    model = autonn.search(table, keep=list(written), missing=["-99"], **TINY)
    in_a_sheet = pd.DataFrame({"share": share / 100, "start": minute * 14 / 1440, "dose": dose})
    values, _ = exports.workbook_predictions(model, in_a_sheet[:20], tmp_path)
    np.testing.assert_allclose(values.ravel(), model.predict(table[:20]), atol=1e-4)
    assert "if missing or -99." in model.formula()
    in_code = in_a_sheet.assign(share=share, start=minute * 14 * 60)
    for runner in (exports.python_predictions, exports.sqlite_predictions):
        values, _ = runner(model, in_code, tmp_path)
        np.testing.assert_allclose(values.ravel(), model.predict(table), atol=1e-4)
