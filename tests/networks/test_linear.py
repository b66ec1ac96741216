"""The solved linear model, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from autonn.networks import linear
from autonn.networks.losses import probabilities
from autonn.networks.mlp import Mlp
from autonn.networks.stack import LINEAR, Member, Stack, Training


def standardised(X, weights):
    return StandardScaler(with_mean=False).fit(X, sample_weight=weights).transform(X)


def solved(X, Y, classify, weights, penalty):
    member = Member(LINEAR, Training(), np.ones(X.shape[1], bool), weights, 0)
    stop_at = linear.STOPS[linear.PENALTIES.tolist().index(penalty)]
    trained = Mlp().train(Stack(X, Y, classify, [member], 0, stop_at=stop_at))
    return Mlp().predict(trained.weights, LINEAR, X)[0]


@pytest.mark.parametrize("penalty", [1e-3, 1, 100])
@pytest.mark.parametrize("shape", [(200, 5), (30, 90)])
def test_ridge_regression(shape, penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) + 5 * rng.normal(size=(shape[0], 1)) + 3
    Y, weights = X[:, :2] + rng.normal(size=(shape[0], 2)), rng.uniform(0, 2, shape[0])
    X = standardised(X, weights)
    expected = Ridge(penalty).fit(X, Y, weights).predict(X)
    np.testing.assert_allclose(solved(X, Y, False, weights, penalty).T, expected, atol=1e-4)


@pytest.mark.parametrize("most_axes", [1000, 0])
@pytest.mark.parametrize("cuts", [[0], [4], [-1, 1]])
def test_logistic_regression(cuts, most_axes, monkeypatch):
    monkeypatch.setattr(linear, "MOST_AXES", most_axes)
    rng = np.random.default_rng(0)
    X, weights = rng.standard_t(3, size=(1000, 6)), rng.uniform(0, 2, 1000)
    X = standardised(X, weights)
    y = np.digitize(X[:, 0] - X[:, 1] + rng.normal(size=1000), cuts)
    ours = probabilities(solved(X, np.eye(len(cuts) + 1)[y, len(cuts) == 1 :], True, weights, 1))
    expected = LogisticRegression(tol=1e-8).fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(ours.T, expected, atol=0.01)
