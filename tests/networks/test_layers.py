"""The gradient, against central differences and against arithmetic done by hand."""

import numpy as np
import pytest

from autonn.networks.activations import ACTIVATIONS, Sigmoid
from autonn.networks.layers import Layers, scores_of
from autonn.networks.losses import Logistic, Softmax, Squared
from autonn.networks.modular import Mixture
from autonn.networks.stack import Architecture, Member, Stack, Training, with_ones
from autonn.networks.trainer import descend
from testkit.references import SquaredSigmoid

LOSSES = {  # the loss, its number of scores, and its number of targets
    "one number": (Squared(), 1, 1),
    "three numbers": (Squared(), 3, 3),
    "two classes": (Logistic(), 1, 1),
    "three classes": (Softmax(), 3, 3),
    "mixture": (Mixture(), 9, 2),
}


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(
    ("hidden", "skip"), [((), False), ((1,), False), ((3,), True), ((3, 1, 2), True)]
)
def test_gradient_matches_central_differences(kind, activation, hidden, skip):
    loss, n_scores, n_targets = LOSSES[kind]
    rng, kinds = np.random.default_rng(0), [ACTIVATIONS[activation]] * len(hidden)
    X, rows = rng.normal(size=(5, 3)), rng.random((2, 5))
    targets = rng.dirichlet(np.ones(n_targets + 1), 5).T[:n_targets, None]
    targets = targets / targets.sum(axis=0) if kind == "three classes" else targets
    layers = Layers(2, (3, *hidden, n_scores), kinds, skip, 5, np.float64)
    layers.parameters[:] = rng.normal(0, 0.7, layers.parameters.size)

    def total(flat):  # by way of the code that predicts, so the two passes are checked too
        scores = scores_of(layers.views(flat), kinds, X).transpose(1, 0, 2)
        return (loss.of(scores, targets) * rows).sum()

    layers.forward(with_ones(X))
    layers.backward(with_ones(X), targets, rows, loss)
    steps = 1e-6 * np.eye(layers.parameters.size)
    numeric = [(total(layers.parameters + h) - total(layers.parameters - h)) / 2e-6 for h in steps]
    np.testing.assert_allclose(layers.gradient, numeric, atol=1e-6)


@pytest.mark.parametrize(
    ("steps", "output", "into_h1", "into_h2", "after"),
    [
        (1, (0.097317, -0.373012), (0.400845, 0.100845), -0.105936, 0.473473),
        (2, (0.167693, -0.322306), (0.402956, 0.102956), -0.116724, 0.490548),
    ],
)
def test_backpropagation_with_momentum_matches_the_worked_example(
    steps, output, into_h1, into_h2, after
):
    """Jini and Sunny's 2-2-1 network without biases, recomputed."""
    layers = Layers(1, (2, 2, 1), [Sigmoid], False, 1, np.float64)
    start = layers.views(layers.parameters)
    start["w0"][0, :, :2], start["w1"][0, :, :2] = [[0.4, 0.1], [-0.1, -0.1]], [0.06, -0.4]
    training = Training("momentum", learning_rate=0.45, momentum=0.9, rate_decay=False)
    member = Member(Architecture(), training, np.ones(2, bool), np.ones(1), 0)
    stack = Stack(np.ones((1, 2)), np.ones((1, 1)), False, [member], steps)
    weights = descend(layers, (layers.parameters != 0) * 1.0, stack, SquaredSigmoid()).weights
    np.testing.assert_allclose(weights["w1"][0, 0], [*output, 0], atol=1e-6)
    np.testing.assert_allclose(weights["w0"][0], [[*into_h1, 0], [into_h2, into_h2, 0]], atol=1e-6)
    net = scores_of(weights, [Sigmoid], stack.X).item()
    assert 1 / (1 + np.exp(-net)) == pytest.approx(after, abs=1e-6)


def test_one_unit_by_hand():
    weights = {"w0": np.array([[[0.2, 0.4, 0.1, 0]]]), "w1": np.array([[[1.0, 0]]])}
    assert scores_of(weights, [Sigmoid], np.array([[3.0, 1, 2]])).item() == pytest.approx(0.768525)


def test_offset_keeps_a_saturated_unit_learning():
    layers = Layers(1, (1, 1, 1), [ACTIVATIONS["tanh"]], False, 1, np.float64)
    layers.parameters[:] = [50, 0, 1, 0]
    gradients = []
    for layers.offset in (None, np.array([[0.3]])):
        layers.forward(np.ones((1, 2)))
        layers.backward(np.ones((1, 2)), np.zeros((1, 1, 1)), np.ones((1, 1)), Squared())
        gradients.append(layers.gradient[0])
    assert gradients == pytest.approx([0, 0.3])
