import numpy as np
import pytest

from experiments.reproductions import iris, perceptron, zekic_susac


def test_the_perceptron_learns_or_as_in_the_worked_example():
    outputs, errors, weights = zip(*perceptron.steps(), strict=True)
    assert outputs == (0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1)
    assert errors == (0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0)
    expected = [(0.1, 0.3), (0.1, 0.5), *[(0.3, 0.5)] * 3, (0.3, 0.7), *[(0.5, 0.7)] * 4]
    np.testing.assert_allclose(weights, expected + [(0.7, 0.7)] * 6, atol=1e-12)


def test_iris():
    assert np.mean([iris.accuracy(seed) for seed in range(3)]) >= 0.9


def test_trading_measures_by_hand():
    found = zekic_susac.trading(np.array([1, 1, -1, 0, 0]), np.array([2, -1, -3, 0.2, 4]))
    assert found == pytest.approx({"ATR": 2 / 5, "total return": 4, "return per trade": 4 / 3})
