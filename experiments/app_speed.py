"""Times the app in Chromium, from an action until the page shows its result."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import autonn
from experiments import tables
from testkit.browser import browser, open_table, served, settled

SHAPES = {"small": (1000, 20), "long": (100_000, 30), "wide": (500, 5000)}
MODELS = ("concrete", "german_credit", "ames", "satellite", "pol")
N_MOVES = 20

MOVE = """async (stop) => {
    const slider = document.querySelector("[type=range]"), started = performance.now();
    slider.value = stop;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    while (slider.form.ariaBusy) await new Promise((wake) => setTimeout(wake));
    await new Promise(requestAnimationFrame);
    return performance.now() - started;
}"""


@contextmanager
def timed(what):
    started = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - started:.2f} s", flush=True)


def time_table(page, link, folder, name):
    n_rows, n_columns = SHAPES[name]
    X, y, _ = tables.generated("friedman", n_rows, np.random.default_rng(7), n_columns - 6)
    X.assign(y=y).round(4).to_csv(path := folder / f"{name}.csv", index=False)
    with timed(f"{name}: open"):
        open_table(page, link, path)
    for what, act in {
        "give a role": lambda: page.select_option("#role-1", "drop"),
        "find a column": lambda: page.fill("#find", "noise_1"),
        "change the target": lambda: page.select_option("#target", "x0"),
    }.items():
        with timed(f"{name}: {what}"):
            act()
            settled(page)
    page.wait_for_load_state("networkidle")
    with timed(f"{name}: start the search"):
        page.click("text=Start the search")
        page.wait_for_url("**/runs/*")
    page.click("text=Stop, and keep")
    page.wait_for_url("**/report")


def time_profiler(page, link, folder, name):
    options = {
        "effort": "quick",
        "random_state": 0,
        "run_dir": folder / "runs" / name,
        "n_jobs": -1,
    }
    model = autonn.search(tables.read(name)[:2500], tables.task(name)["target"], **options)
    page.goto(f"{link}runs/{name}")
    page.click("text=Profiler")
    page.wait_for_selector("[type=range]")
    times = [settled(page).evaluate(MOVE, i % 2) for i in range(N_MOVES)]
    size = f"{len(model.selected_inputs_)} inputs, {model.n_weights_} weights"
    print(
        f"{name} ({size}): median {np.median(times):.0f} ms, at most {max(times):.0f}", flush=True
    )


def main():
    with tempfile.TemporaryDirectory() as name, browser() as chromium:
        folder, page, started = Path(name), chromium.new_page(), time.perf_counter()
        page.set_default_timeout(300_000)
        with served(folder) as link:
            page.goto(link)
            settled(page)
            print(f"first page: {time.perf_counter() - started:.2f} s", flush=True)
            for each in SHAPES:
                time_table(page, link, folder, each)
            for each in MODELS:
                time_profiler(page, link, folder, each)


if __name__ == "__main__":
    main()
