import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autonn.errors import AutoNNError
from autonn.tables.columns import typed
from autonn.tables.encoding.basis import KINDS, Basis
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.preparation import Preparation
from autonn.tables.reading import reader
from autonn.tables.screening.unusable import unusable
from autonn.tables.target import from_column
from autonn.tables.text import Names


def column(values, name="a", kind=None):
    return typed(reader.read(pd.DataFrame({name: values})), name, kind)


def encoded(train, new=None, **preparation):
    encoder = Encoder.fit([column(train)], Preparation(**preparation))
    new = train if new is None else new
    return encoder.encode([column(new, kind=encoder.inputs[0].kind)], len(new))


def on_the_learnt_scale(train, new):
    (known,) = Encoder.fit([column(train)], Preparation()).inputs
    return known.in_own_units(column(new)).values.tolist()


def test_numbers_are_scaled_in_double_and_gaps_are_marked():
    values = 1.7e12 + np.array([0, 1, 2, 3, 4, np.nan])
    assert encoded(values).tolist() == [[-1, 0], [-0.5, 0], [0, 0], [0.5, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize(("fill", "value"), [("median", 2), ("mean", 3), ("mode", 0)])
def test_fills_and_min_max_scaling(fill, value):
    made = encoded([0, 0, 2, 3, 10, np.nan], fill=fill, indicator=False, scaling="min-max")
    assert made[:, 0] == pytest.approx(np.array([0, 0, 2, 3, 10, value]) / 5 - 1)


@pytest.mark.parametrize(("kind", "low"), [("equal-width", 5), ("equal-frequency", 3)])
def test_discretisation(kind, low):
    made = encoded([1, 2, 3, 4, 5, 100], discretise=kind, intervals=2, scaling="min-max")
    assert made[:, 0].tolist() == [-1] * low + [1] * (6 - low)


def test_rare_levels_are_pooled_and_an_unseen_one_is_the_average():
    train = ["x"] * 150 + ["y"] * 148 + ["p", "q"]
    made = encoded(train, ["X ", "p", "q", "new"])
    np.testing.assert_allclose(made, [[1, 0, 0], [0, 0, 1], [0, 0, 1], [0.5, 148 / 300, 2 / 300]])


@pytest.mark.parametrize(
    ("train", "new", "values"),
    [
        ([0.1, 0.2, 1.0], ["30%"], [0.3]),
        ([10, 20, 30], ["30%", "0"], [30, 0]),
        (["5%", "40%"], [0.5, 30, 12], [0.5, 30, 12]),
        (["0.2%", "3%"], [0.5, 0.8], [0.5, 0.8]),
    ],
)
def test_percent_signs_follow_the_training_units(train, new, values):
    assert on_the_learnt_scale(train, new) == values


@pytest.mark.parametrize("kind", KINDS)
@given(values=st.lists(st.floats(-1e100, 1e100) | st.just(np.nan), min_size=1, max_size=30))
def test_any_numbers_give_finite_features(kind, values):
    Z = encoded(values)
    assert np.isfinite(Basis.fit(Z, np.arange(Z.shape[1]) == 0, kind).features(Z)).all()


def test_whitening_separates_near_copies():
    rng = np.random.default_rng(0)
    Z = (rng.normal(size=(500, 1)) + 0.01 * rng.normal(size=(500, 3))).astype(np.float32)
    features = Basis.fit(Z, np.ones(3, bool), "whitened").features(Z)
    np.testing.assert_allclose(np.corrcoef(features.T), np.eye(3), atol=0.05)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("a", [np.nan] * 30, "empty"),
        ("a", [7] * 30, "constant"),
        ("a", [7] * 29 + [np.nan], None),
        ("a", range(1, 31), "id"),
        ("year", range(1990, 2020), None),
        ("customerID", range(500, 590, 3), "id"),
        ("acid", range(500, 590, 3), None),
        ("a", [f"S-{i}" for i in range(30)], "id"),
        ("a", [f"said so {i} times" for i in range(30)], "free text"),
    ],
)
def test_columns_that_are_set_aside(name, values, reason):
    assert unusable(column(values, name), True) == reason


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        ([3, 5, 8], None, ()),
        ([0, 1, 1], None, (0, 1)),
        ([3, 5, 8], "classification", (3, 5, 8)),
        ([0, 1, 1], "regression", ()),
        (["True", "False", "True"], None, (False, True)),
    ],
)
def test_the_task_is_guessed_and_can_be_set(values, task, classes):
    assert from_column(reader.read(pd.DataFrame({"y": values})), "y", task).classes == classes


def test_names_globs_and_ranges():
    names = Names(["DMS", "dms", "a*", "a1", "a2", "b:c", "Max Temp"])
    assert names.many(["dms", "a*", "b:c", "max_temp"], "x") == ["dms", "a*", "b:c", "Max Temp"]
    assert (
        names.many("a[0-9]", "x")
        == names.many("a1:a2", "x")
        == names.many("a1,a2", "x")
        == ["a1", "a2"]
    )
    with pytest.raises(AutoNNError, match="could be any of 'DMS', 'dms'"):
        names.many("Dms", "x")
    with pytest.raises(AutoNNError, match="'z\\*' is not a column"):
        names.many("z*", "x")


@pytest.mark.parametrize(
    ("train", "new", "message"),
    [
        (["5%", "40%"], [0.05, 0.4], "learnt as percentages"),
        (["5%", "100%"], [0.12, 0.5, 1.0], "learnt as percentages"),
        (["5%", "100%"], [1.2], "learnt as percentages"),
        (["0.2%", "3%"], [0.012], "learnt as percentages"),
        (["5%", "100%"], ["50%", "0.5"], "mixes percentages like '50%' with .* '0.5'"),
        ([0.1, 1.2], ["50%"], "could be 50 or 0.5"),
        ([0.1, 6.0], ["50%", "250%"], "could be 50 or 0.5"),
    ],
)
def test_what_may_be_a_fraction_or_a_percentage_is_refused(train, new, message):
    with pytest.raises(AutoNNError, match=message):
        on_the_learnt_scale(train, new)
