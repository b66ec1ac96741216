"""Suggested settings reach their goal, differ, and are like rows of training."""

import io

import numpy as np
import pandas as pd
import pytest

from autonn import AutoNNError
from tests.helpers import TINY, answer, classes_table, normal_table

ASKED = {"fixed": {"age": 28}, "within": {"water": (130, 200)}, "minimise": "cement"}


def test_the_least_cement_that_reaches_a_goal(model):
    found = model.suggest(-5, **ASKED)
    assert list(found) == [*model.selected_inputs_, "prediction", "low", "high"]
    np.testing.assert_allclose(model.predict(found), found.prediction, atol=1e-4)
    np.testing.assert_allclose(model.predict_interval(found), found[["low", "high"]], atol=1e-3)
    np.testing.assert_allclose(found.prediction, -5, atol=0.2)
    assert (len(found.drop_duplicates(["cement", "cure"])), set(found.age)) == (5, {28})
    assert model.check(found).trusted.all() and found.water.between(130, 200).all()

    grid = pd.MultiIndex.from_product(
        [np.arange(100.0, 500), [28], np.arange(130, 200, 0.25), ["air", "steam"]],
        names=["cement", "age", "water", "cure"],
    ).to_frame(index=False)
    good = model.check(grid).trusted & (np.abs(model.predict(grid) + 5) < 0.07)
    assert found.cement[0] < grid.cement[good].min() + 4
    pd.testing.assert_frame_equal(model.suggest(-5, **ASKED), found)


def test_the_highest_and_the_lowest(model, new):
    made, highest, lowest = model.predict(new), model.suggest("max"), model.suggest("min")
    assert (
        lowest.prediction[0]
        < np.quantile(made, 0.002)
        < np.quantile(made, 0.998)
        < highest.prediction[0]
    )
    assert model.check(pd.concat([highest, lowest])).trusted.all()
    assert (highest.age % 1 == 0).all()


def test_an_optimum_inside_the_data():
    t, rng = normal_table(1500, "uv")
    t["y"] = -((t.u - 0.5) ** 2) - (t.v + 1).abs() + rng.normal(0, 0.05, 1500)
    best = answer(t).reference_.suggest("max").iloc[0]
    assert [best.u, best.v] == pytest.approx([0.5, -1], abs=0.3)


def test_a_probability_as_the_goal():
    model = answer(classes_table(), "label", positive="high", space=TINY["space"], keep="colour")
    found = model.suggest(0.8, within={"colour": ["red", "blue"]})
    np.testing.assert_allclose(model.predict_proba(found)[:, 0], 0.8, atol=0.003)
    assert set(found.colour) <= {"red", "blue"}


@pytest.mark.parametrize(
    ("goal", "options", "message"),
    [
        (500, {}, "goal 500 lies outside the data: 'y' runs from"),
        (20, {"within": {"cement": (100, 150)}}, "outside the data.*nearest prediction"),
        (0, {"fixed": {"age": 900}}, "outside the data: age = 900"),
        (0, {"within": {"age": (200, 300)}}, "bounds of 'age' lie outside the data"),
        (0, {"within": {"age": 5}}, r"are \(low, high\)"),
        (0, {"fixed": {"agee": 9}}, "Did you mean 'age'"),
        (0, {"fixed": {"age": 9}, "minimise": "age"}, "numbers that are free"),
        ("most", {}, "a number, 'max' or 'min'"),
        ("max", {"minimise": "cement"}, "give a number as the goal"),
    ],
)
def test_what_cannot_be_reached_or_understood_is_named(model, goal, options, message):
    with pytest.raises(AutoNNError, match=message):
        model.suggest(goal, **options)


def test_the_command_line_gives_what_python_does(model, folder, cli):
    flags = "--goal", "-5", "--set", "age=28", "--within", "water=130:200", "--minimise", "cement"
    written = pd.read_csv(io.StringIO(cli("suggest", folder, *flags).out))
    pd.testing.assert_frame_equal(written, model.suggest(-5, **ASKED), check_dtype=False)
