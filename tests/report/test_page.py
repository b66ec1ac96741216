import numpy as np
import pytest

import autonn
from testkit.browser import CHROMIUM, browser
from tests.helpers import TINY, mixed_table

NAMES = {"a": "<script>alert(1)</script>", "b": "$x_1$", "colour": '"><img src=x>'}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    table = (
        mixed_table().replace({"red": "<b>red</b>", "high": "</title><i>"}).rename(columns=NAMES)
    )
    folder = tmp_path_factory.mktemp("run")
    autonn.search(
        table.assign(void=mixed_table(seed=4).y),
        ["y", "label", "void"],
        run_dir=folder,
        **TINY | {"assessment": "holdout"},
    )
    return folder


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_opens_offline_and_shows_text_as_typed(folder, width):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    events = []
    with browser() as chromium:
        page = chromium.new_page(viewport={"width": width, "height": 800})
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: events.append(request.url))
        page.goto((folder / "report.html").as_uri())
        text, drawn = page.inner_text("body"), page.locator("svg.network").first.text_content()
        assert page.locator("script, img, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert events == [(folder / "report.html").as_uri()]
    for typed in (
        *NAMES.values(),
        "<b>red</b>",
        "</title><i>",
        "cannot be predicted",
        "Which inputs serve",
    ):
        assert typed in text
    assert "$x_1$" in drawn


def test_the_summary_the_page_and_the_notebook_give_the_same_answer(folder):
    model = autonn.load(folder)["y"]
    score = f"RMSE {model.assessment_.score:.4g} (95% interval"
    notebook = model._repr_mimebundle_()["text/html"]
    assert all(
        score in text
        for text in (model.summary(), (folder / "report.html").read_text("utf-8"), notebook)
    )
    assert "<script>" not in notebook


def test_a_smaller_model_of_the_front_has_a_report_with_its_own_score(folder, tmp_path):
    (one := autonn.load(folder)["y"].at(1)).report(tmp_path / "one.html")
    assert f"it has RMSE {one.assessment_.score:.4g}" in (tmp_path / "one.html").read_text("utf-8")


def test_when_a_plainer_model_wins_the_summary_says_so():
    table = mixed_table(600)[["a", "b"]].assign(y=lambda t: np.sign(t.a) * np.sign(t.b) + t.a)
    model = autonn.search(
        table, **TINY | {"assessment": "holdout", "space": {"depths": [0], "numbers": ["plain"]}}
    )
    assert "gradient boosting does better" in model.summary()
    assert model.comparisons_.model.tolist() == ["constant", "linear", "boosting", "all inputs"]
