"""Where the table lies in a text, and how its lines split. A fault is named with its line."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autonn.errors import AutoNNError
from autonn.options import Notation
from autonn.tables import dates
from autonn.tables.columns import typed
from autonn.tables.reading import reader
from autonn.tables.reading.table import Reading
from testkit import forms

FLOWERS = "5.1,3.5,0.2,wild\n4.9,3.0,0.2,wild\n6.4,3.2,1.5,tame\n5.5,2.3,1.3,tame\n"


@pytest.fixture
def rows(tmp_path):
    """The names and then each row, with every cell as what its column makes of it."""

    def read(text, **notation):
        (tmp_path / "t").write_bytes(text if isinstance(text, bytes) else text.encode())
        table = reader.read(tmp_path / "t", Reading(Notation(**notation)))
        columns = [cells_of(typed(table, name)) for name in table.names.names]
        return [table.names.names, *map(list, zip(*columns, strict=True))]

    return read


def cells_of(column):
    show = {"category": column.levels.__getitem__, "date": dates.written}.get(column.kind, float)
    return [None if gap else show(v) for v, gap in zip(column.values, column.missing, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        FLOWERS,
        "0.5,0.5,up\n0.7,0.1,down\n0.2,0.9,up\n",
        "1,2,3\n3,1,2\n2,3,3\n2,1,4\n",
        "red,low,yes\nred,high,no\nblue,low,yes\n",
        "2020-01-31,Ada,?\n2020-02-01,Bo,4\n2020-02-02,Cy,5\n",
        "# Made by a logger\n1.5  2.5\n1.25 2.0\n1.75 3.0\n",
    ],
)
def test_a_missing_header_is_noticed_and_no_row_is_lost(rows, text):
    with pytest.raises(AutoNNError, match=r"no header.*--header-row 0"):
        rows(text)
    names, *data = rows(text, header_row=0)
    assert (names[:2], len(data)) == (["column 1", "column 2"], text.count("\n") - ("#" in text))


@pytest.mark.parametrize(
    "names", ["850,852,854,kind", "0,1,2,3", "a,2019,2020,kind", "2020-01,2020-02,2020-03,kind"]
)
def test_numbers_that_are_names_need_no_option(rows, names):
    found = rows(f"{names}\n{FLOWERS}")
    assert (found[0], len(found)) == (names.split(","), 5)


@pytest.mark.parametrize(
    "text",
    [
        "size     town\n1.5  New York\n2.25     Oslo\n",
        "size\t\ttown\n1.5\tNew York\n2.25\t\t\tOslo\n",
        'A title of many words\nsize town\n---- ----\n1,5 "New York"\n2,25 Oslo\n',
        '# size town\n1.5 "New York"\n2.25 Oslo\n',
        '"size","town"\n"Fiat 128",1.5,"New York"\n"Volvo",2.25,"Oslo"\n',
        "# From a, b, c, d\nsize,town\n1.5,New York,\n \n2.25,Oslo\n\x1a",
        "size,town\n1.5,New York\n2.25,Oslo\n,\n,\n\n",
        "size     town\n 1.5 New York\n2.25     Oslo\n",
        "size town\n1.5  New York\n2.25 Oslo\n",
        "sep=;\nsize;town;\n1,5;New York\n2,25;Oslo\n",
        "| size | town |\n|------|------|\n| 1.5 | New York |\n| 2.25 | Oslo |\n",
        'size;town\n1,5;"New\n\n\nYork"\n2,25;"\n\nOslo\n"\n',
    ],
)
def test_one_table_in_many_layouts(rows, text):
    assert rows(text) == [["size", "town"], [1.5, "New York"], [2.25, "Oslo"]]


def test_cases_in_columns_under_a_title_and_without_a_corner(rows):
    found = rows('Genes\n\n"s1" "s2" "s3"\n"g1" 1 2 3\n"kind" a b a\n', transpose=True)
    assert found == [["g1", "kind"], [1, "a"], [2, "b"], [3, "a"]]


def test_a_gap_in_the_first_row_of_r_does_not_hide_its_quotes(rows):
    found = rows('"a"\t"b"\t"c"\n"1"\t1\t""\t2\n"2"\t3\t"x"\t4\n"3"\t5\t"y"\t6\n')
    assert found[:2] == [["a", "b", "c"], [1, None, 2]]


def test_fixed_widths_with_gaps_and_with_spaces_in_names_and_labels(rows):
    frame = pd.DataFrame({"leaf size (cm)": [1.5, None, 3], "kind": ["a b", "c", "d e f"], "n": 7})
    for index in (False, True):
        found = rows(frame.to_string(index=index, na_rep=""))
        assert found == [list(frame), [1.5, "a b", 7], [None, "c", 7], [3, "d e f", 7]]


def test_a_late_run_of_tabs_and_years_above_counts(rows):
    found = rows("town\t2019\t2020\n" + "a\t150\t90000\nb\t70000\t20\n" * 99 + "c\t\t1\t2\n")
    assert (found[0], found[-1]) == (["town", "2019", "2020"], ["c", 1, 2])


def test_a_long_preamble(rows):
    table = "a;b\n1;2\n3;4\n"
    assert rows("# one, two, three\n" * 300 + table) == rows(
        "x y z\n" * 300 + table, header_row=301
    )
    with pytest.raises(AutoNNError, match="Line 304 has 1 field"):
        rows("x y z\n" * 300 + table + "5\n", header_row=301)


def test_a_title_as_wide_as_the_first_column_sets_no_widths(rows):
    assert rows("Trial\n    a   b   c\n    1   2   3\n    4   5   6\n")[0] == ["a", "b", "c"]


def test_ditto_marks_between_tabs_are_cells(rows):
    notes = ["ok", '"', "ok", '5" pipe', '"', "ok"]
    found = rows("a\tb\ty\n" + "".join(f"{i}\t{note}\t{i}\n" for i, note in enumerate(notes)))
    assert found[1:] == [[i, note, i] for i, note in enumerate(notes)]


@pytest.mark.parametrize("n_above", [2, 5000])
@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        ("4,6\n", "has 2 fields, and the table 3"),
        ("4,x,6,7\n", "has 4 fields.*Put quotes"),
        ('4,",6\n5,x,7\n8,",9\n', "has a stray quote"),
        ('4,"x,6\n5,x,7\n', "has a stray quote"),
    ],
)
def test_a_faulty_line_is_named(rows, faulty, message, n_above):
    with pytest.raises(AutoNNError, match=f"Line {n_above + 4} {message}"):
        rows("Title\n\na,b,c\n" + "1,x,3\n" * n_above + faulty + "1,x,3\n" * 3)


def test_an_unquoted_decimal_comma_is_not_taken_for_row_names(rows):
    with pytest.raises(AutoNNError, match="Line 2 has 3 fields"):
        rows("n,size\n1,2,5\n2,3,5\n3,4,25\n")


def test_a_gap_in_aligned_text_is_named(rows):
    with pytest.raises(AutoNNError, match=r"Line 3 has 2 fields.*write NA"):
        rows("a b c\n1 22 3\n4 6\n7 8 9\n")


def test_cells_of_several_lines_survive_the_ends_of_chunks(tmp_path):
    frame = pd.DataFrame({"a": range(300), "note": 'one, "two"\nthree\n\nfour', "b": 0.5})
    frame.to_csv(tmp_path / "t.csv", index=False)
    chunks = [
        each.frame for each in reader.read_chunks(tmp_path / "t.csv", Reading(chunk_cells=99))
    ]
    assert len(chunks) > 9
    assert pd.concat(chunks).to_numpy().tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"])
def test_characters_survive_wherever_a_block_ends(tmp_path, encoding):
    (tmp_path / "t").write_bytes(("a\tb\r\n" + "서울특별시\t1\r\n" * 40).encode(encoding))
    for n_cells in range(8, 16):
        chunks = reader.read_chunks(tmp_path / "t", Reading(chunk_cells=n_cells))
        assert pd.concat(c.frame for c in chunks).to_numpy().tolist() == [["서울특별시", 1]] * 40


def test_every_digit_counts(rows):
    assert rows("a,b\n0.00000000000000000123,0.30000000000000004\n")[1] == [1.23e-18, 0.1 + 0.2]


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("03-Apr-70", "1970-04-03"),
        ("3 Apr 29 10:30", "2029-04-03T10:30:00"),
        ("13/04/69", "1969-04-13"),
        ("2020-04-03 12:00 UTC+02:00", "2020-04-03T10:00:00"),
        ("2020-04-03 12:00 GMT-0300", "2020-04-03T15:00:00"),
    ],
)
def test_centuries_and_zones_follow_one_rule(rows, cell, day):
    assert rows(f"when,y\n{cell},1\n")[1] == [day, 1]


@pytest.mark.parametrize("cell", ["15/06/50", "15-Jun-50"])
def test_an_unclear_century_is_asked_for(rows, cell):
    with pytest.raises(AutoNNError, match=r"1950 or 2050.*--first-year"):
        rows(f"born,y\n{cell},1\n")
    assert rows(f"born,y\n{cell},1\n", first_year=1910)[1] == ["1950-06-15", 1]


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    separator=st.sampled_from(",;\t|"),
    spell=st.sampled_from([repr, "{:,}".format, forms.continental, "{} €".format, "{:e}".format]),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%d.%m.%Y"]),
    marker=st.sampled_from(["", "NA", "?", "#N/A"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([0, 1, 2]),
    title=st.sampled_from(["", "Trial\n\n", "# Made 2020-01-01; by a, b\n"]),
    packing=st.sampled_from(["", ".gz", ".bz2", ".xz", ".zip"]),
    transpose=st.booleans(),
)
def test_random_tables_in_random_notations_read_back_equal(
    tmp_path_factory,
    seed,
    separator,
    spell,
    day,
    marker,
    encoding,
    ending,
    quoting,
    title,
    packing,
    transpose,
):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(8, 30)
    days = pd.Timestamp("1975-01-20") + pd.to_timedelta(
        [0, *rng.integers(0, 15000, n_rows - 1)], "D"
    )
    frame = pd.DataFrame(
        {
            "Größe in m": np.where(
                rng.random(n_rows) < 0.2, np.nan, rng.integers(-9e5, 9e5, n_rows) / 100
            ),
            "label": rng.choice(["Köln", "a, b", 'say "hi"', "x;y|z", "None"], n_rows),
            "day": days,
            "y": rng.integers(0, 999, n_rows) + 0.25,
        }
    )
    frame = frame[rng.permutation(frame.columns)]
    cells = forms.respelt(frame, spell).assign(day=days.strftime(day))
    text = (cells.T if transpose else cells).to_csv(
        sep=separator, na_rep=marker, quoting=quoting, index=transpose, header=not transpose
    )
    path = tmp_path_factory.getbasetemp() / f"t.txt{packing}"
    with pd.io.common.get_handle(path, "wb", compression="infer", is_text=False) as file:
        file.handle.write((title + text).replace("\n", ending).encode(encoding))
    forms.same_columns(forms.as_searched(path, transpose=transpose), forms.as_searched(frame))
