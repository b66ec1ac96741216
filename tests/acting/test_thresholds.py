"""The table of thresholds, against the held-out predictions themselves."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix

import autonn
from autonn import AutoNNError
from autonn.results.thresholds import Tally
from tests.helpers import TINY, answer, normal_table


def risks(n_rows):
    t, rng = normal_table(n_rows, "uv")
    return t.assign(y=np.where(t.u + t.v + rng.logistic(size=n_rows) > 2, "bad", "good"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("risks")
    answer(risks(2000), assessment="holdout", run_dir=folder, space=TINY["space"])
    return folder


@pytest.mark.parametrize("threshold", [0.05, 0.2, 0.5])
def test_each_figure_is_that_of_the_held_out_rows(run, threshold):
    row = autonn.load(run).thresholds_.set_index("threshold").loc[threshold]
    held = pd.read_csv(run / "predictions.csv")
    (tn, fp), (fn, tp) = confusion_matrix(held.actual == "bad", held.p_bad >= threshold)
    counts = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
    for name, (hits, misses) in counts.items():
        test = binomtest(hits, hits + misses)
        assert row[name] == pytest.approx(test.statistic)
        assert [row[f"{name}_low"], row[f"{name}_high"]] == pytest.approx(
            test.proportion_ci(), abs=0.02
        )
    assert row.lift == pytest.approx(tp / (tp + fp) / (held.actual == "bad").mean())
    assert row.net_benefit == pytest.approx((tp - fp * threshold / (1 - threshold)) / len(held))
    assert row.net_benefit_low < row.net_benefit < row.net_benefit_high


def test_rows_of_one_group_count_as_fewer():
    chances, everyone = np.random.default_rng(0).random(50).repeat(10), np.ones(500, bool)
    assert Tally.of(chances, np.ones(500), np.arange(500) // 10, everyone).n_rows == pytest.approx(
        49
    )


def test_a_smaller_model_has_its_own(run):
    model = autonn.load(run)
    assert model.at(1).thresholds_.net_benefit[28] < model.thresholds_.net_benefit[28]


def test_a_threshold_needs_no_new_search(run, cli, tmp_path):
    risks(300).to_csv(new := tmp_path / "new.csv", index=False)
    written = pd.read_csv(io.StringIO(cli("predict", run, new, "--threshold", 0.1).out))
    assert ((written.prediction == "bad") == (written.p_bad >= 0.1)).all()
    assert written.p_bad.between(0.1, 0.5).sum() > 30
    assert cli("score", run, new, "--threshold", 0.1).out != cli("score", run, new).out
    assert "between 0 and 1" in cli("predict", run, new, "--threshold", 10).err


def test_what_has_no_thresholds_says_why(model):
    with pytest.raises(AutoNNError, match="for classes"):
        _ = model.thresholds_
    with pytest.raises(AutoNNError, match="assessment was switched off"):
        _ = answer(risks(60), space=TINY["space"]).thresholds_
