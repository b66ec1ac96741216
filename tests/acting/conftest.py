import numpy as np
import pandas as pd
import pytest

import autonn
from tests.helpers import answer


@pytest.fixture(scope="module", autouse=True)
def without_comparison_models():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autonn.assessment.baselines.comparison.USUAL", ())
        yield


def mixes(n_rows, seed=0):
    """Water follows cement, the noise grows with age, and a steam cure never has much cement."""
    rng = np.random.default_rng(seed)
    t = pd.DataFrame({"cement": rng.uniform(100, 500, n_rows), "age": rng.integers(1, 91, n_rows)})
    t["water"] = 100 + 0.2 * t.cement + rng.normal(0, 6, n_rows)
    t["cure"] = np.where(t.cement > 300, "air", rng.choice(["air", "steam"], n_rows))
    signal = 0.2 * t.cement - 0.5 * t.water + 20 * np.tanh(t.age / 30) + 6 * (t.cure == "steam")
    return t.assign(y=signal + rng.normal(0, 0.3 + t.age / 30))


@pytest.fixture(scope="package")
def new():
    return mixes(6000, seed=1)


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixes")
    answer(mixes(2500), generations=3, assessment="holdout", run_dir=folder)
    return folder


@pytest.fixture(scope="package")
def model(folder):
    return autonn.load(folder)
