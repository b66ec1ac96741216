"""What scikit-learn promises to scorers, splitters and callers."""

import signal

import numpy as np
import pytest
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_score

import autonn
from autonn import AutoNNClassifier, AutoNNError, AutoNNRegressor, AutoNNWarning
from autonn.options import Settings
from autonn.problem.splits import VALID
from autonn.report.progress import Display
from autonn.run.request import Request
from autonn.run.workflow import Run
from tests.helpers import TINY, normal_table, numbers_table

HELD = TINY | {"assessment": "holdout"}


@pytest.mark.parametrize("as_array", [False, True])
def test_a_scorer_gets_the_real_rows_and_may_predict_some_of_them(as_array):
    X, rng = normal_table(200, "uv")
    X = X.set_axis(range(1000, 1200))
    y, seen = X.v + rng.normal(0, 0.1, 200), []

    def on_large_u(estimator, rows, truth):
        seen.append(np.column_stack([rows, truth]))
        large = np.asarray(rows)[:, 0] > 0
        return -np.abs(estimator.predict(rows[large]) - truth[large]).mean()

    model = AutoNNRegressor(scoring=on_large_u, **HELD).fit(X.to_numpy() if as_array else X, y)
    assert set(map(tuple, np.vstack(seen))) == set(map(tuple, np.column_stack([X, y])))
    assert -0.2 < model.assessment_.score < -0.04


def test_a_splitter_gets_the_real_rows_labels_and_groups():
    X, _ = normal_table(90, "uv")
    y, groups, seen = np.where(X.u > 0, "up", "down"), np.array(list("abcdefghi") * 10), []

    class ByGroup:
        def split(self, rows, labels, own):
            seen.append(len(rows))
            assert (labels == y[rows.index]).all() and (own == groups[rows.index]).all()
            assert rows.equals(X.loc[rows.index])
            for some in np.array_split(np.unique(own), 3):
                yield np.flatnonzero(~np.isin(own, some)), np.flatnonzero(np.isin(own, some))

    AutoNNClassifier(cv=ByGroup(), **HELD).fit(X, y, groups=groups)
    assert set(seen) == {90, 60}


@pytest.mark.parametrize("labels", [(0, 50), (0, 50, 900)])
def test_a_named_scorer_gets_the_real_labels(labels):
    X, rng = normal_table(200, "uv")
    y = np.array(labels)[np.digitize(X.u + rng.normal(size=200), [0, 1][: len(labels) - 1])]
    named, made = (
        AutoNNClassifier(scoring=scoring, **HELD).fit(X, y).assessment_.score
        for scoring in (
            "neg_mean_absolute_error",
            make_scorer(mean_absolute_error, greater_is_better=False),
        )
    )
    assert named == made > 5


def test_a_changed_scorer_is_never_answered_from_the_journal(tmp_path):
    def scorer(power):
        return lambda estimator, X, y: -np.mean(np.abs(estimator.predict(X) - y) ** power)

    table, options = numbers_table(100), TINY | {"run_dir": tmp_path}
    first = autonn.search(table, scoring=scorer(1), **options)
    assert autonn.search(table, scoring=scorer(1), **options).history_.equals(first.history_)
    for other in (scorer(3), lambda estimator, X, y: -np.max(estimator.predict(X) - y)):
        with pytest.raises(AutoNNError, match=r"scor(er changed|ing was)"):
            autonn.search(table, scoring=other, **options)


@pytest.mark.parametrize("cv", [PredefinedSplit(np.arange(120) // 30), KFold(4)])
@pytest.mark.parametrize("strategy", ["genetic", "auto"])
def test_every_split_of_a_search_is_one_of_the_users(cv, strategy):
    settings = Settings(cv=cv, assessment="nested", strategy=strategy)
    for search in Run(Request(numbers_table(120), settings)).targets[0].searches:
        for fold in np.concatenate(list(search.training.data.splits.values())):
            steps = np.diff(search.training.data.places[fold == VALID])
            assert np.count_nonzero(steps > 1) <= 2 * isinstance(cv, KFold)


def test_one_predefined_split_gives_the_score_and_says_what_the_search_had():
    model = autonn.search(numbers_table(90), cv=PredefinedSplit([0] * 25 + [-1] * 65), **HELD)
    assert model.findings_.held_out.scores.rows == 25
    assert any(note.startswith("cv gave the score, but has no split") for note in model.notes_)


def signalling(monkeypatch, number):
    """The signal arrives during each search's evolution."""
    sent = []

    def show(self, progress):
        if getattr(progress, "stage", "") == "evolve" and self not in sent:
            sent.append(self)
            signal.raise_signal(number)

    monkeypatch.setattr(Display, "show", show)
    return sent


def test_ctrl_c_in_fit_keeps_the_best_model_and_reaches_the_caller(monkeypatch):
    sent, table = signalling(monkeypatch, signal.SIGINT), numbers_table()
    X, model = table.drop(columns="y"), AutoNNRegressor(**TINY)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, table.y)
    assert (model.stopped_by_, model.score(X, table.y) > 0.6) == ("interrupt", True)
    with pytest.raises(KeyboardInterrupt):
        cross_val_score(model, X, table.y)
    assert len(sent) == 2
    with pytest.warns(AutoNNWarning, match="interrupted"):
        assert autonn.search(table, **TINY).stopped_by_ == "interrupt"


def test_sigterm_in_fit_reaches_the_callers_handler_once_the_model_is_there(monkeypatch):
    signalling(monkeypatch, signal.SIGTERM)
    table, model, heard = numbers_table(), AutoNNRegressor(**TINY), []
    before = signal.signal(signal.SIGTERM, lambda *_: heard.append(model.stopped_by_))
    try:
        model.fit(table.drop(columns="y"), table.y)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert heard == ["interrupt"]
