"""What no table may break."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import answer, rmse

NOISE = 0.5
SHAPES = {
    "line": lambda t: 2 * t.u - t.v,
    "curve": lambda t: 2 * np.sin(2 * t.u) + t.v,
    "steps": lambda t: 3 * (t.kind == "p") + 2 * t.v.abs(),
}
few = settings(max_examples=5)
shapes, seeds = st.sampled_from(list(SHAPES)), st.integers(0, 999)


def drawn(shape, seed, n_rows=400):
    rng = np.random.default_rng([seed, n_rows])
    table = pd.DataFrame(rng.uniform(-2, 2, (n_rows, 3)), columns=list("uvw"))
    table["kind"] = rng.choice(list("pqr"), n_rows)
    return table.assign(y=SHAPES[shape](table) + rng.normal(0, NOISE, n_rows))


def assert_about_as_good(table, changed, fresh, fresh_changed):
    losses = rmse(answer(table), fresh), rmse(answer(changed), fresh_changed)
    assert max(losses) < min(1.12 * min(losses), 1.25 * NOISE)


@few
@given(shapes, seeds, st.sampled_from(["u", "y", "kind"]), st.integers(1, 7))
def test_the_order_of_the_rows_does_not_matter(shape, seed, key, period):
    table, fresh = drawn(shape, seed), drawn(shape, seed, 3000)
    dealt = table.sort_values(key).iloc[np.argsort(np.arange(400) % (400 // period), kind="stable")]
    assert_about_as_good(table, dealt, fresh, fresh)


@few
@given(shapes, seeds, st.sampled_from([1e-12, -1e-3, 1, 1e15]), st.sampled_from([0, 7, -1e8]))
def test_the_units_of_a_column_do_not_matter(shape, seed, factor, shift):
    table, fresh = drawn(shape, seed), drawn(shape, seed, 3000)
    changed, fresh_changed = (t.assign(v=(t.v + shift) * factor) for t in (table, fresh))
    assert_about_as_good(table, changed, fresh, fresh_changed)


@few
@given(shapes, seeds, st.integers(2, 9), st.booleans())
def test_copying_rows_never_improves_the_score(shape, seed, n_copies, evenly):
    """No model can do better than the noise, nor be surer of its score than the originals allow."""
    table = drawn(shape, seed, 150)
    times = n_copies if evenly else np.random.default_rng(seed).integers(1, 2 * n_copies, 150)
    found = answer(table.loc[table.index.repeat(times)], assessment="holdout").assessment_
    assert found.high > NOISE
    assert found.high - found.low > 0.25 * found.score


@few
@given(shapes, seeds, st.sampled_from(["holdout", "nested"]))
def test_the_saved_model_does_as_well_on_fresh_rows_as_its_score_allows(shape, seed, method):
    model = answer(drawn(shape, seed, 300), assessment=method)
    assert rmse(model, drawn(shape, seed, 5000)) < model.assessment_.high
