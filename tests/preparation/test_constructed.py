"""Ratios and products of two columns."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import autonn
from autonn.strategies.sources import KINDS, Pair
from autonn.tables.reading.limits import MAX_COLUMNS
from testkit import exports
from tests.helpers import TINY

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")

BOTH = {"constructed": ["ratios", "products"]}
QUICK = {"effort": "quick", "assessment": "none", "random_state": 0, "space": BOTH}


def loans(seed, n_rows=700):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(1, 5, (n_rows, 4)), columns=["age", "debt", "term", "income"])
    table["y"] = np.tanh(3 * (table.debt / table.income - 1)) + 0.1 * rng.normal(size=n_rows)
    return table.assign(debt=1000 * table.debt, income=300 * table.income)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    autonn.search(loans(0), run_dir=(folder := tmp_path_factory.mktemp("run")), **QUICK)
    return autonn.load(folder)


def test_a_function_of_a_ratio_gets_that_ratio_and_one_unit(model, tmp_path):
    assert model.selected_inputs_ == ["debt", "income"] and model.topology_.startswith("2-1-1 ")
    assert model.constructed_inputs_ == ["debt / income"]
    assert re.search(r"debt / \(?max\(income, ", model.formula())
    model.report(tmp_path / "r.html")
    assert "Of these it makes debt / income." in (tmp_path / "r.html").read_text("utf-8")
    np.testing.assert_allclose(
        model.explain(loans(1)).sum(axis=1), model.predict(loans(1)), atol=1e-4
    )
    assert not model.at(1).constructed_inputs_


def test_every_export_has_the_ratio_also_for_gaps_and_a_divisor_of_zero(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr("autonn.model.export.workbook.MOST_ROWS", 20)
    new = loans(1, 20)
    new.loc[:2, "income"], new.loc[3, "debt"] = [0, -5, np.nan], np.nan
    for runner in [
        *exports.RUNNERS,
        *[exports.workbook_predictions] * bool(shutil.which("soffice")),
    ]:
        values, _ = runner(model, new, tmp_path)
        np.testing.assert_allclose(values.ravel(), model.predict(new), atol=1e-4)


def test_a_product_stands_beside_other_inputs_and_keeps_their_direction(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(700, 4)), columns=list("abcd"))
    table["kind"] = rng.choice(list("pqr"), 700)
    table["y"] = 2 * table.b * table.d + table.a + (table.kind == "q") + 0.3 * rng.normal(size=700)
    model = autonn.search(table, increasing="a", **QUICK)
    assert model.constructed_inputs_ == ["b * d"] and model.n_weights_ < 15
    assert (model.predict(table.assign(a=table.a + 1)) >= model.predict(table)).all()
    model.report(tmp_path / "r.html")
    for runner in exports.RUNNERS:
        values, _ = runner(model, table[:20], tmp_path)
        np.testing.assert_allclose(values.ravel(), model.predict(table[:20]), atol=1e-3)


def test_a_cap_counts_both_columns():
    options = TINY | {"space": TINY["space"] | BOTH, "max_inputs": 1}
    assert len(autonn.search(loans(0, 200), **options).selected_inputs_) == 1


@given(st.sampled_from(KINDS), *2 * [st.integers(0, MAX_COLUMNS)])
def test_a_pair_is_one_number_that_no_input_has(kind, first, second):
    assert Pair.of(Pair(kind, first, second).source) == (kind, first, second)
    assert Pair.of(first) is None
