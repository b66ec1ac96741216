"""A direction holds for every value, even against the data."""

import numpy as np
import pandas as pd
import pytest

from autonn import AutoNNError
from autonn.model.predicting import NewRows
from autonn.tables.reading import reader
from testkit import exports
from tests.helpers import answer, normal_table, numbers_table, rmse

NAMES = ["up", "down", "free"]


def contrary(n_rows, seed=0):
    """The truth goes against both directions for a stretch, and `up` has gaps."""
    t, rng = normal_table(n_rows, NAMES, seed)
    signal = (
        t.up + np.sin(3 * t.up) - t.down + 0.6 * t.down.abs() ** 2 + t.free.abs() + t.up * t.free
    )
    return t.assign(up=t.up.mask(rng.random(n_rows) < 0.05), y=signal + rng.normal(0, 0.3, n_rows))


def pairs(n_rows):
    """Rows from the usual to the absurd, and the same with more of `up` and less of `down`."""
    t, rng = normal_table(n_rows, NAMES, seed=5)
    t *= 10.0 ** rng.integers(0, 4, t.shape) ** 2
    steps = 10 ** rng.uniform(-3, 1, (n_rows, 2)) * (rng.random((n_rows, 2)) < 0.7)
    return t, t.assign(up=t.up + steps[:, 0], down=t.down - steps[:, 1])


@pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")
@pytest.mark.parametrize(
    ("target", "options"),
    [
        (lambda y: y, {}),
        (lambda y: y, {"strategy": "grow"}),
        (lambda y: np.exp(y / 2), {}),
        (lambda y: y > 1, {"positive": True}),
        (lambda y: y < 1, {"positive": False}),
        (lambda y: pd.qcut(y, 3, labels=list("cab")), {"positive": "b"}),
    ],
)
def test_no_model_of_the_fronts_ever_goes_the_wrong_way(target, options, tmp_path):
    t = contrary(500)
    model = answer(
        t.assign(y=target(t.y)), increasing="up", decreasing="down", generations=3, **options
    )
    findings, (before, after) = model.findings_, pairs(4000)
    own = findings.objective.positive or 0
    for point in findings.fronts.points:
        rows = (NewRows.of(findings.schema, point.model, reader.read(e)) for e in (before, after))
        low, high = (point.model.predict(each.columns, 4000)[:, own] for each in rows)
        assert (high >= low - 1e-12 * np.abs(low)).all(), point.model.topology
    assert any({"up", "down"} <= set(each.model.inputs) for each in findings.fronts.points)
    low, high = (exports.onnx_predictions(model, each, tmp_path)[0] for each in (before, after))
    assert (np.reshape(high - low, (4000, -1))[:, own] >= -1e-9).all()


def test_the_free_model_does_go_the_wrong_way():
    before, after = (each.clip(-2, 2) for each in pairs(2000))
    model = answer(contrary(500))
    assert (model.predict(after) < model.predict(before) - 0.05).mean() > 0.01


def test_a_true_direction_costs_nothing_and_is_stated():
    def table(seed):
        t, rng = normal_table(1000, NAMES, seed)
        signal = np.tanh(2 * t.up) + np.maximum(t.up, 0) - np.exp(t.down / 2) + t.free.abs()
        return t.assign(y=signal + rng.normal(0, 0.3, 1000))

    model = answer(table(0), increasing="up", decreasing="down", generations=3)
    assert rmse(model, table(1)) < 0.33
    assert "The prediction never rises with a rise in down." in model.notes_


def test_a_family_that_cannot_promise_it_is_left_out():
    t = numbers_table(60)
    model = answer(t, increasing="a", space={"families": ["rbf", "mlp"], "widths": [4]})
    assert any("cannot promise a direction: the families 'rbf'" in note for note in model.notes_)
    assert not model.history_.topology.str.contains("rbf").any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"increasing": "colour"}, "Only a column of numbers"),
        ({"increasing": "a", "decreasing": "a"}, "both increasing and decreasing"),
        ({"increasing": "y"}, "has another role"),
        ({"decreasing": "aa"}, "not a column"),
        ({"increasing": "a", "space": {"families": ["grnn"]}}, "None of the space's families"),
    ],
)
def test_what_cannot_have_a_direction_is_refused(options, message):
    with pytest.raises(AutoNNError, match=message):
        answer(numbers_table(30), **options)


def test_yes_and_no_can_have_a_direction():
    t = numbers_table(200).assign(red=lambda t: np.where(t.pop("colour") == "red", "Yes", "no"))
    held = answer(t, decreasing="red", keep="red")
    assert (held.predict(t.assign(red="yes")) <= held.predict(t.assign(red="No")) + 1e-9).all()
