import numpy as np
import pytest

import autonn
from testkit.verdicts import right_verdicts, table_with_copies
from tests.helpers import TINY, numbers_table


@pytest.fixture(autouse=True)
def without_comparison_models(monkeypatch):
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ())


def test_needed_duplicated_and_noise_columns_get_their_verdicts():
    model = autonn.search(table_with_copies(0), effort="quick", random_state=0)
    assert right_verdicts(model)
    needed = model.input_report_.query("verdict == 'needed'")
    assert (
        (needed.low > 0)
        & (needed.low < needed.loss_added)
        & (needed.permutation > 0)
        & (needed.chosen == 1)
    ).all()


def test_a_signal_in_being_missing_is_told_from_one_in_the_value():
    table = numbers_table(600).pipe(
        lambda t: t.assign(n1=t.n1.mask(t.a > 0.3), b=t.b.mask(t.n2 > 1.5))
    )
    report = autonn.search(
        table.drop(columns="a"), **TINY | {"assessment": "holdout"}
    ).input_report_
    assert report.signal[["n1", "b"]].tolist() == ["being missing", "value"]


def test_only_the_twenty_likeliest_others_are_tested():
    noise = {f"noise{i}": np.random.default_rng(i + 1).normal(size=300) for i in range(30)}
    report = autonn.search(
        numbers_table().assign(**noise), "y", **TINY | {"assessment": "holdout"}
    ).input_report_
    assert (report.query("not selected").verdict != "not tested").sum() == 20


def test_a_lone_input_is_worth_its_lead_over_the_constant_model():
    model = autonn.search(numbers_table()[["a", "y"]], **TINY | {"assessment": "holdout"})
    assert model.input_report_.loss_added["a"] == pytest.approx(model.comparisons_.lead[0], rel=0.1)
