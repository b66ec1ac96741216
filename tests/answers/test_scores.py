"""How the score is made, and what the first sentences say of it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from autonn.options import Settings
from autonn.run.request import Request
from autonn.run.workflow import Run
from tests.helpers import answer, first_sentences, normal_table


def sites(n_sites, n_rows=1100):
    table, rng = normal_table(n_rows, "uv")
    table["site"] = rng.integers(n_sites, size=n_rows)
    return table.assign(y=table.u + rng.normal(size=n_sites)[table.site] / 2 + table.v / 9)


def test_each_of_few_groups_is_held_out_in_turn(tmp_path):
    model = answer(sites(6), group="site", assessment="auto", run_dir=tmp_path)
    found = model.assessment_
    assert (found.method, len(pd.read_csv(tmp_path / "predictions.csv"))) == ("nested", 1100)
    assert found.high - found.low > 0.3 * found.score
    assert (model.comparisons_.p_value > 1e-6).all()


@pytest.mark.parametrize(("n_sites", "method"), [(6, "holdout"), (3, "auto")])
def test_too_few_blocks_give_no_interval_and_no_test(n_sites, method):
    model = answer(sites(n_sites, 300), group="site", assessment=method)
    assert np.isnan([model.assessment_.low, model.assessment_.high]).all()
    assert model.comparisons_.p_value.isna().all()
    assert "(no interval)" in first_sentences(model)
    assert "Too few independent" in first_sentences(model)
    assert "no evidence of use" not in set(model.input_report_.verdict)


@pytest.mark.parametrize(
    ("share", "n_copies", "method"), [(0.4, 1, "holdout"), (0.1, 1, "nested"), (0.4, 4, "nested")]
)
def test_auto_goes_by_the_rarest_class_and_the_distinct_rows(share, n_copies, method):
    table, rng = normal_table(2400 // n_copies, "uv")
    table = pd.concat([table.assign(y=rng.random(len(table)) < share)] * n_copies)
    assert Run(Request(table, Settings())).targets[0].problem.method == method


def rare_defaults():
    table, rng = normal_table(3000, "uv")
    return table.assign(y=np.where(rng.random(3000) < expit(0.8 * table.u - 3.2), "bad", "good"))


def test_class_weights_move_the_decision_and_leave_the_probabilities_true():
    table = rare_defaults()
    plain, weighted = (
        answer(table, class_weight=w, assessment="holdout") for w in (None, "balanced")
    )
    chances, share = weighted.predict_proba(table)[:, 0], np.mean(table.y == "bad")
    np.testing.assert_array_equal(chances, plain.predict_proba(table)[:, 0])
    assert chances.mean() == pytest.approx(share, rel=0.05)
    assert weighted.comparisons_.score.tolist() == plain.comparisons_.score.tolist()
    np.testing.assert_array_equal(weighted.predict(table) == "bad", chances > share)
    assert "never names bad" in first_sentences(plain)
    assert "never names" not in first_sentences(weighted)


def test_the_first_sentence_does_not_deny_what_the_comparisons_show(monkeypatch):
    monkeypatch.setattr("autonn.strategies.refinement.beats", lambda *_: False)
    model = answer(rare_defaults(), assessment="nested")
    assert model.selected_inputs_ == []
    assert model.assessment_.score == pytest.approx(model.comparisons_.score[0], rel=1e-3)
    assert "Nothing beats" not in model.summary()
    assert "logistic regression does better" in first_sentences(model)


def test_the_report_has_every_sentence_and_note_of_the_terminal(tmp_path):
    table = sites(4, 300).assign(same=1)
    model = answer(table, test=table.assign(u=table.u + 20), assessment="holdout")
    model.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8").replace("&#39;", "'")
    assert "On the test table it does clearly worse" in first_sentences(model)
    assert any("far outside the training range" in note for note in model.notes_)
    for text in (*first_sentences(model).splitlines(), *model.notes_):
        assert text in page
        assert text in model.summary()


def test_what_is_tuned_is_the_model_that_is_delivered():
    table, rng = normal_table(300, "qrstuvwx")
    model = answer(table.assign(y=table.s**2 + table.t + rng.normal(size=300)), trials=3)
    tuned = model.history_.query("stage == 'tune'")
    assert tuned.inputs.tolist() == [model.selected_inputs_] * 3
    assert not tuned.per_fold.any()
