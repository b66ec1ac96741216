import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import autonn
from autonn import AutoNNError
from autonn.storage.files import replacing
from testkit.processes import journal
from tests.helpers import TINY, classes_table

STORED = Path(__file__).parents[1] / "model"


@pytest.fixture(scope="module")
def model():
    return autonn.search(classes_table(), **TINY | {"assessment": "holdout"})


def test_a_saved_model_is_whole_and_holds_no_pickle(model, tmp_path):
    model.save(tmp_path / "m.autonn")
    loaded, new = autonn.load(tmp_path / "m.autonn"), classes_table(seed=1)
    np.testing.assert_array_equal(loaded.predict_proba(new), model.predict_proba(new))
    assert (loaded.assessment_, loaded.summary()) == (model.assessment_, model.summary())
    for name in ("pareto_front_", "history_", "input_report_"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(model, name))
    with zipfile.ZipFile(tmp_path / "m.autonn") as archive:
        for name in archive.namelist():
            if name.endswith(".json"):
                json.loads(archive.read(name), parse_constant=pytest.fail)
            else:
                assert np.load(archive.open(name), allow_pickle=False).dtype.kind in "fi"


@pytest.mark.parametrize("folder", [f"format-{number}" for number in range(1, 6)])
def test_a_stored_run_folder_opens_whole(folder, cli, tmp_path):
    """These stand for what users have stored. Never write one again: migrate it."""
    folder = STORED / folder
    model, expected = autonn.load(folder), pd.read_csv(folder / "expected.csv")
    np.testing.assert_allclose(model.predict_proba(expected)[:, 0], expected.p_high, atol=1e-5)
    assert model.assessment_.method == "holdout"
    assert len(model.at(len(model.selected_inputs_) - 1).predict(expected)) == len(expected)
    assert min(len(model.history_), len(model.input_report_), len(model.pareto_front_)) > 1
    model.report(tmp_path / "report.html")
    model.export(tmp_path / "m.onnx")
    assert (
        json.loads(cli("status", folder, "--json").out)["selected_inputs"] == model.selected_inputs_
    )


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_an_earlier_pick_is_its_own_reference_and_the_end_of_its_fronts(folder):
    model = autonn.load(STORED / folder)
    for each in (model.reference_, model.at(99), model.at(weights=10**6)):
        assert (each.n_weights_, each.assessment_) == (model.n_weights_, model.assessment_)
    assert (model.pareto_front_.pick.iloc[-1], model.size_front_.pick.iloc[-1]) == (True, True)
    assert model.at(len(model.selected_inputs_) - 1).assessment_ is None


def test_a_stored_student_keeps_its_curves_and_its_reference():
    model, expected = (
        autonn.load(STORED / "format-3"),
        pd.read_csv(STORED / "format-3/expected.csv"),
    )
    committee = model.findings_.model.committee
    assert (committee.curves.n_learnt > 0, len(committee.basis.logged) > 0) == (True, True)
    chances = model.reference_.predict_proba(expected)[:, 0]
    np.testing.assert_allclose(chances, expected.reference, atol=1e-5)


def test_an_earlier_model_checks_ranges_and_says_what_it_lacks():
    model, rows = autonn.load(STORED / "format-3"), pd.read_csv(STORED / "format-3/expected.csv")
    name = model.selected_inputs_[0]
    assert model.check(rows).trusted.all()
    assert not model.check(rows.assign(**{name: 1e9})).trusted.any()
    for call in (
        lambda: model.explain(rows),
        lambda: model.suggest(0.5),
        lambda: model.thresholds_,
    ):
        with pytest.raises(AutoNNError, match="earlier version"):
            call()


def test_stored_counts_keep_their_link_their_notation_and_all_that_they_answer():
    model, rows = (
        autonn.load(STORED / "format-4/counts.autonn"),
        pd.read_csv(STORED / "format-4/counts.csv"),
    )
    with pytest.warns(autonn.AutoNNWarning, match="far outside"):
        made = [model.predict(rows), *model.predict_interval(rows).T, model.explain(rows).u]
    np.testing.assert_allclose(
        np.transpose(made), rows[["made", "low", "high", "share"]], rtol=1e-4
    )
    assert model.check(rows).trusted.tolist() == rows.trusted.tolist()
    assert autonn.load(STORED / "format-4").thresholds_.sensitivity.is_monotonic_decreasing


@pytest.mark.parametrize("name", ["ratio", "model", "hot-deck", "entropy"])
def test_stored_ratios_fillings_and_bins_answer_as_they_did(name):
    model = autonn.load(STORED / f"format-5/with-{name}.autonn")
    rows = pd.read_csv(STORED / "format-5/prepared.csv")
    made = model.predict_proba(rows)[:, 1] if name == "entropy" else model.predict(rows)
    np.testing.assert_allclose(made, rows[name], rtol=1e-4)


def test_format_1_opens_whatever_order_sets_have():
    """A union of records is told apart by one of their fields, and which one depends on that."""
    code = f"import autonn.results.archive as a; a.load({str(STORED / 'format-1')!r})"
    for seed in "1234":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0


def test_a_run_of_format_1_is_resumed_by_searching_again(tmp_path):
    shutil.copytree(STORED / "format-1", tmp_path / "run")
    old = journal(tmp_path / "run", "start")[0]
    options = old["settings"] | {"run_dir": tmp_path / "run"}
    with pytest.raises(AutoNNError, match="number of rows changed"):
        autonn.search(classes_table(100), **options)
    n_tasks = len(journal(tmp_path / "run", "task"))
    assert "a" in autonn.search(classes_table(120), **options).selected_inputs_
    assert len({task["key"] for task in journal(tmp_path / "run", "task")}) > 1.5 * n_tasks


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[: len(b) // 2],
        lambda b: b[:900] + b"??" + b[902:],
        lambda b: b"",
        lambda b: b"a,b\n1,2\n",
    ],
)
def test_a_damaged_file_is_refused(model, damage, tmp_path):
    model.save(tmp_path / "m")
    (tmp_path / "m").write_bytes(damage((tmp_path / "m").read_bytes()))
    with pytest.raises(AutoNNError, match="is damaged, or is no autonn model"):
        autonn.load(tmp_path / "m")


def test_an_array_of_a_false_size_is_refused(model, tmp_path):
    model.save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m", "a") as archive, archive.open("more.npy", "w") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(AutoNNError, match="is damaged"):
        autonn.load(tmp_path / "m")


def test_a_newer_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("format.json", '{"format": 99, "autonn": "9.0"}')
    with pytest.raises(AutoNNError, match=r"newer autonn 9\.0.*Upgrade"):
        autonn.load(tmp_path / "m")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(AutoNNError, match="No space left"), replacing(tmp_path / "m") as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
