"""Linear data gets a linear model, and a long tail stays straight."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autonn import AutoNNWarning
from autonn.networks.stack import LINEAR, Architecture
from autonn.strategies import choice, space
from autonn.strategies.effort import EFFORTS
from autonn.strategies.messages import Result, Scored
from autonn.strategies.spec import SearchSpec
from tests.helpers import answer, normal_table, rmse

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")


@pytest.mark.parametrize("strategy", ["genetic", "greedy"])
def test_a_line_is_found_and_holds_far_past_the_data(strategy):
    table, rng = normal_table(600, "uvw")
    model = answer(
        table.assign(y=4 * table.u - table.v + rng.normal(0, 0.2, 600)), strategy=strategy
    )
    assert (model.topology_, model.selected_inputs_) == ("2-1 linear", ["u", "v"])
    far = pd.DataFrame({"u": [-50, 30, 900], "v": 0})
    assert model.predict(far) == pytest.approx(4 * far.u, rel=0.01)


def test_an_exact_line_keeps_only_its_inputs():
    table, _ = normal_table(300, [f"c{i}" for i in range(40)])
    model = answer(table.assign(y=1000 * table.c3 - table.c17 + 5))
    assert (model.topology_, model.selected_inputs_) == ("2-1 linear", ["c3", "c17"])


def test_log_odds_that_are_linear_get_a_logistic_regression():
    table, rng = normal_table(2000, "uvw")
    model = answer(table.assign(y=rng.random(2000) < expit(2 * table.u - table.w)))
    assert (model.topology_, model.selected_inputs_) == ("2-1 linear", ["u", "w"])
    new = pd.DataFrame({"u": [-1, 0.5], "w": [0, 2]})
    assert model.predict_proba(new)[:, 1] == pytest.approx(expit([-2, -1]), abs=0.04)


def test_a_weak_input_is_found_beside_a_long_tail_and_the_baseline_is_a_true_line():
    table, rng = normal_table(1200, "uvw")
    table = table.assign(u=np.exp(2.2 * table.u))
    table["y"] = 7 * table.u + table.v + rng.normal(0, 0.5, 1200)
    model = answer(table, assessment="holdout")
    assert (model.topology_, model.selected_inputs_) == ("2-1 linear", ["u", "v"])
    assert model.comparisons_.set_index("model").score["linear"] == pytest.approx(0.5, abs=0.06)
    assert set(model.input_report_.verdict[["u", "v"]]) == {"needed"}


def test_a_network_tells_the_values_of_a_mostly_idle_input_apart():
    table, rng = normal_table(2000, "uv")
    table["u"] = np.where(rng.random(2000) < 0.85, table.u / 1000, rng.uniform(5, 60, 2000))
    model = answer(table.assign(y=table.u + 10 * table.v.abs() + rng.normal(0, 0.5, 2000)))
    new = pd.DataFrame({"u": [8, 30, 55], "v": 1})
    assert model.predict(new) == pytest.approx(new.u + 10, abs=2)


def test_a_curve_is_found_beside_a_line_that_dwarfs_it():
    table, rng = normal_table(4000, "uvw")
    table["u"] = np.exp(2 * table.u)
    table["y"] = 5 * table.u + 3 * table.w.abs() + rng.normal(0, 0.5, 4000)
    model = answer(table[:1500])
    assert (model.topology_, model.selected_inputs_) == ("2-1 additive", ["u", "w"])
    assert rmse(model, table[1500:]) < 0.6


def test_a_target_far_from_zero_keeps_its_digits_in_the_evidence():
    table, rng = normal_table(400, "uv")
    model = answer(table.assign(y=1e11 + table.u + rng.normal(0, 0.1, 400)), assessment="holdout")
    assert model.input_report_.loss_added["u"] == pytest.approx(0.9, abs=0.2)


def test_a_model_without_hidden_units_is_called_linear_only_if_it_is():
    table, _ = normal_table(200, "u")
    curved = answer(table.assign(y=table.u), space={"depths": [0], "numbers": ["plain"]})
    assert curved.topology_ == "1-1 additive"


def test_many_weak_columns_do_as_well_as_in_ridge_regression():
    table, rng = normal_table(1150, [f"g{i}" for i in range(250)])
    hidden = rng.normal(size=1150)
    table += np.outer(hidden, rng.normal(0, 0.3, 250))
    y = hidden + rng.normal(0, 0.15, 1150)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 4, 9))).fit(table[:150], y[:150])
    theirs = np.sqrt(np.mean((ridge.predict(table[150:]) - y[150:]) ** 2))
    table = table.assign(y=y)
    model = answer(table[:150], assessment="holdout")
    assert rmse(model, table[150:]) < 1.05 * theirs
    assert len(answer(table[:150], max_inputs=5).selected_inputs_) <= 5


def test_the_linear_baseline_scores_as_least_squares_on_the_raw_columns(tmp_path):
    table, rng = normal_table(400, "uv")
    table = table.assign(u=1e9 + np.exp(table.u), kind=rng.choice(list("pqr"), 400))
    table["y"] = 3 * (table.u - 1e9) + table.v**2 + (table.kind == "q") + rng.normal(size=400)
    model = answer(table, assessment="holdout", run_dir=tmp_path)
    held = table.index.isin(pd.read_csv(tmp_path / "predictions.csv").row - 1)
    X = pd.get_dummies(table.drop(columns="y"))
    errors = LinearRegression().fit(X[~held], table.y[~held]).predict(X[held]) - table.y[held]
    assert model.comparisons_.score[1] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=0.01)


@pytest.mark.parametrize("scoring", [None, "neg_mean_poisson_deviance"])
def test_counts_are_never_predicted_negative(scoring):
    table, rng = normal_table(800, "uv")
    model = answer(
        table.assign(y=rng.poisson(np.exp(table.u - 0.5))), scoring=scoring, assessment="holdout"
    )
    assert model.predict(10 * table).min() > 0
    assert model.comparisons_.score.notna().all()
    assert model.assessment_.score < model.comparisons_.score[0]


def test_a_line_that_is_held_at_zero_past_the_data_says_so():
    x = np.linspace(5, 50, 200)
    model = answer(pd.DataFrame({"x": x, "y": 2 * x + np.random.default_rng(0).normal(size=200)}))
    with pytest.warns(AutoNNWarning, match="outside the training range"):
        assert 0 < model.predict(pd.DataFrame({"x": [-4]}))[0] < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_few_rows_and_very_many_columns_give_no_overconfident_model(seed):
    table, rng = normal_table(2050, [f"g{i}" for i in range(800)], seed)
    y = rng.random(2050) < 0.5
    table += np.outer(y - 0.5 + rng.normal(0, 0.3, 2050), rng.normal(0, 0.5, 800))
    model = answer(pd.concat([table, pd.Series(y, name="y")], axis=1)[:50], generations=2)
    assert -np.log(model.predict_proba(table[50:])[np.arange(2000), y[50:] * 1]).mean() < 0.4


@pytest.mark.parametrize("rule", [choice.choose, choice.most_accurate])
def test_a_line_on_all_inputs_gains_nothing_by_going_wild_on_one_row(rule):
    spec, rng = (
        SearchSpec(100, space.load("default"), EFFORTS["quick"], 0),
        np.random.default_rng(0),
    )

    def scored(n_inputs, shape, losses):
        result = Result(losses.mean(), block_losses=losses)
        return Scored(spec.candidate(range(n_inputs), shape), result)

    network = scored(5, Architecture(hidden=(8,)), np.ones(32))
    by_chance = scored(100, LINEAR, 1.25 + stats.zscore(rng.normal(size=32)))
    wild = scored(100, LINEAR, rng.normal(1, 0.05, 32) + 8 * (np.arange(32) == 0))
    assert rule([network, by_chance], spec) is by_chance
    assert rule([network, wild], spec) is network
