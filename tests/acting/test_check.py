"""A row that is unlike those of training is flagged with its reason, and few others are."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import TINY, answer, normal_table


def test_few_ordinary_rows_are_flagged(model, new):
    checked = model.check(new[1000:])
    assert (checked.index[0], checked.trusted.dtype) == (1000, bool)
    assert checked.trusted.mean() > 0.98
    assert (checked.trusted == (checked.why == "")).all()


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({}, "^$"),
        ({"age": 120}, "age = 120 is outside the training range, 1 to 90"),
        ({"age": -1}, "age = -1 is outside"),
        ({"water": None}, "water is missing, which it never was"),
        ({"cure": "oven"}, "cure = oven never occurred"),
        ({"water": 195}, "(water = 195|cement = 150) does not fit the other inputs, by which"),
        ({"cement": 450, "water": 190, "cure": "steam"}, "no row like .* with .*"),
        ({"age": 120, "cure": "oven"}, "age = 120 .*; cure = oven"),
    ],
)
def test_each_reason_is_given_in_words(model, change, why):
    row = {"cement": 150, "age": 30, "water": 130, "cure": "air"} | change
    assert model.check(row).why.str.contains(why.replace("(", "(?:")).item()


def test_a_point_checks_its_own_inputs_only(model):
    (name,) = model.at(1).selected_inputs_
    row = {"cement": 150, "age": 30, "water": 130, "cure": "oven"}
    assert model.at(1).check(row).trusted.item() == (name != "cure")
    assert model.at(0).check(row).trusted.item()


def test_the_middle_of_a_ring():
    angles = np.random.default_rng(0).uniform(0, 7, 1500)
    ring = pd.DataFrame({"u": np.cos(angles), "v": np.sin(angles)})
    model = answer(ring.assign(y=ring.u + ring.v), space=TINY["space"])
    assert model.check({"u": [0.1, 0.6], "v": [0.1, 0.8]}).trusted.tolist() == [False, True]


def test_one_shifted_channel_is_caught_by_its_neighbours():
    def spectra(seed):
        peaks, rng = normal_table(150, range(6), seed)
        shapes = np.exp(-np.square(np.linspace(0, 5, 80) - np.arange(6)[:, None]))
        values = peaks.to_numpy() @ shapes + rng.normal(0, 1e-3, (150, 80))
        return pd.DataFrame(values).add_prefix("nm").assign(y=peaks[1] - peaks[4])

    model, new = answer(spectra(0), max_inputs=2), spectra(1)
    assert model.check(new).trusted.mean() > 0.95
    for name in model.selected_inputs_:
        shifted = new.assign(**{name: new[name] + 0.1})
        assert model.check(shifted).why.str.contains(f"{name} = ").mean() > 0.95
        assert model.check(shifted[model.selected_inputs_]).trusted.mean() > 0.9
