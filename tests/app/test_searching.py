"""From a file to a run, in Chromium."""

import shlex

import numpy as np
import pandas as pd

import autonn
from autonn.run.status import status_of
from autonn.storage.run_folder import RunFolder
from testkit.browser import open_table, served, settled
from tests.app.looking import enter, errors, text

BRIEF = {"effort": "quick", "trials": "0", "assessment": "holdout", "n_jobs": "1"}


def test_a_search_is_the_command_that_is_shown_and_a_mistake_loses_nothing(
    page, link, home, table, tmp_path
):
    table.to_csv(path := tmp_path / "my table.csv", index=False)
    open_table(page, link, path)
    assert "300 rows and 7 columns" in text(page)
    enter(page, target="y")
    for place, role in {2: "drop", 3: "group", 6: "group"}.items():
        page.select_option(f"#role-{place}", role)
    assert errors(page) == {"role:label": "Only one column can be the group, and 'n2' is already."}
    page.select_option("#role-3", "")
    page.select_option("#role-6", "drop")
    page.select_option("#direction-0", "increasing")
    enter(page, max_inputs="0", generations="1", **BRIEF)
    assert errors(page) == {
        "max_inputs": "“Most inputs” must be a whole number of at least 1, and is 0."
    }
    enter(page, max_inputs="3", positive="high")
    page.click("text=Start the search")
    assert errors(page)["positive"].startswith("“Class of interest” is for classes")
    page.reload()
    enter(page, positive="")
    command = text(page, "#command")
    assert "--target y --drop=--drop --drop label --increasing a --effort quick" in command

    page.focus("text=Start the search")
    page.keyboard.press("Enter")
    page.wait_for_url("**/report")
    model = autonn.load(home / shlex.split(command)[-1])
    assert model.findings_.provenance.command == command
    assert model.selected_inputs_ == list(table.columns[[0, 1, 4]])
    assert model.summary().partition("\n")[0] in text(page)
    page.click("text=Search this table again")
    page.wait_for_selector("#target")
    assert text(page, "#command") == command.replace("my-table-1", "my-table-2")


def test_a_search_outlives_the_app_and_can_be_stopped_resumed_and_compared(page, tmp_path):
    endless = BRIEF | {"generations": "100000", "patience": "100000", "time_limit": "2m"}
    folder = RunFolder(tmp_path / "runs" / "diabetes-1")
    with served(tmp_path) as link:
        page.goto(link)
        page.click("text=Diabetes")
        page.wait_for_selector("#target")
        enter(page, **endless)
        page.click("text=Start the search")
        page.wait_for_selector("[aria-current=step] >> text=Evolve")
        assert " left." in text(page) and page.locator("#progress svg").count() == 2
    page.wait_for_selector("text=The app does not answer")
    assert status_of(folder).state == "running"

    with served(tmp_path) as link:
        page.goto(link)
        assert "running" in text(page, "#runs")
        page.click("text=diabetes-1")
        page.click("text=Stop, and keep")
        page.wait_for_url("**/report")
        assert (
            "was interrupted" in text(page) and "bmi" in autonn.load(folder.path).selected_inputs_
        )
        page.click("button:text-is('Resume')")
        page.click("text=Stop, and keep")
        page.wait_for_url("**/report")

        journal = folder.journal.read_text("utf-8")
        assert journal.count('"kind": "start"') == 2
        (killed := RunFolder(folder.path.with_name("killed"))).path.mkdir()
        killed.journal.write_text(
            journal.partition("\n")[0].replace('"trials": 0', '"trials": 3') + "\n"
        )
        page.goto(link)
        for name in ("diabetes-1", "killed"):
            page.check(f"[value={name}]")
        page.click("text=side by side")
        page.wait_for_url("**/comparison*")
        assert "Tuning trials\t3\t0" in text(page)
        page.click("text=killed")
        assert "The search did not finish" in text(page)


def test_what_a_file_leaves_open_is_asked(page, link, tmp_path):
    cases = pd.DataFrame({"day": ["03/04/2020", "05/06/2020"], "dose": ["1,200", "3,400"], "y": 1})
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name in ("old", "<b>"):
            cases.to_excel(book, sheet_name=name, index=False)
    open_table(page, link, path)
    for question, answer in {
        "Which sheet holds the table?": "<b>",
        "Which comes first in a date?": "The day",
        "Which is the decimal mark?": "A comma: it is 1.2",
    }.items():
        assert question in text(page, "#question")
        page.get_by_role("button", name=answer).click()
    assert "2020-04-03 to 2020-06-05" in text(page) and "1.2 to 3.4" in text(page)
    assert "--sheet '<b>' --decimal , --date-order dmy" in text(page, "#command")
    enter(page, sheet="olf")
    assert errors(page) == {
        "sheet": "Cannot read 'book.xlsx'. It has no sheet 'olf'. Did you mean 'old'?"
    }

    (path := tmp_path / "dated.csv").write_text("y,day\n1.5,2020-01-01\n2.5,2020-01-02\n")
    assert "The target 'day' holds dates" in text(open_table(page, link, path), "#use-1")
    enter(page, target="y")
    assert text(page, "#use-1").startswith("input")

    (path := tmp_path / "bare.csv").write_text("1,2.5\n3,4.5\n5,6.5\n")
    open_table(page, link, path).click("text=the columns have no names")
    assert "3 rows and 2 columns" in text(page)
    (path := tmp_path / "paper.csv").write_bytes(b"%PDF-1.7")
    assert errors(open_table(page, link, path))["file"].startswith(
        "Cannot read 'paper.csv'. It is PDF"
    )


def test_a_wide_table_shows_a_page_of_columns_and_keeps_the_choices_for_all(page, link, tmp_path):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 300))).add_prefix("g")
    wide.assign(id=range(60), y=wide.g7).to_csv(path := tmp_path / "wide.csv", index=False)
    open_table(page, link, path).select_option("#role-0", "keep")
    page.click("text=Next")
    assert "Columns 41 to 80 of 302" in text(page)
    page.type("#find", "g2")
    settled(page).click("text=Leave them out")
    assert "--keep g0 --drop g2 --drop g20:g29 --drop g200:g299 --out" in text(page, "#command")
    page.fill("#find", "id")
    assert "set aside: id" in text(page)
    page.wait_for_selector("text=g7 alone predicts y almost perfectly")
