"""Shapley values, against their definition."""

from itertools import combinations
from math import comb

import numpy as np
import pytest

from autonn import AutoNNError, AutoNNRegressor
from autonn.model.background import background_of
from autonn.tables.columns import Column
from tests.helpers import TINY, answer, classes_table, normal_table, numbers_table


def by_definition(model, table):
    """Over every coalition, with whole predictions of the stored background."""
    point = model.findings_.fronts.pick
    encoder, n = point.model.encoder, len(model.selected_inputs_)
    Z = encoder.encode(model._answers(table).rows.columns, len(table))

    def worth(inside):
        mixed = np.where(np.isin(encoder.owners, inside), Z[:, None], point.background)
        made = point.model.committee.predict(mixed.reshape(-1, Z.shape[1]))
        return made[:, 0].reshape(len(Z), -1).mean(axis=1)

    worths = {each: worth(each) for k in range(n + 1) for each in combinations(range(n), k)}
    shares = np.zeros((len(Z), n))
    for inside, value in worths.items():
        for i in inside:
            without = tuple(j for j in inside if j != i)
            shares[:, i] += (value - worths[without]) / (n * comb(n - 1, len(without)))
    return np.column_stack([worths[()], shares])


def test_few_inputs_are_exact_on_any_point(model, new):
    for each in (model, model.reference_, model.at(2)):
        shares = each.explain(new[:9])
        assert list(shares) == ["base", *each.selected_inputs_]
        np.testing.assert_allclose(shares, by_definition(each, new[:9]), atol=1e-3)
        np.testing.assert_allclose(shares.sum(axis=1), each.predict(new[:9]), rtol=1e-12)
    assert model.at(0).explain(new[:2]).base.tolist() == model.at(0).predict(new[:2]).tolist()


def test_the_base_is_near_the_mean_prediction(model, new):
    made = model.predict(new)
    assert abs(model.explain(new[:1]).base[0] - made.mean()) < 0.05 * made.std()


@pytest.mark.parametrize("space", [{"families": ["rbf"]}, {"numbers": ["whitened"]}])
def test_models_whose_inputs_do_not_add_up(space):
    model = answer(t := numbers_table(100), space=space, keep=["a", "b", "colour"])
    np.testing.assert_allclose(model.explain(t[:3]), by_definition(model, t[:3]), atol=1e-4)


def test_many_inputs_are_within_two_percent():
    t, _ = normal_table(1500, "abcdefghij")
    t["y"] = t.a * t.b + np.tanh(t.c + t.d + t.e) + t.f.abs() + t.g * (t.h > 0) + t.i + t.j
    model = answer(t, keep="a:j").reference_
    ours, exact = model.explain(t[:5]).to_numpy(), by_definition(model, t[:5])
    assert 0 < np.abs(ours - exact).sum() < 0.02 * np.abs(exact[:, 1:]).sum()
    np.testing.assert_allclose(model.explain(t[4:5]), ours[4:], atol=1e-5)


def test_classes_sum_to_log_odds():
    t = classes_table(200)
    two = answer(t, "label", positive="high", space=TINY["space"])
    high, low = two.predict_proba(t).T
    np.testing.assert_allclose(two.explain(t).sum(axis=1), np.log(high / low))
    np.testing.assert_allclose(two.explain(t, of="low"), -two.explain(t), atol=1e-9)
    assert two.explain(t).base.std() < 1e-3
    three = answer(t, "colour", keep="a", space=TINY["space"])
    named = three.predict_proba(t).max(axis=1)
    np.testing.assert_allclose(three.explain(t).sum(axis=1), np.log(named / (1 - named)))


def test_several_outputs_are_explained_one_at_a_time():
    X, _ = normal_table(100, ["base", "v"])
    model = AutoNNRegressor(**TINY).fit(X, X.set_axis(["p", "q"], axis=1))
    with pytest.raises(AutoNNError, match="Name one with of="):
        model.explain(X)
    shares = model.explain(X, of="q")
    assert list(shares) == ["base_", "base", "v"]
    np.testing.assert_allclose(shares.sum(axis=1), model.predict(X)[:, 1])


def test_the_background_has_the_columns_distributions_and_none_of_their_values():
    t, rng = normal_table(640, "uw")
    t["v"] = np.exp(t.u + 0.3 * t.pop("w"))
    columns = [Column(name, "number", cells.to_numpy()) for name, cells in t.items()]
    labels = Column("c", "category", rng.permutation(np.repeat([0, 1, -1], [320, 160, 160])))
    u, v, c = (each.values for each in background_of([*columns, labels]))
    assert (v.mean(), np.bincount(c + 1).tolist()) == (pytest.approx(t.v.mean()), [8, 16, 8])
    assert np.corrcoef(u, np.log(v))[0, 1] > 0.85
    assert not np.isin([u, v], t.to_numpy()).any()
