"""An interval holds its share of new rows, and is wide where the errors are."""

import io

import numpy as np
import pandas as pd
import pytest

from autonn import AutoNNError, AutoNNRegressor
from autonn.model.residuals import Residuals
from tests.helpers import TINY, answer, classes_table, normal_table, numbers_table


def covered(model, table, level=0.9):
    low, high = model.predict_interval(table, level).T
    return (low <= table.y) & (table.y <= high)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_the_share_that_is_covered(model, new, level):
    assert covered(model, new, level).mean() == pytest.approx(
        level, abs=0.05 * (level < 0.9) + 0.03
    )


def test_it_is_wider_where_the_errors_are(model, new):
    young, old = new.age < 25, new.age > 65
    widths, hits = np.ptp(model.predict_interval(new), axis=1), covered(model, new)
    assert widths[old].mean() > 2 * widths[young].mean()
    assert min(hits[young].mean(), hits[old].mean()) > 0.82


def test_each_point_of_the_fronts_has_its_own(model, new):
    for each in (model.at(0), model.at(1), model.at(weights=6), model.reference_):
        assert covered(each, new).mean() == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("assessment", ["none", "nested"])
def test_without_a_holdout(assessment):
    model = answer(numbers_table(500), assessment=assessment, **{"space": TINY["space"]})
    assert covered(model, numbers_table(4000, seed=1)).mean() == pytest.approx(0.9, abs=0.07)


def test_it_holds_for_new_groups():
    def people(n_people, seed):
        """Each has an effect of their own, which a model can learn by heart from u and v."""
        t, _ = normal_table(n_people, "uvw", seed)
        t = t.assign(person=t.index, y=t.u + t.pop("w")).loc[np.repeat(t.index, 6)]
        return t + np.random.default_rng(seed).normal(0, 0.02, t.shape) * (t.columns != "person")

    model = answer(people(1500, 0), group="person", assessment="holdout")
    assert covered(model, people(2000, 1)).mean() == pytest.approx(0.9, abs=0.05)


def test_under_time_it_is_calibrated_on_the_latest_rows():
    t, rng = normal_table(1000, "u")
    t["y"] = 5 * t.u + rng.normal(0, np.where(t.index < 700, 0.2, 2))
    model = answer(t, time=True, assessment="holdout")
    assert np.ptp(model.predict_interval(t), axis=1).mean() == pytest.approx(
        2 * 1.645 * 2, rel=0.25
    )


def test_counts_get_whole_ends_that_are_never_negative():
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(size=8000))
    counts, rows = rng.poisson(means).astype(float), np.arange(2000)
    fitted = Residuals.fit(counts[rows], means[rows], np.zeros((2000, 0)), np.ones(2000), rows)
    low, high = fitted.interval(means, np.zeros((8000, 0)), 0.9).T
    assert low.min() == 0
    assert ((low % 1 == 0) | (low == means)).all()
    assert 0.88 < ((low <= counts) & (counts <= high))[2000:].mean() < 0.95


def test_several_outputs():
    X, rng = normal_table(300, "uv")
    Y = np.column_stack([X.u, 100 * X.v]) + rng.normal(size=(300, 2)) * [0.1, 50]
    ends = AutoNNRegressor(**TINY).fit(X, Y).predict_interval(X)
    assert ends.shape == (300, 2, 2)
    assert (((ends[..., 0] <= Y) & (ends[..., 1] >= Y)).mean(axis=0) > 0.75).all()


def test_what_cannot_be_given_is_refused(model, new):
    for level, message in ((90, "between 0 and 1"), (0.9999, "too few for the level")):
        with pytest.raises(AutoNNError, match=message):
            model.predict_interval(new, level)
    with pytest.raises(AutoNNError, match="for numbers"):
        answer(t := classes_table(60), "label", space=TINY["space"]).predict_interval(t)


def test_the_command_line_gives_what_python_does(model, folder, new, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("autonn.report.predictions.CHUNK_CELLS", 200)
    rows = new[:100].assign(age=lambda t: t.age.mask(t.index == 70, 400))
    rows.to_csv(tmp_path / "new.csv", index=False)
    flags = "--interval", 0.8, "--check", "--reasons", 2
    written = pd.read_csv(io.StringIO(cli("predict", folder, tmp_path / "new.csv", *flags).out))
    assert list(written) == ["prediction", "low", "high", "trusted", "why", "reason_1", "reason_2"]
    with pytest.warns(match="far outside"):
        np.testing.assert_allclose(
            written[["low", "high"]], model.predict_interval(rows, 0.8), atol=1e-3
        )
    assert written.why.fillna("").tolist() == model.check(rows).why.tolist()
    shares = model.explain(rows[:1]).iloc[0, 1:]
    name = shares.abs().idxmax()
    verb = "raises" if shares[name] > 0 else "lowers"
    assert (
        written.reason_1[0] == f"{name} = {rows[name][0]:.6g} {verb} y by {abs(shares[name]):.3g}"
    )
    assert "data row 71: age = 400 is outside" in cli("predict", folder, tmp_path / "new.csv").err
