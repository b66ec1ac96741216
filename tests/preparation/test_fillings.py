"""The fillings and the cuts that learn from other columns, or from the target."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import autonn
from autonn import AutoNNError
from autonn.tables.encoding.entropy import entropy_cuts
from testkit import exports
from tests.helpers import SMALL_SPACE, TINY, rmse

pytestmark = pytest.mark.filterwarnings("ignore::autonn.AutoNNWarning")


def searched(table, preparation, **options):
    return autonn.search(
        table, "y", **TINY | {"space": SMALL_SPACE | {"preparation": preparation}} | options
    )


def gappy(seed, n_rows=400):
    """`y` follows a and grade, which have gaps. b tells a, and shade tells grade."""
    rng = np.random.default_rng(seed)
    a, grade = rng.normal(size=n_rows), rng.integers(3, size=n_rows)
    table = pd.DataFrame({"a": a, "grade": np.array(list("pqr"))[grade]})
    return table.mask(rng.random(table.shape) < 0.4).assign(
        b=50 + 10 * a + rng.normal(size=n_rows),
        shade=np.array(["01", "02", "03"])[grade],
        noise=rng.normal(size=n_rows),
        y=2 * a + 2 * (grade == 1) + 0.1 * rng.normal(size=n_rows),
    )


@pytest.mark.parametrize(
    "preparation",
    [{"fill": "by-class"}, {"fill": "model"}, {"fill": "hot-deck"}, {"discretise": "entropy"}],
    ids=str,
)
@pytest.mark.parametrize("is_class", [True, False])
def test_with_a_shuffled_target_nothing_beats_the_constant_model(
    preparation, is_class, monkeypatch
):
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ())
    table = gappy(0).assign(y=gappy(1).y > 0.5 if is_class else gappy(1).y)
    options = {"assessment": "holdout", "keep": ["a", "grade"]}
    model = searched(table, preparation | {"indicator": False}, **options)
    constant = model.comparisons_.set_index("model").score["constant"]
    assert model.assessment_.score > 0.97 * constant
    assert model.history_.loss.min() > 0.93 * constant  # nor do the search's own folds see it


def test_by_class_reaches_the_rows_that_are_trained_on_and_no_others(monkeypatch):
    from autonn.training.features import Features

    stacks, original = [], Features.filled_by_class
    monkeypatch.setattr(
        Features, "filled_by_class", lambda *a: stacks.append(original(*a)) or stacks[-1]
    )
    table = gappy(0)[["a", "y"]].assign(y=lambda t: t.y > 0.5)
    searched(table, {"fill": "by-class"})
    stack, gaps = stacks[0], np.flatnonzero(table.a.isna())
    assert len(np.unique(stack.X[gaps, 0])) == 1
    assert np.corrcoef(stack.X[400:, 0], stack.Y[400:, 0])[0, 1] == pytest.approx(1)
    for member in stack.members:
        assert not member.rows[gaps].any() and not member.stopping[400:].any()
        assert ((member.rows[400:] > 0) == (member.stopping[gaps] == 0)).all()


@pytest.mark.parametrize("fill", ["model", "hot-deck"])
def test_gaps_are_filled_from_other_columns_and_the_model_says_what_follows(fill, tmp_path, cli):
    options = {"keep": ["a", "grade"], "max_inputs": 2}
    searched(gappy(0), {"fill": fill, "indicator": False}, run_dir=tmp_path, **options)
    model, new = autonn.load(tmp_path), gappy(1)
    assert rmse(model, new) < 0.4 < 1 < rmse(searched(gappy(0), {}, **options), new)
    assert "New rows with such a gap also need b and shade." in model.notes_
    assert ("training rows" in model.summary()) == (fill == "hot-deck")
    np.testing.assert_allclose(model.explain(new).sum(axis=1), model.predict(new), atol=1e-4)

    new.to_csv(tmp_path / "new.csv", index=False)
    printed = cli("predict", tmp_path, tmp_path / "new.csv").out.split()[1:]
    np.testing.assert_allclose(np.array(printed, float), model.predict(new), atol=1e-5)
    whole = new.dropna()
    np.testing.assert_array_equal(model.predict(whole[["a", "grade"]]), model.predict(whole))
    with pytest.raises(AutoNNError, match=r"Gaps in 'a' are filled from other .* lacks: 'b'"):
        model.predict(new[["a", "grade"]])
    with pytest.raises(AutoNNError, match="cannot be exported, and this does so in 'a', 'grade'"):
        model.export(tmp_path / "m.py")


def plain_cuts(x, y):
    """Fayyad and Irani's rule, as the paper writes it."""

    def h(part):
        return entropy(np.bincount(part), base=2)

    def left(cut):
        return sum(len(part) * h(part) for part in (y[x < cut], y[x > cut])) / len(y)

    if len(distinct := np.unique(x)) < 2:
        return []
    cut = min((distinct[1:] + distinct[:-1]) / 2, key=left)
    whole, first, second = (len(set(part)) * h(part) for part in (y, y[x < cut], y[x > cut]))
    cost = np.log2(len(y) - 1) + np.log2(3 ** len(set(y)) - 2) - (whole - first - second)
    if h(y) - left(cut) <= cost / len(y):
        return []
    return [*plain_cuts(x[x < cut], y[x < cut]), cut, *plain_cuts(x[x > cut], y[x > cut])]


@pytest.mark.parametrize("noise", [0.1, 0.4, 0.8, 1.5, 30])
def test_entropy_cuts_follow_the_stopping_rule(noise):
    rng = np.random.default_rng(0)
    x = rng.normal(size=200).round(1)
    y = np.digitize(x + noise * rng.normal(size=200), [-1, 0, 1])
    assert entropy_cuts(x, y) == pytest.approx(plain_cuts(x, y))
    assert bool(entropy_cuts(x, y)) == (noise < 30)


def test_a_model_on_entropy_cuts_finds_a_band_and_exports(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (400, 2)), columns=["x", "noise"])
    table["y"] = table.x.between(3, 7)
    model = searched(table, {"discretise": "entropy"}, keep=["x", "noise"])
    assert model.findings_.model.encoder.inputs[0].cuts == pytest.approx([3, 7], abs=0.1)
    new = table[:30].assign(noise=1e6)
    assert (model.predict(new) == new.y).all()
    for runner in exports.RUNNERS:
        np.testing.assert_allclose(
            runner(model, new, tmp_path)[0], model.predict_proba(new), atol=1e-4
        )
