"""One table gives one model in any form, and a model reads new rows as it read its own."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import scipy.sparse
import sklearn
from sklearn.model_selection import KFold

import autonn
from autonn import AutoNNClassifier, AutoNNError, AutoNNRegressor, AutoNNWarning
from autonn.options import Notation, Roles, Settings
from autonn.problem import dataset
from testkit import exports, forms
from tests.helpers import TINY, classes_table, normal_table, numbers_table

BRIEF = TINY | {"generations": 0}


def search(table, target=None, **options):
    return autonn.search(table, target, **BRIEF | options)


@pytest.fixture(scope="module")
def table():
    return numbers_table(120).drop(columns="n2")


@pytest.fixture(scope="module")
def model(table):
    return search(table, keep=["a", "b", "colour"])


@pytest.mark.parametrize("form", forms.FORMS)
def test_every_form_gives_the_same_model_and_the_same_answers(form, table, model, tmp_path):
    path, expected = forms.written(table, form, tmp_path), model.predict(table)
    own = search(path, keep=["a", "b", "colour"], **forms.FORMS[form].options)
    own.save(tmp_path / "m")
    np.testing.assert_array_equal(autonn.load(tmp_path / "m").predict(path)[:120], expected)
    if form != "percent":  # that model asks for the sign
        np.testing.assert_array_equal(own.predict(table), expected)


def test_a_missing_code_holds_in_python_on_the_command_line_and_in_exports(tmp_path, cli):
    t, _ = normal_table(200, ["age", "z"])
    gap = t.z > 0.5
    t = t.assign(y=np.where(gap, -5, t.age), age=t.age.mask(gap, 99), z=np.where(gap, "99", "ok"))
    t.to_csv(path := tmp_path / "t.csv", index=False)
    model = search(path, missing=99, run_dir=tmp_path / "run", keep=["age", "z"])
    for made in (
        model.predict(path),
        model.predict(t),
        np.array(cli("predict", tmp_path / "run", path).out.split()[1:], float),
        exports.onnx_predictions(model, t, tmp_path)[0],
        exports.c_predictions(model, t, tmp_path)[0][:, 0],
    ):
        np.testing.assert_allclose(made, model.predict(t.replace([99, "99"], np.nan)), atol=1e-5)
        assert np.abs(made - t.y).mean() < 0.3
    assert "RMSE 0." in cli("score", tmp_path / "run", path).out


def test_a_model_keeps_its_decimal_mark_unless_a_file_shows_its_own(tmp_path, cli):
    km = np.random.default_rng(0).integers(1000, 9999, 60)
    rows = [f"{k // 1000}.{k % 1000:03}\t{k}\n" for k in km]
    (path := tmp_path / "t.tsv").write_text("km\ty\n" + "".join(rows))
    model = search(path, decimal=",", run_dir=tmp_path / "run", space="default")
    np.testing.assert_allclose(model.predict(path), km, atol=5)
    for text in ("km\n2.500\n", "km\tz\n2500.0\t1\n", "km;z\n2.500,0;1\n"):
        path.write_text(text)
        assert model.predict(path) == pytest.approx([2500], abs=5)
    path.write_text("km,z\n2.500,1\n")
    for arguments in ([path], ["--set", "km=2.500"]):
        assert "could mean 2.5 or 2500" in cli("predict", tmp_path / "run", *arguments).err


def test_a_model_keeps_its_encoding_century_and_sheet(tmp_path):
    years = np.random.default_rng(0).integers(1935, 2000, 90)
    t = pd.DataFrame({"born": [f"15/06/{year % 100:02}" for year in years], "город": "Тверь"})
    t = t.assign(город=t.город.mask(years % 2 == 0, "Омск"), y=2025 - years + 9 * (years % 2))
    t.to_csv(tmp_path / "t.csv", index=False, encoding="cp1251")
    model = search(tmp_path / "t.csv", encoding="cp1251", first_year=1930, space="default")
    t.to_csv(tmp_path / "utf8.csv", index=False)
    for new in (tmp_path / "t.csv", tmp_path / "utf8.csv", t):
        np.testing.assert_allclose(model.predict(new), t.y, atol=0.5)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        t[:9].to_excel(book, sheet_name="first")
        t.to_excel(book, sheet_name="all")
    assert (
        len(search(tmp_path / "t.xlsx", sheet=2, first_year=1930).predict(tmp_path / "t.xlsx"))
        == 90
    )


def test_a_model_keeps_the_row_of_its_header_unless_a_file_has_no_preamble(table, tmp_path):
    (path := tmp_path / "t.txt").write_text("gain 1 2 3\n" * 150 + forms.text(table))
    model = search(path, header_row=151)
    for new in (path, forms.written(pd.concat([table] * 2), "tabs", tmp_path)):
        np.testing.assert_allclose(model.predict(new)[:120], model.predict(table), atol=1e-5)


def test_rows_without_a_header_are_matched_by_their_number_of_columns(table, tmp_path):
    first, path = table[["y", "a", "b", "colour"]], tmp_path / "t.data"
    first.to_csv(path, header=False, index=False)
    model = search(path, "1", header_row=0)
    whole = model.predict(path)
    assert np.corrcoef(whole, table.y)[0, 1] > 0.8
    first.drop(columns="y").to_csv(path, header=False, index=False)
    np.testing.assert_array_equal(model.predict(path), whole)
    first[["a", "b"]].to_csv(path, header=False, index=False)
    with pytest.raises(AutoNNError, match=r"2 columns.*the 4 or 3 columns"):
        model.predict(path)


def test_a_model_of_cases_in_columns_also_takes_cases_in_rows(table, model, tmp_path):
    own = search(table.T, transpose=True, keep=["a", "b", "colour"])
    for new in (table.T, table, forms.written(table[:3], "tabs", tmp_path)):
        np.testing.assert_allclose(own.predict(new)[:3], model.predict(table)[:3], atol=1e-5)


def test_a_model_of_labelled_codes_takes_the_codes_too(tmp_path):
    t, rng = normal_table(90, ["x"])
    t = t.assign(arm=rng.choice([1.0, 2, 9], 90)).eval("y = x + 5 * (arm == 2)")
    declared = {"variable_value_labels": {"arm": {1: "sham", 2: "drug"}}}
    pyreadstat.write_sav(t, path := tmp_path / "t.sav", missing_ranges={"arm": [9]}, **declared)
    model = search(path)
    for new in (t, t.assign(arm=t.arm.map({1: "sham", 2: "drug"}))):
        np.testing.assert_array_equal(model.predict(new), model.predict(path))
    made, _ = exports.onnx_predictions(model, t.astype({"arm": int}), tmp_path)
    np.testing.assert_allclose(made, model.predict(path), atol=1e-4)


def test_exports_know_every_spelling_of_training(tmp_path):
    t, rng = normal_table(200, ["x"])
    t["q"] = rng.choice(["Good", "good", "GOOD ", "Bad", "bad"], 200)
    model = search(t.assign(y=t.x + 9 * (t.q.str.len() > 3)))
    assert any("Read as one label" in note and "in 'q'" in note for note in model.notes_)
    for run in (exports.onnx_predictions, exports.c_predictions):
        np.testing.assert_allclose(run(model, t, tmp_path)[0].ravel(), model.predict(t), atol=1e-4)


def test_codes_that_differ_in_case_stay_apart_in_a_few_new_rows():
    genes = np.random.default_rng(0).choice(["AA", "Aa", "aa"], 90)
    model = search(
        pd.DataFrame({"g": genes, "y": 1.0 + np.char.count(genes, "a")}), space="default"
    )
    assert model.predict({"g": ["aa", "Aa", "AA"]}) == pytest.approx([3, 2, 1], abs=0.1)


@pytest.mark.parametrize(
    ("cells", "task", "classes"),
    [
        (["01", "02"], None, ("01", "02")),
        (["01", "02", "10"], None, ("01", "02", "10")),
        (["1.1", "1.10"], None, ("1.1", "1.10")),
        (["1.1", "1.10", "2.1"], "classification", ("1.1", "1.10", "2.1")),
        (["A", "a", "b"], None, ("A", "a", "b")),
        (["Y", "Y", "y", "N"], None, ("N", "Y")),
        (["0", "1.0", "NA"], None, (0, 1)),
        (["2", "10", "3", "?"], "classification", (2, 3, 10)),
        ([str(10**17), str(10**17 + 1)], None, (str(10**17), str(10**17 + 1))),
    ],
)
def test_labels_come_back_as_they_were_given(tmp_path, cells, task, classes):
    (path := tmp_path / "t.csv").write_text("x,y\n" + "".join(f"1,{c}\n" for c in cells * 12))
    roles = Roles(task=task)
    found = dataset.dataset_of(dataset.read(path, Notation(), Settings(), roles), roles, Settings())
    assert repr(found.targets[0].classes) == repr(classes)


@pytest.mark.parametrize("groups", [["1.1", "1.10", "1.2", "1.20"], [10**17 + i for i in range(4)]])
def test_groups_stay_distinct(tmp_path, groups):
    (path := tmp_path / "t").write_text("g,x,y\n" + "".join(f"{g},1,2\n" for g in groups) + ",,\n")
    roles = Roles(group="g")
    found = dataset.dataset_of(dataset.read(path, Notation(), Settings(), roles), roles, Settings())
    assert len(set(found.groups)) == 4


@pytest.mark.parametrize(
    "labelled",
    [
        lambda y: pd.cut(y, 2),
        lambda y: pd.to_datetime((y > 3).astype(int), unit="D"),
        lambda y: pd.to_datetime((y > 3) * 99, unit="D").dt.to_period("Q"),
        lambda y: (y > 3).map({True: "1", False: "2"}),
    ],
)
def test_labels_keep_their_type_in_a_saved_model(table, labelled, tmp_path):
    X, y = table.drop(columns="y"), labelled(table.y)
    model = search(X.assign(y=y), task="classification")
    model.save(tmp_path / "m")
    assert set(autonn.load(tmp_path / "m").predict(X)) == set(model.classes_) == set(y)


def test_a_blank_row_gets_an_answer_and_a_notice(table, model, tmp_path):
    new = table[:4].astype(object)
    new.iloc[[1, 3]] = None
    with pytest.warns(AutoNNWarning, match="missing, where training had none"):
        expected = model.predict(new)
        for form in ("tabs", "xlsx", "parquet"):
            made = model.predict(forms.written(new[:3], form, tmp_path))
            np.testing.assert_allclose(made, expected[:3], atol=1e-6)
        assert len(model.predict(forms.written(new, "tabs", tmp_path))) == 4


def test_a_column_of_lists_is_set_aside(table, tmp_path):
    table.assign(tags=[["a"]] * 120).to_parquet(tmp_path / "t.parquet")
    assert "Set aside as lists: 'tags'." in search(tmp_path / "t.parquet", "y").notes_


def test_a_model_of_an_array_takes_a_frame_by_position():
    X, _ = normal_table(60, ["x1", "x2", "x3"])
    model = AutoNNRegressor(**BRIEF | {"space": "default"}).fit(X.to_numpy(), X.x2)
    assert model.score(X, X.x2) > 0.99
    assert model.predict({"x1": 2.0}) == pytest.approx([2], abs=0.1)
    with pytest.raises(AutoNNError, match="has 3 columns, and the table 2"):
        model.predict(X[["x1", "x2"]])


def test_rows_in_any_container_go_by_name(table, model):
    new, expected = table[:2].iloc[:, ::-1], model.predict(table[:2])
    for rows in (pa.Table.from_pandas(new), new.to_dict("records"), new.to_dict("list")):
        np.testing.assert_array_equal(model.predict(rows), expected)
    assert model.predict(new.iloc[0].to_dict()) == pytest.approx(expected[:1])


def test_what_cannot_be_used_is_named(table):
    X = table[["a", "b"]]
    with pytest.raises(AutoNNError, match=r"sparse.*toarray"):
        search(scipy.sparse.csr_matrix(X))
    with pytest.raises(AutoNNError, match="a classifier for each"):
        AutoNNClassifier().fit(X, X > 0)
    splits = KFold(3).split(X)
    assert list(search(table, ["y", "a"], cv=splits)) == ["y", "a"]
    with pytest.raises(AutoNNError, match="generator is spent"):
        search(table, cv=splits)


def test_class_weights_as_a_series_under_metadata_routing():
    t = classes_table(90)
    options = BRIEF | {"assessment": "holdout", "class_weight": pd.Series({"high": 2, "low": 1})}
    with sklearn.config_context(enable_metadata_routing=True):
        model = AutoNNClassifier(**options).fit(t.iloc[:, :-1], t.label, 1 + np.arange(90) % 2)
    assert "linear" in model.comparisons_.model.tolist()
    assert model.findings_.model.committee.factors.tolist() == [2, 1]
