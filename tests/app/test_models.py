"""What is done with a finished run, in Chromium."""

import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import autonn
from autonn.report.wording import number
from testkit.browser import settled
from tests.app.looking import downloaded, enter, errors, text
from tests.helpers import TINY

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")


@pytest.fixture(scope="session")
def models(home, table):
    options = TINY | {"assessment": "holdout", "generations": 2}
    return autonn.search(table, ["y", "label"], run_dir=home / "runs" / "both", **options)


def opened(page, link, tab, run="both"):
    page.goto(f"{link}runs/{run}")
    page.click(f"nav >> text={tab}")
    page.wait_for_selector(f"nav [aria-current] >> text={tab}")
    return settled(page)


def case_on(page):
    controls = settled(page).locator(".control").all()
    return {
        each.locator("label").first.inner_text(): [each.locator("[name^=input]").input_value()]
        for each in controls
    }


def test_the_profiler_says_what_the_model_does_and_seeks_a_goal(page, link, models):
    model = models["y"]
    opened(page, link, "Profiler")
    page.get_by_label("Slide a").press("End")
    page.locator(".control select").select_option("<b>red</b>")
    case, said = case_on(page), text(page, "#answer")
    assert float(case["a"][0]) > 2 and page.locator(".curve svg").count() == 2
    assert number(model.predict(case)[0]) in said
    assert " to ".join(map(number, model.predict_interval(case)[0])) in said
    assert f"a = {case['a'][0]} raises y by {model.explain(case).a[0]:.3g}" in said

    field = page.get_by_role("textbox", name="a", exact=True)
    field.fill("90")
    assert "a = 90 is outside the training range" in text(page, "#answer")
    field.fill("much")
    assert errors(page)["input-0"].startswith("'much' cannot be read.")
    field.fill("0,5")
    page.get_by_label("Hold a").check()
    enter(page, goal="400")
    page.press("[name=goal]", "Enter")
    assert "lies outside the data" in errors(page)["goal"]
    enter(page, goal="4")
    page.click("text=Find settings")
    page.click("text=Try 1")
    assert case_on(page)["a"] == ["0.5"]
    assert float(text(page, ".value")) == pytest.approx(4, abs=0.05)

    page.click("nav >> text=label")
    page.wait_for_selector("text=probability of")
    chances = models["label"].predict_proba(case_on(page))[0]
    assert text(page, ".value") == number(chances[models["label"].findings_.objective.positive], 3)


def test_the_profiler_takes_dates_times_percentages_and_an_exposure(page, link, home, visits):
    options = TINY | {"exposure": "years", "keep": "day:share", "run_dir": home / "runs" / "visits"}
    model = autonn.search(visits, **options)
    opened(page, link, "Profiler", "visits")
    for slider in page.locator("[type=range]").all():
        slider.press("ArrowRight")
    enter(page, exposure="2")
    assert text(page, ".value") == number(model.predict(case_on(page) | {"years": [2]})[0])
    enter(page, aim="max")
    page.click("text=Find settings")
    best = settled(page).locator("#suggestions .ours td").first.inner_text()
    page.click("text=Try 1")
    assert text(page, ".value") == best
    enter(page, exposure="-1")
    assert list(errors(page)) == ["exposure"]


def test_a_point_of_a_front_becomes_the_model_of_every_download(
    page, link, home, models, table, tmp_path
):
    shutil.copytree(home / "runs" / "both", home / "runs" / "copy")
    opened(page, link, "Report", "copy").locator("circle[data-point]").first.click()
    page.wait_for_selector("text=1 constant")
    page.get_by_role("button", name="Use the model of 1 input").first.press("Enter")
    page.wait_for_selector("text=from 1 of 5 columns")
    smaller = models["y"].at(1)
    assert smaller.formula() in text(opened(page, link, "Download", "copy"))
    kinds = [each.get_attribute("value") for each in page.locator("[name=kind]").all()]
    files = {kind: downloaded(page, f"[value={kind}]", tmp_path) for kind in kinds}
    assert list(files) == ["xlsx", "html", "txt", "sql", "py", "onnx", "c", "autonn", "csv"]
    expected = smaller.predict(table)
    assert autonn.load(files["autonn"]).predict(table) == pytest.approx(expected)
    assert runpy.run_path(files["py"])["predict"](dict(table.iloc[0])) == pytest.approx(expected[0])
    assert link.split("/")[3] not in files["html"].read_text("utf-8")
    enter(page, dialect="postgress")
    page.click("[value=sql]")
    assert "Did you mean postgres" in errors(page)["dialect"]


def test_new_rows_are_predicted_and_validate_the_model(page, link, models, table, tmp_path):
    opened(page, link, "New rows").click("button:text-is('Predict')")
    assert errors(page) == {"file": "Choose a file."}
    table.drop(columns="a").to_csv(path := tmp_path / "short.csv", index=False)
    page.set_input_files("#file", path)
    page.click("button:text-is('Predict')")
    assert errors(page) == {"file": "The model needs columns that the table lacks: 'a'."}

    table.assign(id="007").to_csv(path := tmp_path / "new.csv", index=False, sep=";", decimal=",")
    page.set_input_files("#file", path)
    enter(page, reasons="1", by="it's")
    page.click("button:text-is('Predict')")
    assert "300 rows predicted" in text(page)
    made = pd.read_csv(downloaded(page, "text=Download the pred", tmp_path), dtype={"id": str})
    assert made.prediction.to_numpy() == pytest.approx(models["y"].predict(table), abs=1e-5)
    assert list(made)[-5:] == ["low", "high", "trusted", "why", "reason_1"] and made.id[0] == "007"

    page.click("button:text-is('Validate')")
    assert "is not a column" in errors(page)["by"]
    enter(page, by=table.columns[4])
    page.click("button:text-is('Validate')")
    assert "On 300 rows the model has RMSE" in text(page) and "<b>red</b>\t" in text(page)


def test_a_run_of_the_first_release_opens(page, link, home):
    shutil.copytree(Path(__file__).parents[1] / "model" / "format-1", home / "runs" / "old")
    assert "saved by an earlier version" in text(opened(page, link, "Profiler", "old"), "#answer")
