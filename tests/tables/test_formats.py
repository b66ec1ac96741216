"""What each format declares is honoured, and what is no table, or too large, is refused as such."""

import bz2
import gzip
import lzma
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from odf import opendocument, text
from odf import table as odf_table
from pyarrow import parquet

from autonn.errors import AutoNNError
from autonn.tables.columns import typed
from autonn.tables.reading import limits, reader
from testkit.forms import FORMS, written


def cells(path, name):
    column = typed(reader.read(path), name)
    show = column.levels.__getitem__ if column.kind == "category" else float
    return [None if gap else show(v) for v, gap in zip(column.values, column.missing, strict=True)]


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame(
        {"sex": [1, 2, 9], "age": [30, 98, 99], "mood": [1, 2, 3], "t": list("abx")}
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "t.sav",
        variable_value_labels={"sex": {1: "male", 2: "female", 9: "refused"}, "mood": {1: "low"}},
        missing_ranges={"sex": [9], "age": [{"lo": 97, "hi": 99}], "t": ["x"]},
    )
    assert [cells(path, name) for name in frame] == [
        ["male", "female", None],
        [30, None, None],
        [1, 2, 3],
        ["a", "b", None],
    ]


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels_gaps_and_dates(tmp_path, version):
    frame = pd.DataFrame({"n": [1, 2, np.nan], "arm": pd.Categorical(["drug", None, "sham"])})
    frame["day"] = pd.to_datetime(["1970-01-02"] * 3)
    frame.to_stata(path := tmp_path / "t.dta", version=version, value_labels={"n": {2: "many"}})
    assert [cells(path, name) for name in frame] == [[1, 2, None], ["drug", None, "sham"], [1] * 3]


@pytest.mark.parametrize("form", ["sas", "sas transport 5", "sas transport 8"])
def test_sas_zeros_text_and_dates(tmp_path, form):
    frame = pd.DataFrame({"n": [0, np.nan], "town": ["Köln", ""]})
    frame["day"] = pd.to_datetime(["1970-01-02"] * 2).date
    path = written(frame, form, tmp_path)
    assert [cells(path, name) for name in frame] == [[0, None], ["Köln", None], [1, 1]]


def test_blank_cells_near_the_end_of_a_sas_transport_file_lose_no_row(tmp_path):
    for n_rows in range(2, 12):
        frame = pd.DataFrame({"n": np.arange(n_rows) + 0.5, "t": ["x" * 20] + [""] * (n_rows - 1)})
        assert cells(written(frame, "sas transport 5", tmp_path), "n") == frame.n.tolist()


@pytest.mark.parametrize(
    "data",
    [
        "0, 'a, b', 1\n% a remark\n2.5, ?, 3\n",
        '0,"a, b",1\n2.5,?,3\n',
        "{1 'a, b'}\n{0 2.5, 1 ?, 2 3}\n",
    ],
)
def test_arff_rows_dense_or_sparse(tmp_path, data):
    head = "@relation t\n@attribute 'a size' numeric\n@attribute note string\n@attribute c{1,2,3}\n"
    (path := tmp_path / "t.txt").write_text(f"% 100% made up\n{head}@data\n{data}")
    assert [cells(path, name) for name in ("a size", "note", "c")] == [
        [0, 2.5],
        ["a, b", None],
        ["1", "3"],
    ]


def test_merged_cells_fill_their_range_and_a_merged_title_is_no_header(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Sites"], ["site", "y"], ["A", 1], [None, 2], ["B", 3], [None, 4], [None, 5]):
        sheet.append(row)
    for merged in ("A1:B1", "A3:A4", "A5:A6"):
        sheet.merge_cells(merged)
    book.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx", "site") == ["A", "A", "B", "B", None]


def test_merged_cells_of_an_opendocument_sheet(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="s")
    for words in (["kind", "site"], ["u", "A"], ["v", None], ["w", "B"]):
        sheet.addElement(row := odf_table.TableRow())
        for word in words:
            span = {"numberrowsspanned": 2} if word == "A" else {}
            cell = odf_table.TableCell(valuetype="string", **span)
            cell.addElement(text.P(text=word))
            row.addElement(cell if word else odf_table.CoveredTableCell())
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "t.ods")
    assert cells(tmp_path / "t.ods", "site") == ["A", "A", "B"]


def test_parquet_without_its_index_and_with_every_digit_of_an_id(tmp_path):
    pd.DataFrame({"visit": [7, 3], "y": [1, 2]}).set_index("visit").to_parquet(tmp_path / "t")
    assert reader.read(tmp_path / "t").names.names == ["y"]
    parquet.write_table(pa.table({"id": [2**60, None, 2**60 + 1]}), tmp_path / "t")
    assert cells(tmp_path / "t", "id") == [str(2**60), None, str(2**60 + 1)]


def test_the_content_tells_the_format_and_not_the_name(tmp_path):
    frame = pd.DataFrame({"a": [1.5, 2], "b": [3, 4]})
    for form in ("tabs", "xlsx", "gzip", "parquet", "stata"):
        assert cells(written(frame, form, tmp_path).replace(tmp_path / "t.xls"), "a") == [1.5, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (np.random.default_rng(0).bytes(2000), "binary file"),
        (pickle.dumps(pd.DataFrame({"a": [1.0, 2]})), "binary file"),
        (gzip.compress(b"X\n\0\0\0\3\0\4\2\1"), "binary file"),
        ("a,b\n1,2\n".encode("utf-16-le"), "--encoding utf-16-le"),
        (b'[{"a": 1, "b": 2}]', "It is JSON"),
        (b"<html><table>", "It is HTML"),
        (gzip.compress(gzip.compress(b"a,b\n1,2\n")), "inside an archive"),
    ],
    ids=range(7),
)
def test_what_is_no_table_is_refused_as_such(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(AutoNNError, match=message):
        reader.read(tmp_path / "t.csv")


def test_a_zip_of_two_tables_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for name in ("red.csv", "white.csv"):
            archive.writestr(name, "a,b\n1,2\n")
    with pytest.raises(AutoNNError, match=r"holds 'red\.csv', 'white\.csv'"):
        reader.read(tmp_path / "t.zip")


@pytest.mark.parametrize("form", [n for n, f in FORMS.items() if f.name[2:] not in ("csv", "arff")])
@pytest.mark.parametrize("share", [0.1, 0.6])
def test_a_file_that_is_cut_off_is_refused(tmp_path, form, share):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3)), columns=list("abc"))
    path = written(frame[: 40 if form == "ods" else None], form, tmp_path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size) + 1])
    with pytest.raises(AutoNNError, match="Cannot read"):
        reader.read(path)


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_small_archive_of_too_many_rows_is_refused_before_it_is_parsed(
    tmp_path, module, monkeypatch
):
    monkeypatch.setattr("pyarrow.csv.read_csv", None)
    part = module.compress(b"1,2\n" * 100_000)
    (tmp_path / "t").write_bytes(module.compress(b"a,b\n") + part * 10_000)
    with pytest.raises(AutoNNError, match="rows, and the limit is 20,000,000"):
        reader.read(tmp_path / "t")


def test_an_archive_of_one_endless_line_is_refused(tmp_path):
    (tmp_path / "t").write_bytes(gzip.compress(b"a" * 10**6) * 5000)
    with pytest.raises(AutoNNError, match="a line of over"):
        reader.read(tmp_path / "t")


def test_a_sheet_of_two_far_cells_is_refused(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    sheet["A1"], sheet["XFD1000000"] = "a", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(AutoNNError, match="cells, and the limit is 1,000,000,000"):
        reader.read(tmp_path / "t.xlsx")


@pytest.mark.parametrize("form", ["zip", "arff", "xls", "ods", "stata", "sas", "spss", "parquet"])
def test_the_limit_on_rows_holds_in_every_format(tmp_path, form, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    with pytest.raises(AutoNNError, match="the limit is 20"):
        reader.read(written(pd.DataFrame({"a": np.arange(30.0), "b": 1.0}), form, tmp_path))
