"""Rows in an order, rows that repeat, rows with a wild value, and rare rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from autonn.training import finishing
from autonn.training.refit import Recipe
from tests.helpers import answer, first_sentences, normal_table, rmse

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")


def test_rows_in_a_repeating_order_give_the_model_that_was_scored():
    table, rng = normal_table(4500, "uv")
    table["u"] = np.where(np.arange(4500) % 3, rng.uniform(1, 8, 4500), 0)
    table["y"] = 4 * np.cos(2 * table.u) + table.v + rng.normal(0, 0.4, 4500)
    model = answer(table, assessment="holdout")
    assert rmse(model, table) < 1.1 * model.assessment_.score < 0.6


@pytest.mark.parametrize("n_spoilt", [1, 2])
def test_a_final_model_far_worse_than_its_validation_is_trained_again_or_disowned(
    n_spoilt, monkeypatch
):
    train, spoilt = Recipe.train, []

    def sometimes_spoilt(self, data, *arguments):
        weights = train(self, data, *arguments)
        is_final = len(self.genomes[0].inputs) == 2 and len(data.Y) == 400 and not self.blind
        if is_final and len(spoilt) < n_spoilt:
            spoilt.append(self)
            return {name: 0.5 * array for name, array in weights.items()}
        return weights

    monkeypatch.setattr(finishing.Recipe, "train", sometimes_spoilt)
    table, rng = normal_table(400, "uv")
    table["y"] = table.u * table.v + rng.normal(0, 0.1, 400)
    model = answer(table, strategy="greedy")
    assert len(spoilt) == n_spoilt
    assert (rmse(model, table) < 0.25) == (n_spoilt == 1)
    assert model.summary().startswith("Do not rely on this model") == (n_spoilt == 2)


@pytest.mark.parametrize(("column", "factor"), [("y", 10), ("y", 0.01), ("u", 1000)])
def test_a_slipped_decimal_steers_nothing_and_is_named(column, factor, cli, tmp_path):
    table, rng = normal_table(1000, "uvw")
    table["u"] += 10
    clean = table.assign(y=80 + 2 * table.u - table.w + rng.normal(0, 0.3, 1000))
    table = clean.copy()
    table.loc[[41, 700], column] *= factor
    model = answer(table, assessment="holdout")
    assert model.selected_inputs_ == ["u", "w"]
    assert rmse(model, clean) < 0.31
    assert model.assessment_.score < 0.35 < 3 < model.assessment_with_outliers_.score
    assert "Data rows 42 and 701 have wild values" in first_sentences(model)
    assert f"RMSE {model.assessment_with_outliers_.score:.4g}" in first_sentences(model)
    table.to_csv(tmp_path / "t.csv", index=False)
    wild = cli("inspect", tmp_path / "t.csv").out.partition("Wild values")[2].splitlines()[1]
    assert wild.startswith(f"  {column}: ") and wild.endswith("(data rows 42, 701)")
    assert answer(table, keep_outliers=True).findings_.data.rows == 1000


def test_a_real_long_tail_keeps_its_mean():
    table, rng = normal_table(2000, "uv")
    table["y"] = np.exp(table.u + rng.normal(size=2000)) * (rng.random(2000) < 0.7)
    model = answer(table)
    assert (model.findings_.data.rows, model.selected_inputs_[0]) == (2000, "u")
    assert model.predict(table).mean() == pytest.approx(table.y.mean(), rel=0.1)


def test_far_values_that_a_rare_treatment_explains_are_learnt():
    table, rng = normal_table(1200, "uv")
    table["treated"] = np.arange(1200) % 150 == 7
    model = answer(table.assign(y=table.u + 60 * table.treated + rng.normal(0, 0.3, 1200)))
    assert model.predict(table[table.treated].assign(u=0)) == pytest.approx(60, abs=2)


@pytest.mark.parametrize("chance", [0.85, 1])
def test_a_block_of_equal_rows_is_learnt(chance):
    table, rng = normal_table(1200, "uv")
    unused = rng.random(1200) < 0.15
    table = np.exp(table / 2).mask(pd.Series(unused), 0, axis=0)
    table["y"] = rng.random(1200) < np.where(unused, chance, 0.1)
    model = answer(table, assessment="holdout")
    assert model.predict_proba(table[unused][:1])[0, 1] == pytest.approx(chance, abs=0.1)
    assert model.metrics_["auc"] > 0.7


@pytest.mark.parametrize("options", [{}, {"time": True}, {"cv": 4}, {"group": "batch"}])
def test_copies_do_not_inflate_the_score_under_any_split(options):
    table, rng = normal_table(120, "stuvwx")
    table = table.assign(y=rng.random(120) < 0.5).sample(700, replace=True, random_state=0)
    table = table.assign(batch=np.arange(700) % 20) if "group" in options else table
    model = answer(table, assessment="holdout", **options)
    assert model.assessment_.score > 0.6


def test_chance_repeats_in_a_narrow_table_are_learnt():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(600, 3)), columns=list("uvw"))
    model = answer(table.assign(y=table.u ^ table.v ^ table.w), assessment="holdout")
    assert (model.metrics_["accuracy"], model.notes_) == (1, [])


def test_a_long_tables_sample_keeps_the_rare_cases(monkeypatch):
    monkeypatch.setattr("autonn.training.data.SAMPLE_ROWS", 4000)
    table, rng = normal_table(80_000, "stuvwx")
    risk = 1.4 * table.s - 1.2 * table.v + table.x
    table["y"] = rng.random(80_000) < expit(risk - 9)
    model = answer(table)
    chances = model.predict_proba(table)[:, 1]
    assert table.y.sum() < 100
    assert model.selected_inputs_ == ["s", "v", "x"]
    assert roc_auc_score(table.y, chances) > roc_auc_score(table.y, risk) - 0.01
    assert chances.mean() == pytest.approx(table.y.mean(), rel=0.25)
