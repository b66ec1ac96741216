"""Dates, many levels, copies of columns, ids, leaks, and pairs among very many."""

import numpy as np
import pandas as pd
import pytest

import autonn
from tests.helpers import answer, first_sentences, normal_table, rmse

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")


@pytest.mark.parametrize("time", [None, "when"])
def test_a_date_brings_its_trend_season_and_weekday_to_the_next_year(time):
    when, rng = pd.date_range("2015-03-01", periods=1460), np.random.default_rng(0)
    y = np.arange(1460) / 40 + 8 * np.cos(when.day_of_year / 58.13) + 6 * (when.day_of_week == 2)
    table = pd.DataFrame({"when": when, "y": y + rng.normal(size=1460)})
    assert rmse(answer(table[:1095], time=time), table[1095:]) < 1.15


def test_each_month_may_have_its_own_level():
    when, rng = pd.date_range("1996-01-01", periods=1500), np.random.default_rng(0)
    table = pd.DataFrame({"when": when, "y": 9 * (when.month == 2) + rng.normal(size=1500)})
    assert rmse(answer(table[:1100]), table[1100:]) < 1.1


def test_numbers_that_are_codes_are_learnt_by_their_name_or_else_pointed_out():
    table, rng = normal_table(5000, "u")
    shop, effects = rng.integers(150, size=5000), rng.normal(0, 2, 150)
    table["y"] = effects[shop] + table.u + rng.normal(0, 0.5, 5000)
    named = table.assign(shop_code=shop)
    assert rmse(answer(named[:4000]), named[4000:]) < 0.55
    unnamed = answer(table.assign(shop=shop, rounded=(10 * table.u).round())[:1500])
    assert unnamed.notes_[-1].endswith("give --categorical: 'shop'.")


def test_a_timestamp_brings_its_time_of_day():
    when, rng = pd.date_range("2022-05-01", periods=1500, freq="47min"), np.random.default_rng(0)
    y = 5 * np.sin((when.hour + when.minute / 60) * np.pi / 6) + rng.normal(0, 0.5, 1500)
    table = pd.DataFrame({"when": when.astype(str), "y": y})
    assert rmse(answer(table[:1000]), table[1000:]) < 0.6


def test_a_numbered_time_keeps_its_trend_unless_it_is_dropped():
    table, rng = normal_table(600, "u")
    table = table.assign(week=range(600), y=np.arange(600) / 30 + table.u + rng.normal(size=600))
    assert rmse(answer(table[:450], time="week"), table[450:]) < 1.15
    assert "week" not in answer(table, time="week", drop="week").selected_inputs_


STEPS = np.random.default_rng(0).permutation(90)
QUANTITIES = {
    "clock": [f"{6 + k // 10}:{k % 10 * 6:02}" for k in STEPS],
    "duration": pd.to_timedelta(STEPS * 4000, "s").astype(str),
    "words": [f"{k // 6}h {k % 6 * 10}m" for k in STEPS],
    "period": pd.period_range("1990-01", periods=90, freq="M")[STEPS],
    "quarter": [f"{1990 + k // 4}Q{k % 4 + 1}" for k in STEPS],
}


@pytest.mark.parametrize("kind", QUANTITIES)
def test_clock_times_durations_and_periods_are_quantities(kind, tmp_path):
    table = pd.DataFrame({"t": QUANTITIES[kind], "y": STEPS + np.cos(STEPS * 99)})
    answer(table[:70]).save(tmp_path / "m")
    table[70:].to_csv(tmp_path / "new.csv", index=False)
    made = autonn.load(tmp_path / "m").predict(tmp_path / "new.csv")
    assert made == pytest.approx(STEPS[70:], abs=4)


def test_thousands_of_levels_are_learnt_beside_a_stronger_input():
    table, rng = normal_table(24_000, "u")
    product, effects = rng.integers(2000, size=24_000), rng.normal(0, 2, 2000)
    table["product"] = [f"p{i}" for i in product]
    table["y"] = effects[product] + 10 * table.u + rng.normal(0, 0.5, 24_000)
    model = answer(table[:20_000])
    assert rmse(model, table[20_000:]) < 0.58
    with pytest.warns(autonn.AutoNNWarning, match="never saw"):
        assert model.predict(table[:1].assign(product="new", u=0)) == pytest.approx(0, abs=0.2)


def test_many_levels_of_noise_are_not_mistaken_for_a_signal():
    table, rng = normal_table(2000, "u")
    table["place"] = [f"p{i}" for i in rng.integers(500, size=2000)]
    assert answer(table.assign(y=table.u + rng.normal(size=2000))).selected_inputs_ == ["u"]


def with_a_charge(seed=0):
    table, rng = normal_table(800, ["minutes", "calls", "other"], seed)
    table["charge"] = (0.17 * (200 + 50 * table.minutes)).round(2)
    return table.assign(y=np.abs(3 * table.minutes) + table.calls + rng.normal(0, 0.3, 800))


@pytest.mark.parametrize("dear", ["minutes", "charge"])
def test_of_two_near_copies_only_the_cheaper_is_kept(dear):
    model = answer(with_a_charge(), input_costs={dear: 500, "*": 1})
    assert set(model.selected_inputs_) == {"minutes", "charge", "calls"} - {dear}
    assert model.pareto_front_.cost.max() < 500


def test_a_copied_input_still_ranks_first_and_inspect_names_the_copy(cli, tmp_path):
    model = answer(with_a_charge(1), assessment="holdout")
    assert len(model.selected_inputs_) == 2
    assert model.input_report_.verdict.iloc[0] in (
        "replaceable by charge",
        "replaceable by minutes",
    )
    with_a_charge().to_csv(tmp_path / "t.csv", index=False)
    assert "minutes: copied by charge" in cli("inspect", tmp_path / "t.csv").out


def test_near_copies_whose_difference_matters_both_stay():
    table, rng = normal_table(500, ["start", "other"])
    taken = rng.uniform(0, 0.02, 500)
    table = table.assign(end=table.start + taken, y=100 * taken + rng.normal(0, 0.05, 500))
    assert answer(table).selected_inputs_ == ["start", "end"]


def test_inputs_that_stand_in_for_each_other_are_ranked_as_a_group():
    table, rng = normal_table(1500, ["r1", "r2", "r3", "lone"])
    hidden = rng.normal(size=1500)
    table[["r1", "r2", "r3"]] = 0.3 * table[["r1", "r2", "r3"]] + hidden[:, None]
    table["y"] = 3 * hidden + table.lone + rng.normal(0, 0.1, 1500)
    model = answer(table, assessment="holdout")
    report = model.input_report_
    assert (report.index[-1], set(report.group[:3])) == ("lone", {"r1 + r2 + r3"})
    assert report.loss_added[:3].max() < report.loss_added["lone"] < report.group_loss_added["r1"]
    assert "Without all of r1 + r2 + r3" in model.summary()


def test_a_column_with_an_auc_near_one_is_named_as_a_leak_at_once():
    table, rng = normal_table(900, ["paid", "u"])
    table["y"] = rng.random(900) < 0.3
    model = answer(table.assign(paid=table.paid + 3.3 * table.y))
    assert "Possible leak: paid alone" in first_sentences(model)
    assert "leak" not in answer(table.assign(paid=table.paid + 2 * table.y)).summary()


def visits(n_people, seed):
    """Each person has a level of their own, which nothing that is known of them predicts."""
    people, rng = normal_table(n_people, ["level", "height", "weight"], seed)
    people["nummer"] = 40_000 + rng.choice(9000, n_people, replace=False)
    table = people.loc[people.index.repeat(5)].assign(dose=rng.normal(size=5 * n_people))
    return table.assign(y=2 * table.level + table.dose).drop(columns="level")


@pytest.mark.parametrize("name", ["nummer", "Patient ID"])
def test_a_repeated_id_is_set_aside_and_the_score_holds_on_new_people(name):
    table, new = (visits(*each).rename(columns={"nummer": name}) for each in ((250, 0), (2000, 1)))
    model = answer(table, assessment="holdout")
    assert model.input_report_.note[name] == "a repeated id"
    assert f"--group {name}" in model.summary()
    assert model.assessment_.low < rmse(model, new) < model.assessment_.high
    assert answer(table, keep=name).findings_.data.set_aside == {}


def test_a_salary_that_happens_to_tell_people_apart_stays_an_input():
    table = visits(250, 0).rename(columns={"nummer": "salary"})
    assert "salary" in answer(table.assign(y=table.y + table.salary / 1000)).selected_inputs_


def test_two_columns_that_matter_only_jointly_are_found_among_a_thousand():
    table, rng = normal_table(700, [f"c{i}" for i in range(1000)])
    y = table.c400 * table.c901 + rng.normal(0, 0.1, 700) > 0
    assert answer(pd.concat([table, y.rename("y")], axis=1)).selected_inputs_ == ["c400", "c901"]
