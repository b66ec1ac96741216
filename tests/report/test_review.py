"""Each statistic of the report against another library's, and what the pages say."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from bs4 import BeautifulSoup
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

import autonn
from autonn import AutoNNError
from autonn.assessment.agreement import agreement
from autonn.assessment.profiles import drift_of, profile_of
from autonn.assessment.subgroups import subgroups_of
from autonn.cli import main
from autonn.model.schema import Schema
from autonn.problem.metrics import Predictions
from autonn.report import review, sheets
from autonn.tables.columns import Column
from tests.helpers import TINY, first_sentences

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")
BLOCKS = np.arange(1200) // 3
CLUSTERED = {"cov_type": "cluster", "cov_kwds": {"groups": BLOCKS}, "use_t": True}
EACH_ROW = CLUSTERED | {"cov_kwds": {"groups": np.arange(600)}}
LINEAR = {"depths": [0], "numbers": ["linear"], "scout": False}
GRADES = ["trainee", "officer", "chief"]


def ends(estimate):
    return [estimate.value, estimate.low, estimate.high]


def theirs(fit, term=-1):
    return [np.asarray(fit.params)[term], *np.asarray(fit.conf_int())[term]]


def test_calibration_and_discrimination_agree_with_other_libraries():
    rng = np.random.default_rng(0)
    chances = expit(rng.normal(size=1200).round(1))  # with ties
    y = 1 * (rng.random(1200) < expit(0.4 + 0.7 * logit(chances)))
    made = Predictions(y, np.column_stack([1 - chances, chances]), np.ones(1200), BLOCKS)
    (found,), binomial = agreement(made, 1, "test"), sm.families.Binomial()
    slope = sm.GLM(y, sm.add_constant(logit(chances)), binomial).fit(**CLUSTERED)
    intercept = sm.GLM(y, np.ones(1200), binomial, offset=logit(chances)).fit(**CLUSTERED)
    assert ends(found.slope) == pytest.approx(theirs(slope), abs=1e-3)
    assert ends(found.intercept) == pytest.approx(theirs(intercept), abs=1e-3)
    for ours, metric in ((found.auc, roc_auc_score), (found.brier, brier_score_loss)):
        drawn = stats.bootstrap(
            (y, chances), metric, paired=True, n_resamples=300, method="percentile", rng=0
        )
        assert ours.value == pytest.approx(metric(y, chances))
        assert ours.high - ours.low == pytest.approx(np.ptp(drawn.confidence_interval), rel=0.2)
    weights = rng.random(1200)
    (weighted,) = agreement(Predictions(y, made.values, weights, BLOCKS), 1, "test")
    assert weighted.auc.value == pytest.approx(roc_auc_score(y, chances, sample_weight=weights))


def test_the_calibration_of_numbers_is_a_regression_on_the_prediction():
    values, noise = np.random.default_rng(1).normal(size=(2, 1200))
    y = 3 + 0.8 * values + noise
    (found,) = agreement(
        Predictions(y[:, None], values[:, None], np.ones(1200), BLOCKS), None, "test"
    )
    assert ends(found.slope) == pytest.approx(
        theirs(sm.OLS(y, sm.add_constant(values)).fit(**CLUSTERED))
    )
    assert ends(found.intercept) == pytest.approx(
        theirs(sm.OLS(y - values, np.ones(1200)).fit(**CLUSTERED))
    )


@pytest.mark.parametrize("y", [[0, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1]])
def test_what_the_rows_cannot_tell_is_undefined(y):
    chances = np.linspace(0.1, 0.9, 6)
    made = Predictions(
        np.array(y), np.column_stack([1 - chances, chances]), np.ones(6), np.arange(6)
    )
    (found,) = agreement(made, 1, "test")
    assert np.isnan([found.slope.value, found.auc.low]).all()


def test_drift_is_the_symmetric_divergence_and_chance_is_allowed_for():
    rng = np.random.default_rng(2)
    trained = profile_of(Column("x", "number", rng.normal(size=5000)))
    moved = drift_of(trained, 5000, Column("x", "number", rng.normal(0.7, size=2000)))
    shares = trained.shares, moved.new.shares
    assert moved.index == pytest.approx(stats.entropy(*shares) + stats.entropy(*shares[::-1]))
    assert review.shift(moved) == "large"
    few = [drift_of(trained, 5000, Column("x", "number", x)) for x in rng.normal(size=(200, 60))]
    assert np.mean([review.shift(each) != "none clear" for each in few]) < 0.06


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        (
            Column("", "number", np.append(np.arange(20.0), np.nan)),
            ["0 to 4", "5 to 9", "10 to 14", "15 to 19", "(missing)"],
        ),
        (Column("", "date", np.arange(0.0, 70)), ["1970-01", "1970-02", "1970-03"]),
        (Column("", "category", np.array([0, 1, 0]), ("high", "low")), ["low", "high"]),
    ],
)
def test_subgroups_hold_each_row_once(column, labels):
    found = subgroups_of(column)
    assert list(found) == labels
    assert sorted(np.concatenate(list(found.values()))) == list(range(len(column.values)))


def staff(seed, n=600, shift=0.0):
    rng = np.random.default_rng(seed)
    age, grade = rng.normal(40 + 10 * shift, 8, n), rng.choice(3, n, p=[0.6, 0.2, 0.2])
    remote = rng.integers(2, size=n)
    score = 0.12 * (age - 40) + grade - 1.5 * remote + shift
    return pd.DataFrame(
        {
            "age": age,
            "grade": pd.Categorical.from_codes(grade, GRADES, ordered=True),
            "remote": remote,
            "pay": 20 + score + rng.normal(size=n),
            "left": 1 * (rng.random(n) < expit(score)),
        }
    )


def linear(table, target, **options):
    inputs = ["age", "grade", "remote"]
    options = TINY | {"space": LINEAR, "generations": 0, "assessment": "holdout"} | options
    return autonn.search(table, target, inputs=inputs, keep=inputs, **options)


def design_of(table):
    X = sm.add_constant(pd.get_dummies(table[["age", "grade", "remote"]], drop_first=True) * 1.0)
    grades = (f"grade: {each} against trainee" for each in GRADES[1:])
    return X.set_axis(["intercept", "age", "remote", *grades], axis=1)


@pytest.mark.parametrize("target", ["pay", "left"])
def test_coefficients_give_the_prediction_and_have_a_regressions_intervals(target):
    table = staff(0)
    model = linear(table, target, **{"positive": 1} if target == "left" else {})
    X = design_of(table)
    found = model.coefficients_.loc[X.columns]
    family = sm.families.Binomial() if target == "left" else sm.families.Gaussian()
    fit = sm.GLM(table[target], X, family).fit(**EACH_ROW)
    np.testing.assert_allclose(found[["low", "high"]], fit.conf_int(), atol=1e-3)
    made = logit(model.predict_proba(table)[:, 1]) if target == "left" else model.predict(table)
    np.testing.assert_allclose(X @ found.coefficient, made, atol=1e-4)
    assert "follow a selection" in model.formula()
    assert ("odds_ratio" in found) == (target == "left")


def test_each_of_three_classes_has_odds_against_the_commonest():
    table = staff(0).assign(band=lambda t: pd.cut(t.pay, [0, 19, 21, 99], labels=list("bac")))
    model = linear(table.astype({"band": str}), "band")
    X = design_of(table)
    fit = sm.MNLogit(table.band.astype(str), X).fit(**EACH_ROW, disp=False)
    made, ends = model.predict_proba(table), fit.conf_int()
    for i, label in enumerate("bc", 1):
        found = model.coefficients_.query(f"target == '{label} against a'").loc[X.columns]
        np.testing.assert_allclose(found[["low", "high"]], ends.loc[label], atol=0.02)
        np.testing.assert_allclose(found.unpenalised, fit.params[i - 1], atol=1e-4)
        np.testing.assert_allclose(
            X @ found.coefficient, np.log(made[:, i] / made[:, 0]), atol=1e-4
        )
    assert "c against a: age" in model.formula()


def test_rate_ratios_are_those_of_a_poisson_regression_with_the_exposure():
    table, rng = staff(0), np.random.default_rng(0)
    table["years"] = rng.uniform(0.5, 3, 600)
    table["claims"] = rng.poisson(table.years * np.exp(0.04 * (table.age - 40) - table.remote))
    model, X = linear(table, "claims", exposure="years"), design_of(table)
    fit = sm.GLM(table.claims, X, sm.families.Poisson(), exposure=table.years).fit(**EACH_ROW)
    found = model.coefficients_.loc[X.columns]
    ratios = found[["rate_ratio_low", "rate_ratio_high"]]
    np.testing.assert_allclose(ratios, np.exp(fit.conf_int()), 1e-3)
    rates = np.exp(X @ found.coefficient)
    np.testing.assert_allclose(rates * table.years, model.predict(table), 1e-4)


def test_the_answer_names_every_input():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 45))).add_prefix("x")
    options = TINY | {"space": LINEAR, "generations": 0}
    model = autonn.search(table.assign(y=table.sum(axis=1)), keep="x*", **options)
    assert set(re.findall(r"x\d+", first_sentences(model))) == set(table)


def test_a_line_that_meets_its_floor_has_coefficients():
    table = staff(0).assign(pay=lambda t: (t.pay - 19.5).clip(0))
    model = linear(table, "pay")
    made = model.predict(table)
    assert (made == made.min()).sum() > 10
    row = table.iloc[[made.argmax()]]
    rise = model.predict(row) - model.predict(row.assign(age=row.age - 1))
    assert model.coefficients_.coefficient["age"] == pytest.approx(rise[0], abs=1e-4)


def text_of(path):
    return " ".join(BeautifulSoup(path.read_text("utf-8"), "html.parser").body.text.split())


def test_new_rows_show_their_drift_and_a_model_that_under_predicts(tmp_path, capsys):
    run, new, page = tmp_path / "run", tmp_path / "new.csv", tmp_path / "new.html"
    staff(1, shift=1).assign(site=["<b>north</b>", "south"] * 300).to_csv(new, index=False)
    model = linear(staff(0), "left", positive=1, run_dir=run, test=new)
    assert main(["score", str(run), str(new), "--report", str(page), "--by", "site", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["agreement"][0]["intercept"]["low"] > 0
    assert [each["rows"] for each in printed["subgroups"]] == [300, 300]
    for path in (page, run / "report.html"):
        assert "The model under-predicts" in text_of(path)
        assert "differ from those of training in age." in text_of(path)
    assert "<b>north</b>" in text_of(page)
    assert main(["score", str(run), str(new), "--report", str(new)]) != 0
    model.report(page, test=staff(2))
    assert "No input has clearly drifted" in text_of(page)
    with pytest.raises(AutoNNError, match="Subgroups are of a test table"):
        model.report(page, by="site")


def test_the_report_is_in_a_readers_order_and_true_of_its_run(tmp_path):
    table = staff(0).assign(day=pd.date_range("2020-01-01", periods=600))
    linear(table, "pay", time="day").report(tmp_path / "r.html")
    soup, text = (
        BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser"),
        text_of(tmp_path / "r.html"),
    )
    headings = [each.text for each in soup("h2")]
    assert headings[:3] == ["How good it is", "What matters", "How each input acts"]
    assert headings[-1] == "The search"
    assert "(day 2021-04-25 to 2021-08-22)" in text
    assert "scored once on 120 rows" in text and "genetic algorithm" not in text
    bars = [[row.td.text for row in each("tr")] for each in soup("table", "levels")]
    assert sorted(bars) == [["0", "1"], GRADES]


def test_the_pair_that_acts_together_is_found():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(500, 3)), columns=["a", "b", "c"])
    table["y"] = table.a + 2 * table.b + table.c + table.a * table.c
    space = {"depths": [1], "widths": [8], "numbers": ["plain"], "scout": False}
    model = autonn.search(table, keep=["a", "b", "c"], **TINY | {"space": space, "generations": 0})
    assert sorted(model.findings_.joint.inputs) == ["a", "c"]
    assert model.findings_.joint.share > 0.1
    assert not hasattr(model, "coefficients_")


@pytest.mark.parametrize(
    ("ends", "value", "text"),
    [([0, 90], 12.345678912, "12.34568"), ([1e9, 1e9 + 90], 1e9 + 12.345678912, "1000000012.3457")],
)
def test_prediction_files_have_the_digits_that_mean_something(ends, value, text):
    schema = Schema(["y"], [], [], True, [], target_range=ends)
    assert (
        sheets.predicted(schema, np.array([[value]]), None).to_csv(index=False).split()[1] == text
    )


def test_inputs_are_ranked_by_their_effect_where_there_are_too_few_periods_for_a_verdict():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 2)), columns=["slight", "strong"])
    table = table.assign(twin=table.slight + rng.normal(0, 0.1, 600), year=np.arange(600) // 100)
    table["y"] = 5 * table.strong + table.slight + rng.normal(size=600)
    options = {"keep": ["slight", "strong", "twin"], "time": "year", "assessment": "holdout"}
    report = autonn.search(table, **TINY | options).input_report_
    assert (report.index[0], report.verdict.iloc[0]) == ("strong", "not tested")
