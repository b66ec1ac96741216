import numpy as np
import pandas as pd
import pytest

from testkit.browser import CHROMIUM, browser, served
from tests.helpers import mixed_table

NARROW = 375


@pytest.fixture(scope="session")
def table():
    """With names and labels that would be markup, a flag or a formula."""
    names = {"b": "<img src=x onerror=alert(1)>", "n1": "--drop", "colour": 'it\'s "=1"'}
    return mixed_table().replace({"red": "<b>red</b>"}).rename(columns=names)


@pytest.fixture(scope="session")
def visits():
    """With a date, a clock time, a percentage and an exposure."""
    rng = np.random.default_rng(0)
    day, hour, share = rng.integers(700, size=300), *rng.integers(1, 24, (2, 300))
    years = rng.uniform(0.5, 2, 300).round(2)
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "start": [f"{each}:30" for each in hour],
            "share": [f"{each}%" for each in share],
            "years": years,
            "visits": rng.poisson(years * np.exp(day / 700 + hour / 20 + share / 20)),
        }
    )


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="session")
def link(home):
    with served(home) as printed:
        yield printed


@pytest.fixture(scope="module")
def chromium():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with browser() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    """A narrow screen. A test fails if a script does, or if anything is asked of another host."""
    page, faults = chromium.new_page(viewport={"width": NARROW, "height": 800}), []
    page.set_default_timeout(90_000)
    for kind in ("pageerror", "dialog"):
        page.on(kind, lambda event: faults.append(event))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.close()
    assert not faults
