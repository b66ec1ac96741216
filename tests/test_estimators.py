import doctest
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import autonn
from autonn import AutoNNClassifier, AutoNNError, AutoNNRegressor, AutoNNWarning, estimators
from tests.helpers import SMALL_SPACE, TINY, mixed_table

CHECKED = TINY | {
    "generations": 0,
    "population": 2,
    "committee": 1,
    "keep": 0,
    "space": SMALL_SPACE | {"restarts": 2},
}
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "a weight of 2 and a repeated row give other folds and batches"
    ),
}


@parametrize_with_checks(
    [AutoNNRegressor(**CHECKED), AutoNNClassifier(**CHECKED)],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def table():
    return mixed_table()


@pytest.fixture(scope="module")
def model(table):
    return AutoNNRegressor(**TINY).fit(table.iloc[:, :5], table.y)


def test_the_default_search_solves_friedman():
    X, y = make_friedman1(1000, 24, noise=1, random_state=0)
    model = AutoNNRegressor(assessment="none", random_state=0).fit(X, y)
    assert model.selected_inputs_ == ["x0", "x1", "x2", "x3", "x4"]
    assert model.score(*make_friedman1(5000, 24, noise=1, random_state=1)) >= 0.94


def test_the_docstring_examples_run():
    assert doctest.testmod(estimators) == (0, 8)


def test_whole_columns_are_selected_by_name(model, table):
    assert model.selected_inputs_ == list(model.get_feature_names_out()) == ["a", "b", "colour"]
    assert model.get_support().tolist() == [True, True, False, False, True]
    pd.testing.assert_frame_equal(model.transform(table[::-1]), table[["a", "b", "colour"]][::-1])
    assert model.input_report_["input"].tolist()[:3] == ["a", "b", "colour"]
    assert model.assessment_ is None


def test_only_the_selected_columns_are_needed_in_any_order(model, table):
    expected = model.predict(table)
    for new in (
        table[["colour", "b", "a"]],
        table.rename(columns=str.upper),
        table.iloc[:, :5].to_numpy(),
        pl.from_pandas(table),
    ):
        np.testing.assert_array_equal(model.predict(new), expected)
    assert pickle.loads(pickle.dumps(model)).predict(table[:1]) == pytest.approx(
        expected[:1], abs=1e-5
    )
    with pytest.raises(AutoNNError, match="lacks: 'b'"):
        model.predict(table.drop(columns="b"))


def test_a_column_that_differs_only_in_case_does_not_stand_in(table):
    table = table.rename(columns={"n1": "A"})
    model = autonn.search(table, "y", drop="label", **TINY)
    with pytest.raises(AutoNNError, match="lacks: 'a'"):
        model.predict(table.drop(columns="a"))


def test_unseen_and_far_values_are_counted(model, table):
    with pytest.warns(AutoNNWarning) as caught:
        made = model.predict(table[:3].assign(colour=["pink", "red", "teal"], a=[0, 99, np.nan]))
    assert np.isfinite(made).all()
    assert [str(each.message)[:32] for each in caught] == [
        "Column 'a' has 1 value far outsi",
        "Column 'a' has 1 value missing, ",
        "Column 'colour' has 2 values of ",
    ]


def test_the_front_and_its_points(model, table, tmp_path):
    front = model.pareto_front_
    assert list(front)[:6] == ["n_inputs", "cost", "inputs", "topology", "parameters", "loss"]
    assert front.n_inputs[:4].tolist() == [0, 1, 2, 3]
    assert front.loss[:4].is_monotonic_decreasing
    assert len(model.history_) == model.findings_.summary().evaluations
    model.save(tmp_path / "m.autonn")
    for each in (model, autonn.load(tmp_path / "m.autonn")):
        assert each.at(1).selected_inputs_ == ["a"]
        assert 0.3 < each.at(1).score(table[["a"]], table.y) < each.at(9).score(table, table.y)
        assert np.ptp(each.at(0).predict(table)) == 0


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (-7, 40), (1.0, 2.0), ("a", "A")])
def test_labels_come_back_as_given(table, labels, tmp_path):
    y = np.array(labels)[(table.a > 0) * 1]
    AutoNNClassifier(**TINY).fit(table[["a", "n1"]], y).save(tmp_path / "m")
    made = autonn.load(tmp_path / "m").predict(table)
    assert np.mean(made == y) > 0.95
    assert type(made.tolist()[0]) is type(labels[0])


def test_in_pipelines_and_cross_validation(table):
    X = table[["a", "b", "n1"]]
    classifier = make_pipeline(StandardScaler(), AutoNNClassifier(**TINY))
    assert cross_val_score(classifier, X, table.label, cv=2).min() > 0.75
    selector = make_pipeline(AutoNNRegressor(**TINY), LinearRegression()).fit(X, table.y)
    assert list(selector[-1].feature_names_in_) == ["a", "b"]


def test_the_callers_random_state_is_untouched(table):
    before = random.getstate(), np.random.get_state()[1].tolist()
    autonn.search(table, "y", drop="label", **TINY | {"trials": 6, "assessment": "holdout"})
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_workers_run_from_a_script_without_a_main_guard_and_do_not_outlive_it(model, tmp_path):
    script = f"""
import autonn, psutil, sys
sys.path.insert(0, ".")
from tests.helpers import *
table = mixed_table()
model = autonn.AutoNNRegressor(**TINY, n_jobs=2).fit(table.iloc[:, :5], table.y)
assert model.predict(table).tolist() == {model.predict(mixed_table()).tolist()}
assert not [child for child in psutil.Process().children() if "popen_loky" in str(child.cmdline())]
"""
    (tmp_path / "script.py").write_text(script)
    assert subprocess.run([sys.executable, tmp_path / "script.py"]).returncode == 0


def test_a_misspelt_option_is_named(table):
    with pytest.raises(AutoNNError, match="Did you mean 'max_inputs'"):
        autonn.search(table, "y", max_input=2)
