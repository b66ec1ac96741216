"""The default search from end to end: the smallest network, its reference, and both fronts."""

import numpy as np
import pandas as pd
import pytest

import autonn
from autonn import AutoNNError
from autonn.run.target import Search
from autonn.training.fine_tuning import FinishStudents
from tests.helpers import TINY, answer, mixed_table, normal_table, numbers_table, rmse

NAMES = [f"x{i}" for i in range(10)]


@pytest.fixture(scope="module", autouse=True)
def without_comparison_models():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autonn.assessment.baselines.comparison.USUAL", ())
        yield


def two_units(n_rows, seed=0):
    """Of the first three columns, with a noise of 0.2."""
    t, rng = normal_table(n_rows, NAMES, seed)
    signal = 2 * np.tanh(t.x0 - t.x1) + 1.5 * np.tanh(t.x1 + t.x2 + 0.5)
    return t.assign(y=signal + rng.normal(0, 0.2, n_rows))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    answer(two_units(1200), generations=10, assessment="holdout", run_dir=folder)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return autonn.load(folder)


def test_a_table_made_by_two_units_gets_about_two(model):
    committee = model.findings_.model.committee
    assert model.selected_inputs_ == ["x0", "x1", "x2"]
    assert (committee.size, sum(committee.architecture.hidden) <= 4) == (1, True)
    assert rmse(model, two_units(5000, seed=1)) < 0.21


def test_n_weights_counts_all_that_was_learnt(model):
    for point in model.findings_.fronts.points:
        committee = point.model.committee
        stored = sum(np.count_nonzero(array) for array in committee.weights.values())
        curves = np.count_nonzero(committee.curves.weights != 1) if committee.curves else 0
        assert stored + curves == point.model.n_weights
    assert model.n_weights_ == model.size_front_.query("pick").weights.item()


def test_every_point_of_both_fronts_is_a_model_whose_score_holds(model):
    fresh, by_inputs, by_weights = two_units(5000, seed=1), model.pareto_front_, model.size_front_
    assert by_inputs.n_inputs.tolist()[:9] == list(range(9))
    assert by_weights.weights.is_monotonic_increasing
    assert (by_weights.topology[0].split("-")[1:], by_weights.reference.iloc[-1]) in [
        (["1 linear"], True),
        (["1 additive"], True),
    ]
    points = [(row, model.at(row.n_inputs)) for row in by_inputs[:4].itertuples()]
    points += [(row, model.at(weights=row.weights)) for row in by_weights.itertuples()]
    for row, each in points:
        assert (each.n_weights_, each.assessment_.score) == (row.weights, row.score)
        assert 0.9 * row.low < rmse(each, fresh) < 1.1 * row.high


def test_both_limits_combine_in_either_way(model):
    most = model.at(2).n_weights_
    ways = model.at(2, weights=most), model.at(2).at(weights=most), model.at(weights=most).at(2)
    assert {(len(each.selected_inputs_), each.n_weights_) for each in ways} == {(2, most)}
    assert model.at(2, weights=most - 1).n_weights_ < most
    with pytest.raises(AutoNNError, match="No model has at most 0 weights"):
        model.at(weights=0)


def test_the_reference_is_a_model_like_any_other(model, tmp_path):
    reference, new = model.at(1).reference_, two_units(50, seed=2)
    assert reference.n_weights_ == model.size_front_.weights.iloc[-1]
    reference.save(tmp_path / "m")
    np.testing.assert_array_equal(autonn.load(tmp_path / "m").predict(new), reference.predict(new))
    assert f"RMSE {reference.assessment_.score:.4g}" in model.at(1).summary().partition("\n\n")[0]


def test_the_command_line_gives_the_same_models(folder, model, cli, tmp_path):
    (new := two_units(20, seed=2)).to_csv(tmp_path / "new.csv", index=False)
    for flags, each in (
        (["--reference"], model.reference_),
        (["--at-weights", 8], model.at(weights=8)),
        (["--at", 1, "--at-weights", 3], model.at(1, weights=3)),
    ):
        lines = cli("predict", folder, tmp_path / "new.csv", *flags).out.split()
        np.testing.assert_allclose(np.array(lines[1:], float), each.predict(new), atol=1e-5)
    assert "without --at" in cli("export", folder, "--reference", "--at", 1, "--out", "m.c").err


def test_the_report_shows_both_fronts_the_evolution_and_every_weight(folder, model):
    page = (folder / "report.html").read_text("utf-8")
    for words in ("further input buys", "further weight buys", "the best after evolution"):
        assert words in page
    for weight in model.findings_.model.committee.weights["w0"].ravel():
        assert f">{weight:.3g}<" in page


def test_a_nested_assessment_scores_every_point_too():
    model = answer(numbers_table(150), assessment="nested")
    scores = model.pareto_front_.set_index("n_inputs").score
    assert scores[0] > scores[1] > scores[2] > scores[3]
    assert pd.concat([model.pareto_front_, model.size_front_]).high.notna().all()


@pytest.mark.parametrize("strategy", ["genetic", "greedy"])
def test_max_weights_is_a_hard_cap_on_all_but_the_reference(strategy):
    table = two_units(400)
    model = answer(table, max_weights=14, strategy=strategy, generations=2)
    assert max(model.n_weights_, *model.size_front_.weights, model.at(9).n_weights_) <= 14
    assert rmse(model, table) < 0.5
    assert rmse(model.reference_, table) < 0.3


def test_a_tolerance_of_zero_gives_the_reference_and_a_large_one_fewer_inputs():
    table, rng = normal_table(600, "uvw")
    table["y"] = np.sin(2 * table.u) + 0.2 * table.v + rng.normal(0, 0.3, 600)
    exact, loose = (answer(table, tolerance=share) for share in (0, 0.5))
    np.testing.assert_array_equal(exact.predict(table), exact.reference_.predict(table))
    assert (exact.selected_inputs_[:2], loose.selected_inputs_) == (["u", "v"], ["u"])


@pytest.mark.parametrize(
    "target", [{"target": "three"}, {"target": ["y", "z"], "shared_inputs": True}]
)
def test_many_classes_and_several_outputs_get_small_networks(target):
    table = mixed_table(900).assign(
        z=lambda t: t.a - t.b, three=lambda t: pd.qcut(t.y, 3, list("lmh"))
    )
    model = answer(table, inputs=["a", "b", "n1", "colour"], generations=5, **target)
    assert model.selected_inputs_ == ["a", "b", "colour"]
    assert model.n_weights_ < model.reference_.n_weights_ or model.n_weights_ < 150
    assert model.at(weights=150).score(table, table[target["target"]]) > 0.88


def test_no_student_learns_from_a_row_that_is_to_judge_it(monkeypatch):
    searches, pick = [], Search.pick
    monkeypatch.setattr(Search, "pick", lambda self: searches.append(self) or pick(self))
    autonn.search(numbers_table(), **TINY)
    rows = searches[0].transfer.rows
    assert len(rows.held) == 60
    assert not np.isin(rows.parents[:, rows.order], rows.held).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 5}, "such as 0.01 for 1%"),
        ({"tolerance": "1%"}, "tolerance is a share"),
        ({"max_weights": 0}, "max_weights must be"),
        ({"max_weights": 50, "space": {"families": ["rbf"]}}, "needs a space with"),
        ({"max_weights": 2, "keep": ["a", "b"]}, "max_weights is too low"),
    ],
)
def test_impossible_sizes_are_refused(options, message):
    with pytest.raises(AutoNNError, match=message):
        autonn.search(numbers_table(), **TINY | options)


@pytest.mark.parametrize("time_limit", [None, 1e-9])
def test_a_cap_that_leaves_room_for_no_input_or_no_time_gives_the_constant(time_limit):
    model = autonn.search(numbers_table(), max_weights=1, time_limit=time_limit, **TINY)
    assert (model.topology_, model.n_weights_) == ("0-1 constant", 1)


def test_a_student_whose_last_training_goes_wrong_gives_way_to_its_teacher(monkeypatch):
    def spoilt(job, data, pace, run=FinishStudents.run):
        finished = run(job, data, pace)
        for each in finished.committees:
            each.weights.get("w0", np.zeros(1))[:] *= -1
        return finished

    table = two_units(600)
    sound = answer(table, generations=2)
    monkeypatch.setattr(FinishStudents, "run", spoilt)
    model = answer(table, generations=2)
    assert sound.n_weights_ < 50 < model.n_weights_
    assert rmse(model, two_units(2000, seed=1)) < 0.3


@pytest.mark.parametrize("n_rows", [60, 300, 2000])
def test_classes_that_a_threshold_parts_need_no_large_network(n_rows):
    t, fresh = (normal_table(n, "abcd", seed)[0] for seed, n in enumerate((n_rows, 5000)))
    model = answer(t.assign(y=t.a > 0), generations=10)
    assert (model.selected_inputs_, model.n_weights_ < 30) == (["a"], True)
    assert model.score(fresh, fresh.a > 0) > 1 - 3 / n_rows
