"""Every export, run by its own kind of program, gives what `predict` does."""

import ctypes
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import onnxruntime
import pandas as pd
import pytest

import autonn
from autonn import AutoNNError
from autonn.estimators import estimator_for
from autonn.networks.activations import ACTIVATIONS
from testkit import exports
from tests.helpers import TINY, mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")
NAMES = {"a": 'a */ "x" ??/ \\', "b": "prediction", "n1": "t0", "colour": "größe %s"}
SPACES = [
    *({"activations": [name], "depths": [2], "skips": [True]} for name in ACTIVATIONS),
    {"depths": [0], "numbers": ["whitened"]},
    {"depths": [0], "numbers": ["linear"]},
    {"depths": [0], "numbers": ["linear-bins"]},
    {"numbers": ["fine-bins"], "preparation": {"indicator": False}},
    {"numbers": ["log"]},
    {"numbers": ["linear"], "preparation": {"discretise": "equal-frequency", "scaling": "min-max"}},
]
TARGETS = [
    {"target": "y"},
    {"target": "label", "error_costs": {"high": 9}},
    {"target": "three"},
    {"target": ["y", "n2"], "shared_inputs": True},
]


def awkward(seed):
    table = mixed_table(200, seed)
    table = table.assign(
        three=np.searchsorted([1, 3], table.y).astype(str),
        stamp=1.7e12 + table.n2,
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(200) * 7777, "min"),
        shop=[f"shop {i % 90}" for i in range(200)],
        flag=table.a > 0,
    ).replace({"colour": {"red": 'r"é??!d'}})
    table["three"], table["y"] = "class " + table.three, table.y.clip(2)
    table.loc[::9, ["a", "colour"]] = None
    if seed:
        table.loc[::7, ["b", "colour", "n1", "shop"]] = np.nan, "unseen", np.inf, "new"
    return table.rename(columns=NAMES)


@pytest.fixture(scope="module", params=range(len(SPACES)))
def model(request):
    inputs = [*NAMES.values(), "stamp", "day", "flag", "shop"]
    space = {
        "widths": [5],
        "depths": [1],
        "numbers": ["bins"],
        "scout": False,
        "training": {"length": 0.2},
    } | SPACES[request.param]
    options = TINY | {"space": space, "generations": 0} | TARGETS[request.param % 4]
    return autonn.search(awkward(0), inputs=inputs, keep=inputs, **options)


def check_matches(runner, model, new, folder):
    values, labels = runner(model, new, folder)
    expected = getattr(model, "predict_proba", model.predict)(new)
    np.testing.assert_allclose(
        values.reshape(expected.shape), expected, atol=1e-4 * np.ptp(expected)
    )
    assert labels is None or list(labels) == list(model.predict(new))
    return np.ptp(expected)


@pytest.mark.parametrize("runner", exports.RUNNERS)
def test_an_export_matches_predict(model, runner, tmp_path):
    assert check_matches(runner, model, awkward(1), tmp_path) > 0.1


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("model", [0, 1, 6, 11], indirect=True)  # one for each kind of target
def test_a_recomputed_workbook_matches_predict(model, tmp_path, monkeypatch):
    monkeypatch.setattr("autonn.model.export.workbook.MOST_ROWS", 30)
    new = awkward(1)[:30].round({"stamp": 1})  # a spreadsheet keeps 15 digits
    assert check_matches(exports.workbook_predictions, model, new, tmp_path) > 0.1


@pytest.mark.parametrize("target", TARGETS)
def test_students_export_with_their_logarithms_and_curves(target, tmp_path):
    old, new = (awkward(seed).assign(amount=lambda t: np.exp(t.n2).round(1)) for seed in (0, 1))
    space, inputs = {"numbers": ["log", "bins"]}, [*NAMES.values(), "amount", "day", "shop"]
    model = autonn.search(
        old, inputs=inputs, keep=inputs, **TINY | {"space": space, "generations": 9} | target
    )
    fronts, new.loc[:3, "amount"] = model.findings_.fronts, -5
    students = [i for i, each in enumerate(fronts.points) if each.model.committee.curves]
    assert students
    for place in students[:2]:
        student = estimator_for(model.findings_.with_fronts(replace(fronts, pick_at=place)))
        for runner in exports.RUNNERS:
            (folder := tmp_path / f"{place}{runner.__name__}").mkdir()
            check_matches(runner, student, new, folder)


def test_names_survive_as_typed(model, tmp_path):
    model.export(tmp_path / "m.onnx")
    assert [
        each.name for each in onnxruntime.InferenceSession(tmp_path / "m.onnx").get_inputs()
    ] == model.selected_inputs_
    if shutil.which("gcc"):
        model.export(tmp_path / "m.c")
        subprocess.run(
            ["gcc", "-std=c99", "-shared", "-fPIC", "m.c", "-o", "m.so"], cwd=tmp_path, check=True
        )
        names = (ctypes.c_char_p * 8).in_dll(ctypes.CDLL(tmp_path / "m.so"), "autonn_inputs")
        assert [name.decode() for name in names] == model.selected_inputs_


def test_what_cannot_be_exported_is_refused_by_name(tmp_path):
    model = autonn.search(mixed_table()[["a", "y"]], **TINY | {"space": {"families": ["grnn"]}})
    with pytest.raises(AutoNNError, match="family 'grnn' cannot be exported"):
        model.export(tmp_path / "m.c")
    with pytest.raises(AutoNNError, match=r"End its name in .*\.xlsx"):
        model.export(tmp_path / "m.h5")
    assert not list(tmp_path.iterdir())
