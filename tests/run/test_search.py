"""Whole searches of small tables: what users expect of selection and of the score."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import PredefinedSplit, ShuffleSplit

import autonn
from autonn import AutoNNError
from autonn.networks.families import FAMILIES
from autonn.run.target import Search
from autonn.strategies.catalogue import STRATEGIES
from tests.helpers import SMALL_SPACE, TINY, classes_table, numbers_table


@pytest.fixture(autouse=True)
def without_comparison_models(monkeypatch):
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ())


def search(table, target=None, **options):
    return autonn.search(table, target, **TINY | options)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_predicts_resumes_and_reports(strategy, tmp_path):
    table = numbers_table(150)[["a", "b", "n1", "y"]]
    model = search(table, strategy=strategy, run_dir=tmp_path, generations=2)
    assert model.score(table, table.y) > 0.45
    assert model.topology_ in (tmp_path / "report.html").read_text("utf-8")
    before = (tmp_path / "journal.jsonl").read_text().count('"kind": "task"')
    again = search(table, strategy=strategy, run_dir=tmp_path, generations=2)
    assert (tmp_path / "journal.jsonl").read_text().count('"kind": "task"') == before
    np.testing.assert_array_equal(again.predict(table), model.predict(table))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_searched_assessed_saved_and_reported(family, tmp_path):
    table = numbers_table() if FAMILIES[family].regresses else classes_table()
    space = SMALL_SPACE | {"families": [family], "widths": [12], "spreads": [0.5, 0.3]}
    model = search(table, space=space, assessment="holdout", run_dir=tmp_path, trials=1)
    assert model.topology_.startswith(family) == (family != "mlp")
    assert model.comparisons_["lead"][0] > 0.1
    np.testing.assert_array_equal(autonn.load(tmp_path).predict(table), model.predict(table))


@pytest.mark.parametrize("space", ["coors", "rapidminer", "zekic-susac"])
def test_the_presets_run(space):
    table = numbers_table(60)[["a", "y"]]
    assert search(table, space=space, population=2).score(table, table.y) > 0.25


def test_a_target_that_nothing_predicts_gives_no_inputs_and_says_so():
    models = [
        search(numbers_table(seed=s).assign(y=numbers_table(seed=s + 99).y)) for s in range(10)
    ]
    empty = [model for model in models if not model.selected_inputs_]
    assert len(empty) >= 9
    assert "Nothing beats the constant model" in empty[0].summary()


@pytest.mark.parametrize("method", ["holdout", "nested"])
def test_the_score_holds_on_fresh_rows(method):
    model, fresh = search(numbers_table(), assessment=method), numbers_table(5000, seed=1)
    found = model.assessment_
    assert (found.metric, found.method) == ("rmse", method)
    assert found.low < found.score < found.high
    assert (
        0.8 * found.low < np.sqrt(np.mean((model.predict(fresh) - fresh.y) ** 2)) < 1.2 * found.high
    )


def test_held_out_rows_steer_nothing(tmp_path):
    table = numbers_table()
    first = search(table, assessment="holdout", time=True, run_dir=tmp_path, trials=2)
    held = pd.read_csv(tmp_path / "predictions.csv").row - 1
    table.loc[held, ["a", "n1", "y"]] = np.random.default_rng(0).normal(50, 9, (len(held), 3))
    second = search(table, assessment="holdout", time=True, trials=2)
    pd.testing.assert_frame_equal(first.history_, second.history_)
    assert second.assessment_.score > 20 * first.assessment_.score


def test_selection_among_many_noise_columns_does_not_flatter_the_score():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 700))).assign(y=np.arange(60) % 2)
    assert search(table, assessment="nested").assessment_.score > 0.65


def test_a_wide_table_is_narrowed_to_the_columns_that_matter():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2000)))
    assert search(table.assign(y=table[7] + table[1500] + 0.3 * table.pop(0))).selected_inputs_ == [
        "7",
        "1500",
    ]


def test_a_long_table_is_searched_on_a_growing_sample_in_little_memory(monkeypatch):
    monkeypatch.setattr("autonn.training.data.SAMPLE_ROWS", 1000)
    table = numbers_table(30_000)
    model = search(table, memory=1)
    assert model.selected_inputs_ == ["a", "b", "colour"]
    assert model.score(table, table.y) > 0.97


@pytest.mark.parametrize("by", ["repeats", "group"])
def test_subjects_do_not_leak_across_splits(by, monkeypatch):
    subjects = np.arange(150) % (100 if by == "repeats" else 15)
    table = numbers_table(100).iloc[subjects].reset_index(drop=True)
    searches, make = [], Search.__init__
    monkeypatch.setattr(
        Search, "__init__", lambda self, *a, **k: searches.append(self) or make(self, *a, **k)
    )
    options = {"group": "who"} if by == "group" else {}
    search(table.assign(who=subjects) if options else table, "y", assessment="nested", **options)
    for each in searches:
        assert not set(subjects[each.training.rows]) & set(subjects[each.held])
        for fold in np.concatenate(list(each.training.data.splits.values())):
            assert not set(subjects[each.training.rows][fold == 1]) & set(
                subjects[each.training.rows][fold == 2]
            )


@pytest.mark.parametrize(
    "cv",
    [
        3,
        "loo",
        ShuffleSplit(2, test_size=0.4, random_state=0),
        PredefinedSplit([-1] * 40 + [0] * 20),
    ],
)
def test_any_cv_gives_a_score_and_a_whole_committee(cv):
    model = search(numbers_table(60)[["a", "y"]], cv=cv, assessment="auto", committee=3)
    assert model.assessment_.score < 2.2
    assert max(point.model.committee.size for point in model.findings_.fronts.points) == 3


@pytest.mark.parametrize("strategy", ["genetic", "auto"])
def test_the_cap_and_keep_are_exact(strategy):
    model = search(numbers_table(), strategy=strategy, max_inputs=2, keep="n1")
    assert model.selected_inputs_ == ["a", "n1"]
    assert all("n1" in inputs and len(inputs) <= 2 for inputs in model.pareto_front_.inputs)


def test_prices_choose_the_cheaper_of_two_equal_columns(tmp_path):
    table = numbers_table().assign(dear=lambda t: t.a)
    (tmp_path / "prices.csv").write_text(
        "column;assay;price\ndear;;90\na;panel;2,5\nb;panel;2,5\n*;;1\n"
    )
    model = search(table, "y", input_costs=tmp_path / "prices.csv", space="default")
    assert (model.selected_inputs_, model.pareto_front_.cost.iloc[-1]) == (
        ["a", "b", "colour"],
        3.5,
    )


def test_weights_reach_training_selection_and_the_score():
    table = numbers_table(600)
    light = np.arange(600) % 3 > 0
    table = table.assign(y=np.where(light, 5 * table.n1, 5 * table.a), w=np.where(light, 1e-6, 1))
    model = search(table, "y", weight="w", assessment="holdout")
    assert model.selected_inputs_ == ["a"]
    assert model.assessment_.score < 0.6


def test_scoring_steers_the_search_and_keeps_its_sign():
    model = search(numbers_table(), scoring="r2", assessment="holdout", trials=1)
    assert "tune" in set(model.history_.stage)
    assert model.assessment_.metric == "r2"
    assert 0.9 < model.assessment_.score <= model.assessment_.high <= 1
    assert model.history_.loss.min() < -0.9


@pytest.mark.parametrize("scoring", ["balanced_accuracy", make_scorer(f1_score, pos_label="rare")])
def test_a_label_metric_moves_the_cut(scoring):
    table = numbers_table(800).pipe(
        lambda t: t[["a", "n2"]].assign(y=np.where(t.a + 1.2 * t.n1 > 2, "rare", "usual"))
    )
    model = search(table, scoring=scoring)
    chances = model.predict_proba(table)[:, 0]
    assert chances[model.predict(table) == "rare"].min() < 0.45


def test_error_costs_set_the_decision_and_the_score():
    table = classes_table(600).drop(columns="b")
    model = search(table, error_costs={"high": 5, "low": 1}, assessment="holdout")
    chances = model.predict_proba(table)[:, 0]
    np.testing.assert_array_equal(model.predict(table) == "high", chances > 1 / 6)
    (_, missed), (alarms, _) = confusion = model.metrics_["confusion"]
    assert (model.assessment_.metric, model.assessment_.score) == (
        "cost",
        pytest.approx((5 * missed + alarms) / np.sum(confusion)),
    )


def test_awkward_columns_and_rows_are_handled_and_listed():
    table = classes_table().assign(
        same=1, nothing=np.nan, row_id=range(300), copy=lambda t: t.label + "!"
    )
    table.loc[:4, "label"], table.loc[5, "label"], table.loc[6:8, "a"] = (
        None,
        "lonely",
        [np.inf, np.nan, -np.inf],
    )
    model = search(table, "label", assessment="holdout")
    notes = "\n".join(model.notes_)
    for words in (
        "Left out 5 of 300",
        "constant: 'same'",
        "empty: 'nothing'",
        "id: 'row_id'",
        "Infinite values count as missing in: 'a'",
        "perfectly: 'copy'",
        "'lonely'",
    ):
        assert words in notes
    assert model.predict_proba(table).shape == (300, 3)


def test_incomplete_rows_can_be_dropped():
    table = numbers_table().assign(n1=lambda t: t.n1.mask(t.index < 40))
    model = search(table, space=SMALL_SPACE | {"preparation": {"drop_incomplete": True}})
    assert model.findings_.summary().rows == 260


def test_several_targets_are_not_each_others_inputs(tmp_path):
    table = numbers_table().assign(z=lambda t: t.y + t.n1, void=numbers_table(seed=5).y)
    models = search(table, ["y", "z", "void"], run_dir=tmp_path, assessment="holdout")
    assert [m.selected_inputs_ for m in models.values()] == [
        ["a", "b", "colour"],
        ["a", "b", "n1", "colour"],
        [],
    ]
    assert list(autonn.load(tmp_path)) == ["y", "z", "void"]
    shared = search(table, ["y", "z"], drop="void", shared_inputs=True, assessment="holdout")
    assert shared.selected_inputs_ == ["a", "b", "n1", "colour"]
    assert shared.score(table, table[["y", "z"]]) > 0.9


def test_a_test_table_is_scored_and_never_trained_on():
    table, test = numbers_table(), numbers_table(seed=1).assign(y=lambda t: t.y + 10)
    model = search(table, test=test)
    np.testing.assert_array_equal(model.predict(test), search(table).predict(test))
    assert model.test_score_.score == pytest.approx(
        np.sqrt(np.mean((model.predict(test) - test.y) ** 2))
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "lable"}, "Did you mean 'label'"),
        ({"strategy": "genetik"}, "Did you mean 'genetic'"),
        ({"effort": "fast"}, "no effort 'fast'"),
        ({"max_inputs": 0}, "max_inputs must be"),
        ({"keep": ["a", "b"], "max_inputs": 1}, "keep names 2 columns"),
        ({"keep": "a", "drop": "a"}, "cannot be kept"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"target": "a", "scoring": "roc_auc"}, "does not suit"),
        ({"target": "a", "positive": "x"}, "is for classes"),
        ({"error_costs": {"hihg": 2}}, "Did you mean 'high'"),
        ({"input_costs": {"a": 1}}, "no price for 'b'"),
        ({"weight": "a"}, "Weights are 0 or more"),
        ({"time": "colour"}, "has no order"),
        ({"gap": 3}, "needs time"),
        ({"cv": 1}, "cv must be"),
        ({"time_limit": "soon"}, "no duration"),
        ({"test": classes_table().drop(columns="b")}, "In the test table"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(AutoNNError, match=message):
        search(classes_table(), run_dir=tmp_path / "run", **options)
    assert not list(tmp_path.iterdir())


def test_the_smallest_table_with_a_lone_class_is_assessed_and_compared(monkeypatch):
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ("linear", "boosting"))
    model = search(classes_table(10).assign(label=["low"] * 9 + ["high"]), assessment="nested")
    assert model.comparisons_.model.tolist() == ["constant"]
    assert "No comparison with gradient boosting: these rows have one class." in model.summary()


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(AutoNNError, match="Use its logarithm"):
        search(numbers_table().assign(y=lambda t: t.y * 1e200))


def test_a_metric_that_is_undefined_on_the_held_out_rows_is_nan(tmp_path):
    table = classes_table().assign(label=lambda t: t.label.where(t.index < 230, "low"))
    model = search(table, time=True, scoring="roc_auc", assessment="holdout", run_dir=tmp_path)
    assert np.isnan(model.assessment_.score)
    assert "AUC n/a" in model.summary()
