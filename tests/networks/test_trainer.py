from dataclasses import replace

import numpy as np
import pytest

from autonn.networks.layers import Layers
from autonn.networks.mlp import Mlp
from autonn.networks.optimisers import OPTIMISERS, AdamW, Edbd
from autonn.networks.stack import Architecture
from autonn.networks.stepwise import stepwise_relevance
from tests.networks.stacks import member, problem, stack_of

SHAPE = Architecture(hidden=(8,))


def errors(stack, rows=slice(None)):
    scores = Mlp().predict(Mlp().train(stack).weights, stack.architecture, stack.X)
    return np.square(scores - stack.Y.T)[:, 0, rows].mean(axis=1)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_every_optimiser_learns(optimiser):
    one = member(SHAPE, optimiser=optimiser, learning_rate=0.05, batch_size=200)
    assert errors(stack_of("number", [one], 400))[0] < 0.1  # the target's variance is 1.4


@pytest.mark.parametrize("monitored", [None, np.eye(2)])
def test_a_diverging_member_harms_no_other(monitored):
    calm, wild = (member(SHAPE, fold=0, optimiser="momentum", learning_rate=r) for r in (0.05, 1e9))
    together = errors(stack_of("number", [calm, wild], monitored=monitored))
    alone = errors(stack_of("number", [calm], monitored=None if monitored is None else np.eye(1)))
    assert not together[1] < 1e6
    assert together[0] == pytest.approx(alone[0])


def test_stopping_keeps_the_best_checkpoint():
    wide = member(Architecture(hidden=(64, 64)), fold=0, n_rows=60, learning_rate=0.005)
    stack = stack_of("number", [wide], 600)
    stack = replace(stack, Y=np.random.default_rng(5).normal(size=(60, 1)))
    stopped, held = replace(stack, monitored=np.eye(1)), wide.stopping > 0
    assert errors(stopped, held) < 0.8 * errors(stack, held)
    assert Mlp().train(stopped).stop_at < 0.2


def test_patience_ends_a_training_early():
    seen = []
    stack = stack_of("number", [member(SHAPE, fold=0, patience=20)], 80_000, monitored=np.eye(1))
    noise = np.random.default_rng(0).normal(size=(200, 1))
    Mlp().train(replace(stack, Y=noise, pace=lambda share: seen.append(share) or share))
    assert max(seen) < 0.05


def test_a_member_is_not_stopped_by_its_own_rows_if_it_is_not_on_its_jury():
    members = [member(SHAPE, fold=fold) for fold in (0, 1)]
    stack = stack_of("number", members, monitored=1 - np.eye(2))
    blind = [replace(members[0], stopping=members[0].stopping * 0), members[1]]
    first, second = (
        Mlp().train(replace(stack, members=m)).weights["w0"][0] for m in (members, blind)
    )
    np.testing.assert_allclose(first, second)


def test_the_input_penalty_switches_noise_off():
    stack = stack_of("number", [member(Architecture(hidden=(32,)), input_penalty=1.0)], 400)
    relevance = Mlp().relevance(Mlp().train(stack).weights, stack, 4)[0]
    assert relevance[2:].max() < 0.05 * relevance[:2].min()


def test_annealing_noise_changes_training_but_not_prediction():
    cold, hot = (stack_of("number", [member(SHAPE, temperature=t)]) for t in (0, 50))
    assert errors(cold) != errors(hot) == errors(hot) < 0.05


def test_a_checkpoint_carries_a_network_on():
    first = member(replace(SHAPE, skip=True), features=(1, 1, 0, 1))
    stack = stack_of("number", [first])
    again = replace(first, seed=9, start=Mlp().checkpoint(Mlp().train(stack).weights, 0, first))
    assert errors(replace(stack, members=[again], steps=0)) == pytest.approx(errors(stack))


def driven(kind, gradients, **training):
    layers = Layers(1, (0, 1), [], False, 1, np.float64)
    stack = stack_of("number", [member(SHAPE, rate_decay=False, **training)])
    optimiser = kind(layers, stack, np.ones(1))
    optimiser.schedule(0.5)
    for gradient in gradients:
        layers.gradient[:] = gradient
        optimiser.step()
    return layers.parameters[0]


def test_adam_and_edbd_match_their_formulas():
    gradients = np.random.default_rng(0).normal(0.3, 1, 50)
    adam = first = second = weight = trend = step = 0
    rate, momentum = 0.1, 0.5
    for g in gradients:
        first, second = 0.9 * first + 0.1 * g, 0.95 * second + 0.05 * g * g
        adam -= 0.1 * first / np.sqrt(second)
        if trend * g > 0:
            rate, momentum = min(rate + 0.095 * 0.1, 2), min(momentum + 0.01, 0.9)
        elif trend * g < 0:
            rate, momentum = 0.9 * rate, 0.99 * momentum
        trend, step = 0.3 * g + 0.7 * trend, -rate * g + momentum * step
        weight += step
    assert driven(AdamW, gradients, learning_rate=0.1) == pytest.approx(adam)
    assert driven(Edbd, gradients, learning_rate=0.1) == pytest.approx(weight)


def test_forward_regression_sees_past_a_copy_and_finds_a_square():
    X, _, _ = problem("number", 400)
    X[:, 3] = X[:, 0] + 0.1 * X[:, 3]
    Y = (3 * X[:, 0] + X[:, 1] ** 2)[:, None]
    relevance = stepwise_relevance(X - X.mean(axis=0), Y, np.ones((2, 400)), np.arange(4), 4)
    assert np.argsort(-relevance, axis=1)[:, :2].tolist() == [[0, 1], [0, 1]]
