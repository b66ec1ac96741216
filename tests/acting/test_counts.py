"""Counts and amounts: the log link, the Tweedie loss and the exposure."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance, mean_tweedie_deviance

import autonn
from autonn import AutoNNError
from autonn.networks.losses import Tweedie
from autonn.problem.metrics import Deviance, Predictions
from testkit import exports
from tests.helpers import answer, normal_table


def claims(n_rows, seed=0):
    t, rng = normal_table(n_rows, ["u", "v", "noise"], seed)
    t["years"] = rng.uniform(0.05, 3, n_rows)
    return t.assign(y=rng.poisson(t.years * np.exp(0.8 * t.u - 0.5 * t.v)))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autonn.assessment.baselines.comparison.USUAL", ("linear", "boosting"))
        answer(claims(1500), exposure="years", assessment="holdout", run_dir=folder)
    return folder


@pytest.mark.parametrize("power", [1, 1.5])
def test_the_loss_is_half_of_scikit_learns_deviance_and_its_slope_is_right(power):
    rng = np.random.default_rng(0)
    truth, scores, loss = 1.0 * rng.poisson(1, (1, 50)), rng.normal(size=(1, 50)), Tweedie(power)
    made = Predictions(300 * truth.T, 300 * np.exp(scores.T), np.ones(50), np.arange(50))
    expected = mean_tweedie_deviance(made.truth, made.values, power=power)
    assert Deviance.of(power).loss(made) == pytest.approx(expected)
    slopes = (loss.of(scores + 1e-6, truth) - loss.of(scores - 1e-6, truth)) / 2e-6
    loss.delta(scores, truth)
    np.testing.assert_allclose(scores[0], slopes, atol=1e-6)


def test_it_finds_the_poisson_regression(run):
    model, t, new = autonn.load(run), claims(1500), claims(9000, seed=1)
    peer = PoissonRegressor(alpha=0).fit(t[["u", "v"]], t.y / t.years, sample_weight=t.years)
    theirs = mean_poisson_deviance(new.y, peer.predict(new[["u", "v"]]) * new.years)
    ours = mean_poisson_deviance(new.y, model.predict(new))
    assert (model.selected_inputs_, model.topology_) == (["u", "v"], "2-1 linear, log link")
    assert ours < 1.01 * theirs
    assert model.assessment_.low < ours < model.assessment_.high
    assert "Poisson regression" in model.summary()
    assert model.comparisons_.set_index("model").score["linear"] < 1.1 * model.assessment_.score


def test_everything_is_proportional_to_the_exposure(run, tmp_path, tmp_path_factory, cli):
    model, new = autonn.load(run), claims(200, seed=1)
    for each in (model, model.at(1), model.reference_):
        made = each.predict(new)
        np.testing.assert_allclose(each.predict(new.assign(years=new.years / 2)), made / 2)
        np.testing.assert_allclose(each.explain(new).sum(axis=1), made)
        for exported in exports.RUNNERS:
            folder = tmp_path_factory.mktemp("export")
            np.testing.assert_allclose(exported(each, new, folder)[0].ravel(), made, rtol=1e-4)
    new.to_csv(tmp_path / "new.csv", index=False)
    deviance = mean_poisson_deviance(new.y, model.predict(new))
    assert f"Poisson deviance {deviance:.4g}" in cli("score", run, tmp_path / "new.csv").out
    held = pd.read_csv(run / "predictions.csv")
    assert mean_poisson_deviance(held.actual, held.prediction) == pytest.approx(
        model.assessment_.score
    )
    assert model.suggest(4, fixed={"years": 2}).years.tolist() == [2] * 5


def test_new_rows_need_their_exposure(run):
    with pytest.raises(AutoNNError, match="lacks: 'years'"):
        autonn.load(run).predict(claims(3).drop(columns="years"))
    with pytest.raises(AutoNNError, match="missing or negative in data row 2"):
        autonn.load(run).predict(claims(3).assign(years=[1, None, 1]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"years": 0.0}, "in an exposure of 0"),
        ({"y": -1}, "never negative"),
        ({"years": -1}, "negative"),
    ],
)
def test_an_impossible_row_is_named(change, message):
    with pytest.raises(AutoNNError, match=message):
        answer(claims(30).assign(**change), exposure="years")


@pytest.mark.parametrize("multiplies", [True, False])
def test_validation_chooses_the_link(multiplies):
    t, rng = normal_table(800, "uv")
    product = rng.poisson(np.exp(0.8 * t.u + 0.8 * t.v))
    t = t if multiplies else np.exp(t)
    model = answer(t.assign(y=product if multiplies else t.u + t.v + rng.uniform(0, 0.5, 800)))
    assert model.topology_ == "2-1 linear" + ", log link" * multiplies


def test_a_wild_input_gives_no_absurd_count(run):
    with pytest.warns(match="far outside"):
        (made,) = autonn.load(run).predict({"u": 500, "v": 0, "years": 1})
    assert made <= 10.01 * claims(1500).eval("y / years").max()
