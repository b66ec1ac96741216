import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autonn.sampling import keeping_rare, some_rows


@given(n_rows=st.integers(2001, 30_000), period=st.integers(2, 12))
def test_a_sample_follows_no_period_of_the_rows(n_rows, period):
    shares = np.bincount(some_rows(n_rows, 2000) % period) / 2000
    assert shares == pytest.approx(1 / period, abs=0.04)


@given(counts=st.lists(st.integers(1, 60), min_size=1, max_size=4), most=st.integers(1000, 5000))
def test_a_sample_holds_every_rare_case_and_its_weights_give_the_true_shares(counts, most):
    classes = np.random.default_rng(0).permutation(
        np.repeat(range(len(counts) + 1), [20_000, *counts])
    )
    sample = keeping_rare(classes, most)
    assert np.bincount(classes[sample.rows]).tolist() == [most - sum(counts), *counts]
    weighted = np.bincount(classes[sample.rows], sample.factors) / most
    assert weighted == pytest.approx(np.bincount(classes) / len(classes), rel=1e-4)


def test_a_sample_of_numbers_holds_the_rare_large_ones():
    claims = np.zeros((50_000, 1))
    claims[::1000] = 900
    sample = keeping_rare(claims, 2000)
    assert np.count_nonzero(claims[sample.rows]) == 50
    assert np.average(claims[sample.rows, 0], weights=sample.factors) == pytest.approx(
        claims.mean()
    )


def test_no_module_takes_rows_by_a_stride():
    for path in (Path(__file__).parents[1] / "autonn").rglob("*.py"):
        assert not re.search(r"\[:: ?len|slice\(None, None,", path.read_text("utf-8")), path
