from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm, sem
from sklearn import metrics as sk

from autonn.assessment import figures as described
from autonn.assessment.baselines.comparison import compared
from autonn.assessment.intervals import assess
from autonn.problem.metrics import Metric, Predictions, Rmse
from autonn.problem.scorers import scorer_metric
from autonn.results.scores import figures_by_name


def figures(predictions, classes):
    return [figures_by_name(each) for each in described.figures(predictions, classes)]


def numbers(seed=0, n=200, blocks=None):
    rng = np.random.default_rng(seed)
    truth = rng.integers(1, 9, (n, 1)) * 1.0
    return Predictions(
        truth,
        truth + rng.normal(size=(n, 1)),
        rng.uniform(0.5, 1.5, n),
        np.arange(n) if blocks is None else blocks,
    )


def classes(n_classes):
    rng = np.random.default_rng(0)
    truth = rng.integers(n_classes, size=200)
    chances = (rng.dirichlet(np.ones(n_classes), 200) + 0.25 * np.eye(n_classes)[truth]) / 1.25
    return Predictions(
        truth, chances, rng.uniform(0.5, 1.5, 200), np.arange(200), chances.argmax(axis=1)
    )


def test_regression_figures_match_scikit_learn():
    made = numbers()
    (found,), pair, weighted = (
        figures(made, ()),
        (made.truth, made.values),
        {"sample_weight": made.weights},
    )
    assert found["mae"] == pytest.approx(sk.mean_absolute_error(*pair, **weighted))
    assert found["rmse"] == pytest.approx(sk.root_mean_squared_error(*pair, **weighted))
    assert found["r2"] == pytest.approx(sk.r2_score(*pair, **weighted)) == 1 - found["rrse"] ** 2
    covariance = np.cov(*(each[:, 0] for each in pair), aweights=made.weights)
    assert found["correlation"] == pytest.approx(
        covariance[0, 1] / np.sqrt(covariance.diagonal().prod())
    )


def test_relative_error_and_notches_by_hand():
    truth, values = np.array([[1.0], [2], [3], [6]]), np.array([[1.2], [3.4], [5], [9]])
    (found,) = figures(Predictions(truth, values, np.ones(4), np.arange(4)), ())
    assert found["rae"] == pytest.approx(6.6 / 6)
    assert [found[f"within_{k}"] for k in range(3)] == [0.5, 0.75, 1]


@pytest.mark.parametrize("n", [2, 3])
def test_class_figures_match_scikit_learn(n):
    made = classes(n)
    (found,), weighted = figures(made, "abc"[:n]), {"sample_weight": made.weights}
    chances = made.values[:, 1] if n == 2 else made.values
    assert found["auc"] == pytest.approx(
        sk.roc_auc_score(made.truth, chances, multi_class="ovr", **weighted)
    )
    assert found["log_loss"] == pytest.approx(sk.log_loss(made.truth, made.values, **weighted))
    assert found["hit_rates"] == pytest.approx(
        sk.recall_score(made.truth, made.labels, average=None, **weighted)
    )
    assert found["confusion"] == sk.confusion_matrix(made.truth, made.labels).tolist()


def test_scorers_keep_their_natural_sign_and_their_positive_class():
    made, weighted = classes(2), {"sample_weight": classes(2).weights}
    for positive in (0, 1):
        f1 = scorer_metric("f1", ("a", "b"), positive, made)
        assert f1.on_labels
        assert (
            f1.score(made)
            == -f1.loss(made)
            == sk.f1_score(made.truth, made.labels, pos_label=positive, **weighted)
        )
        auc = scorer_metric("roc_auc", ("a", "b"), positive, made)
        assert auc.score(made) == pytest.approx(figures(made, "ab")[0]["auc"])
    mae = scorer_metric("neg_mean_absolute_error", (), None, numbers())
    assert mae.score(numbers()) == mae.loss(numbers()) > 0


def test_block_losses_of_a_mean_are_the_blocks_own():
    made = classes(2)
    made = Predictions(made.truth, made.values, np.ones(200), np.arange(200) // 20)
    assert Metric().block_losses(made) == pytest.approx(
        Metric().rows(made).reshape(10, 20).mean(axis=1)
    )


def test_the_interval_covers_the_true_loss():
    found = [assess(Rmse(), numbers(seed), "holdout") for seed in range(100)]
    assert 90 <= sum(each.low <= 1 <= each.high for each in found) < 100


def test_repeated_subjects_do_not_narrow_the_interval():
    once = numbers(n=40)
    copies = once.take(np.arange(40).repeat(10))
    widths = [(a := assess(Rmse(), each, "holdout")).high - a.low for each in (once, copies)]
    assert widths[0] == pytest.approx(widths[1])


def test_a_nested_interval_and_its_test_allow_for_the_shared_training_rows():
    made = numbers()
    plain, nested = (assess(Rmse(), made, method) for method in ("holdout", "nested"))
    assert (nested.high - nested.low) / (plain.high - plain.low) == pytest.approx(1.83, abs=0.02)
    worse = replace(made, values=made.values + 0.3)
    plain, nested = (compared("", Rmse(), made, worse, method) for method in ("holdout", "nested"))
    assert norm.isf(plain.p_value / 2) / norm.isf(nested.p_value / 2) == pytest.approx(1.5, 0.02)


def long_tail(rng, n):
    """A model that knows the true mean, of a lognormal target."""
    x = rng.normal(size=(n, 1))
    y = np.exp(0.5 * x + rng.normal(size=(n, 1)))
    return Predictions(y, np.exp(0.5 * x + 0.5), np.ones(n), np.arange(n))


def wrong_labels(rng, n):
    """A model that is nearly sure, where one label in 250 is wrong."""
    truth, chances = (rng.random(n) < 0.004).astype(int), np.tile([0.997, 0.003], (n, 1))
    return Predictions(truth, chances, np.ones(n), np.arange(n), np.zeros(n, int))


@pytest.mark.parametrize(("draw", "metric"), [(long_tail, Rmse()), (wrong_labels, Metric())])
def test_the_interval_covers_a_loss_that_rare_rows_make(draw, metric):
    rng = np.random.default_rng(0)
    true_loss = metric.loss(draw(rng, 2_000_000))
    found = [assess(metric, draw(rng, 200), "holdout", draw(rng, 800)) for _ in range(100)]
    assert sum(each.low <= true_loss <= each.high for each in found) >= 88


def test_on_a_plain_loss_the_interval_is_the_usual_one():
    widths = []
    for seed in range(20):
        made = replace(numbers(seed, 240), weights=np.ones(240))
        found = assess(
            Rmse(), made, "holdout", replace(numbers(seed + 99, 960), weights=np.ones(960))
        )
        error = sem(np.square(made.values - made.truth))[0] / (2 * found.score)
        widths.append((found.high - found.low) / (2 * 1.96 * error))
    assert np.mean(widths) == pytest.approx(1, abs=0.03)
