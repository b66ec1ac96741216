import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import autonn
from autonn.cli import main
from tests.helpers import FLAGS, classes_table, in_new_process, mixed_table, numbers_table

KEYS = [
    "target",
    "task",
    "rows",
    "selected_inputs",
    "topology",
    "assessment",
    "evaluations",
    "stopped_by",
    "n_weights",
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A table, whose colour is a padded code and whose labels look like formulas, and its run."""
    home = tmp_path_factory.mktemp("home")
    table = classes_table().replace({"red": "007", "green": "7", "blue": "12", "high": "=high()"})
    table.insert(0, "id", [f"{i:04}" for i in range(300)])
    table.to_csv(home / "t.csv", index=False)
    options = ["--categorical", "colour", "--assessment", "holdout", "--out", home / "run", *FLAGS]
    assert main(list(map(str, ["search", home / "t.csv", *options]))) == 0
    return home


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype={"id": str})


def test_a_run_folder_holds_its_results(home):
    assert {"journal.jsonl", "model.autonn", "report.html", "predictions.csv"} <= {
        path.name for path in (home / "run").iterdir()
    }
    held = pd.read_csv(home / "run" / "predictions.csv")
    assert list(held) == ["row", "actual", "prediction", "p_=high()", "p_low"]
    assert (
        held.actual.str.lstrip("'").tolist()
        == pd.read_csv(home / "t.csv").label[held.row - 1].tolist()
    )
    right = np.where(held.actual == "low", held.p_low, 1 - held.p_low)
    assert -np.log(right).mean() == pytest.approx(autonn.load(home / "run").assessment_.score)


def test_predict_matches_python_in_chunks_and_keeps_text_inert(home, cli, monkeypatch):
    monkeypatch.setattr("autonn.report.predictions.CHUNK_CELLS", 500)
    made, model = (
        frame(cli("predict", home / "run", home / "t.csv", "--carry", "id").out),
        autonn.load(home / "run"),
    )
    assert model.selected_inputs_ == ["a", "b", "colour"]
    assert (made.id[7], set(made.prediction)) == ("0007", {"'=high()", "low"})
    np.testing.assert_allclose(made.iloc[:, 2:], model.predict_proba(home / "t.csv"), atol=1e-6)


def test_one_case_and_a_one_row_file_take_the_models_types(home, cli, tmp_path):
    (tmp_path / "one.csv").write_text("Colour;B;a\n007;0,2;0,9\n")
    case = ["predict", home / "run", "--set", "a=0.9", "--set", "b=0.2", "--set"]
    padded, plain, unseen = (cli(*case, f"colour={code}") for code in ("007", "7", "99"))
    assert cli("predict", home / "run", tmp_path / "one.csv").out == padded.out
    assert frame(padded.out).p_low[0] < 0.5 < frame(plain.out).p_low[0]
    assert (padded.err, "never saw" in unseen.err) == ("", True)
    assert (
        len(frame(cli("predict", home / "run", "--set", "a=1", "--set", "b=1", "--at", 1).out)) == 1
    )


def test_predict_imports_nothing_heavy_and_help_not_even_numpy(home):
    for arguments, absent in (
        (["--help"], "numpy"),
        (["predict", home / "run", home / "t.csv"], "sklearn|scipy|optuna|pydantic|joblib"),
    ):
        imported = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "autonn", *arguments],
            capture_output=True,
            text=True,
            check=True,
        )
        assert not {line.split()[-1] for line in imported.stderr.splitlines()} & set(
            absent.split("|")
        )


def test_score_report_and_export(home, cli, tmp_path):
    scored = json.loads(cli("score", home / "run", home / "t.csv", "--json").out)
    assert (scored["rows"], np.sum(scored["metrics"][0]["confusion"])) == (300, 300)
    assert f"{scored['assessment']['score']:.4g}" in cli("score", home / "run", home / "t.csv").out
    cli("report", home / "run", "--out", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == (home / "run" / "report.html").read_bytes()
    cli("export", home / "run", "--format", "c", "--out", tmp_path / "m.txt", "--at", 1)
    assert "#define AUTONN_N_INPUTS 1\n" in (tmp_path / "m.txt").read_text()


def test_several_targets_print_a_line_each_and_predict_together(cli, tmp_path):
    mixed_table().to_csv(tmp_path / "t.csv")
    flags = [
        "--target",
        "y",
        "--target",
        "label",
        "--assessment",
        "none",
        "--out",
        tmp_path / "run",
        "--json",
    ]
    done = cli("search", tmp_path / "t.csv", *flags, *FLAGS[:-1])
    lines = [json.loads(line) for line in done.out.splitlines()]
    assert [(list(line), line["task"]) for line in lines] == [
        (KEYS, "regression"),
        (KEYS, "classification"),
    ]
    assert "y: regression on 300 rows" in done.err
    assert "best search loss" in done.err
    assert list(frame(cli("predict", tmp_path / "run", tmp_path / "t.csv").out))[:2] == [
        "prediction_y",
        "prediction_label",
    ]
    assert list(
        frame(cli("predict", tmp_path / "run", tmp_path / "t.csv", "--target", "y").out)
    ) == ["prediction"]
    assert (
        "Pick one with --target" in cli("export", tmp_path / "run", "--out", tmp_path / "m.c").err
    )


def test_the_demo_needs_no_file_and_leaves_none(tmp_path):
    done = in_new_process("demo", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert {"bmi", "s5"} <= set(result["selected_inputs"])
    assert 45 < result["assessment"]["score"] < 65
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("table", "n_models"), [(classes_table(), 12), (numbers_table(), 9)])
def test_compare_names_a_winner(cli, tmp_path, table, n_models):
    table.to_csv(tmp_path / "t.csv")
    _, _, *models, verdict = (
        cli("compare", tmp_path / "t.csv", "--assessment", "holdout", *FLAGS)
        .out.partition("\n\n")[0]
        .splitlines()
    )
    assert len(models) == n_models
    assert next(line for line in models if "constant" in line).endswith("worse than the network")
    assert models[0].split()[0] in verdict
    assert verdict.startswith("Winner: ")


def test_inspect_takes_a_table_whose_target_is_not_filled_in_yet(cli, tmp_path):
    (tmp_path / "t.csv").write_text("dose,y\n" + "".join(f"{i % 7},\n" for i in range(30)))
    shown = cli("inspect", tmp_path / "t.csv")
    assert (shown.status, "target: empty" in shown.out) == (0, True)


def test_inspect_flags_and_changes_nothing(cli, tmp_path):
    table = numbers_table().assign(
        twice=lambda t: 2 * t.y, same=1, typed=lambda t: t.n2.astype(object)
    )
    table.loc[4, ["a", "b", "n1"]], table.loc[5, "colour"], table.loc[6, "typed"] = (
        40,
        "gren",
        "o.5",
    )
    pd.concat([table, table[:1], table[1:2].assign(y=table.y[1] + 0.01)]).to_csv(
        tmp_path / "t.csv", index=False
    )
    text = cli("inspect", tmp_path / "t.csv", "--target", "y").out
    for words in (
        "302 rows",
        "set aside: constant",
        "target: regression",
        "data row 7 has 'o.5'",
        "Exact repeats: 1 (data row 301)",
        "another target: 1 (data row 302)",
        "as far as 40 (data row 5)",
        "'gren' may be",
        "worst first (data row 5",
        "twice alone predicts y",
    ):
        assert words in text
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search none.csv", "There is no file 'none.csv'"),
        ("search t.csv --target lable", "Did you mean 'label'"),
        ("search t.csv --out run", "already holds a run"),
        ("search t.csv --out t.csv", "is a file"),
        ("search t.csv --max-inputs few", "invalid int value"),
        (
            "search t.csv --strategy exhaustive --effort quick --space nowhere",
            "neither a file nor a preset",
        ),
        ("search one-class.csv", "one class only"),
        ("search short.csv", "Too few rows"),
        ("predict run short.csv", "lacks: 'b', 'colour'"),
        ("predict run t.csv --out t.csv", "would overwrite"),
        ("predict run --set a=x --set b=1 --set colour=7", "has 'x'"),
        ("predict nowhere t.csv", "There is no model"),
        ("resume nowhere", "holds no run"),
    ],
)
def test_a_mistake_is_one_message_and_overwrites_nothing(
    home, cli, monkeypatch, arguments, message
):
    monkeypatch.chdir(home)
    classes_table().assign(label="low").to_csv("one-class.csv")
    numbers_table(5)[["a", "y"]].to_csv("short.csv")
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    done = cli(*arguments.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert before == {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
