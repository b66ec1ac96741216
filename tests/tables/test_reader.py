"""A file as people save it gives the same columns as the clean one, or a message with the cause."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.tables.columns import typed
from autonn.tables.reading import limits, reader
from autonn.tables.reading.table import Reading
from testkit.forms import FORMS, check_reads_back, same_columns, written

CLEAN = "size,price,city\n1.5,1200,Köln\n2.25,980,Oslo\n,15000,Köln\n4,7,NA\n"


def columns(path, **notation):
    table = reader.read(path, Reading(Notation(**notation)))
    return {name: typed(table, name) for name in table.names.names}


@pytest.fixture
def load(tmp_path):
    def loaded(text, name="table.csv", **notation):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return columns(tmp_path / name, **notation)

    return loaded


@st.composite
def tables(draw):
    n_rows = draw(st.integers(3, 12))
    cents = st.integers(-(10**9), 10**9).map(lambda n: n / 100)
    word = st.sampled_from(
        ["Köln", "None", "NA", "a b", "x,y", "semi;colon", 'say "hi"', "5 €uro s"]
    )
    cells = [st.one_of(cents, cents, st.just(np.nan)), st.integers(0, 10**7), word]
    frame = pd.DataFrame(
        {
            f"col {i}é": draw(
                st.lists(draw(st.sampled_from(cells)), min_size=n_rows, max_size=n_rows)
            )
            for i in range(draw(st.integers(1, 4)))
        }
    )
    for name in frame:
        frame.loc[0, name] = 1 if frame[name].dtype.kind in "fi" else "plain"
    return frame.assign(last=np.arange(n_rows) + 0.5)


@pytest.mark.parametrize("form", FORMS)
@given(frame=tables())
def test_random_tables_read_back_equal(form, frame, tmp_path_factory):
    check_reads_back(frame, form, tmp_path_factory.getbasetemp())


def test_the_clean_file(load):
    found = load(CLEAN)
    np.testing.assert_array_equal(found["size"].values, [1.5, 2.25, np.nan, 4])
    assert [found["city"].levels[code] for code in found["city"].values] == [
        "Köln",
        "Oslo",
        "Köln",
        "NA",
    ]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ('"$1,234.50"', 1234.5), ("(300)", -300), ("2.5-", -2.5), ("\u22124", -4),
        ("1 234.5", 1234.5), ("-€ 3.5", -3.5), ("1E3", 1000), ("inf", np.nan),
        ("1'234.5", 1234.5), ('"1,23,456.5"', 123456.5), ("\uff11\uff12", 12),
        ("NA", np.nan), ("n/a", np.nan), ("?", np.nan), ("#N/A", np.nan), (" ", np.nan),
    ],
)  # fmt: skip
def test_one_cell_among_numbers(load, cell, value):
    np.testing.assert_array_equal(load(f"a,b\n1.5,x\n{cell},y\n")["a"].values, [1.5, value])


@pytest.mark.parametrize(
    ("text", "message", "option", "values"),
    [
        (
            'a,b\n"1,234",x\n"2,500",y\n',
            "'1,234' in column 'a' could mean 1.234 or 1234.*--decimal",
            {"decimal": "."},
            [1234, 2500],
        ),
        ("a;b\n1.234;x\n2.500;y\n", "--decimal", {"decimal": ","}, [1234, 2500]),
        (
            "a,b\n03/04/1970,x\n01/02/1970,y\n",
            "'03/04/1970'.*--date-order",
            {"date_order": "dmy"},
            [92, 31],
        ),
        ("a,a\n1,x\n2,y\n", "both named 'a'.*--number-repeats", {"number_repeats": True}, [1, 2]),
        (
            "a,b\n1,x\n2,y\nabout 3,z\n",
            "data row 3 has 'about 3'.*--missing",
            {"missing": "about 3"},
            [1, 2, np.nan],
        ),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(load, text, message, option, values):
    with pytest.raises(AutoNNError, match=message):
        load(text)
    np.testing.assert_array_equal(load(text, **option)["a"].values, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows of data"),
        ("5,2\n3,4\n", "where column names should be"),
        ("a,b\n1,2,3\n4,5,6\n", "Line 2 has 3 fields, and the table 2"),
        ("a,b\n" + "1,2\n" * 300 + "4,5,6\n", "Line 302 has 3 fields"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "'Total', is a total"),
        ("a,b\n$1,x\n€2,y\n", "mixes the signs"),
        ("a,b\n" + "".join(f"{i} kg,x\n" for i in range(30)), "data row 1 has '0 kg'"),
        (
            "a,b\n" + "".join(f"{i},x\n" for i in range(300_000)) + "oops,y\n",
            "data row 300001 has 'oops'",
        ),
    ],
    ids=range(9),
)
def test_bad_files_name_their_fault(load, text, message):
    with pytest.raises(AutoNNError, match=message):
        load(text)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet"])
def test_a_damaged_file_is_refused(load, name):
    with pytest.raises(AutoNNError, match=f"Cannot read .*{name}"):
        load(gzip.compress(CLEAN.encode())[:30], name)


@pytest.mark.parametrize(
    "day", ["1970-01-31", "31/01/1970", "1/31/1970", "31.01.70", "31 Jan 1970", "1970/1/31"]
)
def test_dates(load, day):
    assert load(f"a,b\n{day},1\n")["a"].values.tolist() == [30]


def test_labels_merge_across_spaces_and_case_but_genotypes_and_padded_codes_do_not(load):
    rows = zip(["Good", " good", "GOOD ", "Good", "bad"] * 3, ["AA", "Aa", "aa"] * 5, strict=True)
    found = load("a,b\n" + "".join(f"{a},{b}\n" for a, b in rows))
    assert (found["a"].levels, found["b"].levels) == (("bad", "Good"), ("AA", "Aa", "aa"))


def test_another_encoding_can_be_named(load):
    assert load("a,b\n東京,1\n".encode("shift_jis"), encoding="shift_jis")["a"].levels == ("東京",)


def test_a_workbook_with_two_tables_asks_which(tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for name in ("old", "new"):
            pd.DataFrame({name: [1, 2], "day": pd.to_datetime(["1970-01-02"] * 2)}).to_excel(
                book, sheet_name=name
            )
    with pytest.raises(AutoNNError, match=r"'old', 'new'.*--sheet"):
        columns(tmp_path / "two.xlsx")
    found = columns(tmp_path / "two.xlsx", sheet="2")
    assert (list(found), found["day"].values.tolist()) == (["new", "day"], [1, 1])


def test_nullable_categorical_and_polars_frames():
    cells = {
        "i": [1, None, 3],
        "f": [0.5, None, 1],
        "b": [True, None, False],
        "c": ["u", None, "v"],
    }
    plain = reader.read(pd.DataFrame(cells))
    types = {"i": "Int64", "f": "Float64", "b": "boolean", "c": "category"}
    for frame in (pd.DataFrame(cells).astype(types), pl.DataFrame(cells, strict=False)):
        same_columns(reader.read(frame), plain)
    assert [typed(plain, name).kind for name in cells] == [
        "number",
        "number",
        "category",
        "category",
    ]


def test_chunks_add_up_to_the_file(tmp_path):
    frame = pd.DataFrame({"a": np.arange(100.0), "b": list("xy") * 50})
    for form in ("title", "parquet", "stata", "sas", "sas transport 5", "xz", "write.table"):
        chunks = list(reader.read_chunks(written(frame, form, tmp_path), Reading(chunk_cells=16)))
        assert len(chunks) >= 5
        assert (
            pd.concat([chunk.frame for chunk in chunks]).to_numpy().tolist()
            == frame.to_numpy().tolist()
        )


def test_a_file_past_a_limit_is_refused_from_its_first_bytes(load, monkeypatch):
    monkeypatch.setattr("pyarrow.csv.read_csv", None)
    wide = io.StringIO()
    csv.writer(wide).writerows([[f"c{i}" for i in range(limits.MAX_COLUMNS + 1)]] * 2)
    with pytest.raises(AutoNNError, match="limit is 200,000"):
        load(wide.getvalue())
    with pytest.raises(AutoNNError, match="limit is 20,000,000"):
        load(b"a,b\n" + b"1,2\n" * 21_000_000)


@pytest.mark.parametrize(
    "text", ["a\n1\nNA\n3\n", 'a\n1\n""\n3\n', "a\n1\n\n3\n\n", "a,b\n1,1\n,\n\n3,3\n"]
)
def test_a_row_of_missing_values_is_still_a_row(load, text):
    np.testing.assert_array_equal(load(text)["a"].values, [1, np.nan, 3])


def test_a_frame_keeps_its_names_as_they_are():
    assert reader.read(pd.DataFrame({" a ": [1], "a": [2]})).names.many(" a ", "x") == [" a "]


@pytest.mark.parametrize(
    ("kind", "missing"), [("category", -1), ("number", np.nan), ("date", np.nan)]
)
def test_an_empty_column_can_be_of_any_kind(kind, missing):
    table = reader.read(pd.DataFrame({"a": [None, None]}))
    np.testing.assert_array_equal(typed(table, "a", kind).values, [missing] * 2)


def test_a_word_below_many_whole_numbers_is_reached(tmp_path):
    rows = [f"{100_000 + i},{i}" for i in range(60)]
    (tmp_path / "t.csv").write_text("\n".join(["code,y", *rows, "unknown,1", ""]))
    assert list(reader.read(tmp_path / "t.csv").frame["code"][-2:]) == ["100059", "unknown"]
