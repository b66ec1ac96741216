import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, TimeSeriesSplit

from autonn.errors import AutoNNError
from autonn.problem.splits import TRAIN, VALID, SplitRules, UserSplitter


def rules_for(truth, units, grouped=False, times=None, cv=None):
    if hasattr(cv, "get_n_splits"):
        rows = np.arange(len(truth))
        cv = UserSplitter(cv, rows[:, None], rows, truth, units if grouped else None)
    return SplitRules(truth, units, grouped, times, cv=cv)


def all_splits(rules, rng):
    """Every (training rows, validation rows) of a nested search, as rows of the whole table."""
    for outer in [*rules.outer(True, rng), *rules.outer(False, rng)]:
        rows = np.flatnonzero(outer == TRAIN)
        yield rows, np.flatnonzero(outer == VALID)
        for inner in rules.take(rows).inner(5, rng):
            yield rows[inner == TRAIN], rows[inner == VALID]


@given(
    seed=st.integers(0, 999),
    n_groups=st.integers(3, 40),
    cv=st.sampled_from([None, 3, "loo", GroupKFold(3)]),
)
def test_groups_stay_on_one_side(seed, n_groups, cv):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(90) % n_groups)
    for train, valid in all_splits(rules_for(rng.integers(2, size=90), groups, True, cv=cv), rng):
        assert len(train) and len(valid)
        assert not set(groups[train]) & set(groups[valid])


@given(seed=st.integers(0, 999), gap=st.integers(0, 5), grouped=st.booleans())
def test_training_comes_before_validation(seed, gap, grouped):
    rng = np.random.default_rng(seed)
    times = np.sort(rng.integers(60, size=300))
    units = rng.permutation(np.arange(300) % 30) if grouped else np.arange(300)
    for train, valid in all_splits(
        SplitRules(rng.random((300, 1)), units, grouped, times, gap), rng
    ):
        assert times[train].max() < times[valid].min()
        assert valid.min() - train.max() > gap or grouped
        assert not set(units[train]) & set(units[valid])


def test_the_holdout_under_time_is_the_latest_rows():
    rules = SplitRules(np.zeros((100, 1)), np.arange(100), times=np.arange(100))
    assert np.flatnonzero(
        rules.outer(False, np.random.default_rng(0))[0] == VALID
    ).tolist() == list(range(80, 100))


def test_folds_are_stratified():
    truth = np.repeat([0, 1], [90, 10])
    roles = SplitRules(truth, np.arange(100)).inner(5, np.random.default_rng(0))
    assert ((roles == VALID) @ truth).tolist() == [2] * 5


@pytest.mark.parametrize("cv", ["loo", LeaveOneOut()])
def test_leave_one_out_is_kept_inside_and_merged_outside(cv):
    rules, rng = rules_for(np.arange(40) % 2, np.arange(40), cv=cv), np.random.default_rng(0)
    assert (rules.inner(5, rng) == VALID).sum(axis=1).tolist() == [1] * 40
    assert (rules.outer(True, rng) == VALID).sum(axis=1).tolist() == [8] * 5


def test_a_splitter_that_would_leak_is_refused():
    truth, rng = np.arange(40) % 2, np.random.default_rng(0)
    with pytest.raises(AutoNNError, match="group on both sides"):
        rules_for(truth, np.arange(40) % 4, True, cv=KFold(3)).given(rng)
    with pytest.raises(AutoNNError, match="later rows"):
        rules_for(truth, np.arange(40), times=np.arange(40), cv=KFold(3)).given(rng)
    assert (
        len(rules_for(truth, np.arange(40), times=np.arange(40), cv=TimeSeriesSplit(3)).given(rng))
        == 3
    )
