"""A small network: its derivatives, its two trainers, and what a child inherits."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autonn.networks import adam
from autonn.networks.families import FAMILIES
from autonn.networks.inheritance import Parent, adapted, inherited
from autonn.networks.losses import loss_for, probabilities
from autonn.networks.marquardt import Examples, Marquardt
from autonn.networks.stack import Architecture
from autonn.networks.student import Network, Passes

N_ROWS = 400
SHAPES = st.builds(
    Architecture,
    hidden=st.lists(st.integers(1, 4), max_size=3).map(tuple),
    activation=st.sampled_from(["tanh", "squareplus", "sigmoid"]),
    skip=st.booleans(),
).map(FAMILIES["mlp"].normal)
WIDTHS = st.lists(st.integers(1, 4), min_size=1, max_size=4)
TASKS = st.sampled_from([(False, 1), (False, 3), (True, 1), (True, 4)])


def drawn(shape, widths, n_outputs, seed=0, n_rows=N_ROWS):
    rng, network = np.random.default_rng(seed), Network.blank(shape, widths, n_outputs)
    network.flat[:] = 0.6 * rng.normal(size=len(network.flat))
    return network, [rng.normal(size=(w, n_rows)).astype(np.float32) for w in widths]


def scores(network, features):
    return Passes(network, features, features[0].shape[1]).forward()


def taught_by(network, features, classify=False):
    made, n_outputs = scores(network, features), network.n_outputs
    targets = probabilities(made)[-n_outputs:] if classify else made
    return Examples.of(targets, np.ones(made.shape[1]), loss_for(classify, n_outputs))


@given(SHAPES, WIDTHS, TASKS)
def test_the_gradient_is_the_slope_of_the_loss(shape, widths, task):
    network, features = drawn(shape, widths, task[1])
    examples = taught_by(drawn(shape, widths, task[1], seed=1)[0], features, task[0])
    trainer = Marquardt(network, features, examples, decay=0)
    trainer.differentiate()
    gradient = trainer.passes.gradient
    step = 0.01 * gradient / np.linalg.norm(gradient)
    up, down = (
        examples.excess(scores(replace(network, flat=network.flat + sign * step), features))
        for sign in (1, -1)
    )
    assert (up - down) / 2 == pytest.approx(gradient @ step, rel=0.03)


@pytest.mark.parametrize("task", [(False, 1), (False, 3), (True, 1), (True, 4)])
def test_the_jacobian_squares_to_the_curvature_at_a_perfect_fit(task):
    network, features = drawn(
        Architecture(hidden=(3, 2), activation="tanh", skip=True), [3, 1], task[1]
    )
    examples = taught_by(network, features, task[0])
    trainer = Marquardt(network, features, examples, decay=0)
    trainer.differentiate()
    step = 0.02 * np.random.default_rng(2).normal(size=len(network.flat)).astype(np.float32)
    risen = examples.excess(scores(replace(network, flat=network.flat + step), features))
    assert risen == pytest.approx(0.5 * np.square(step @ trainer.jacobian).sum(), rel=0.25)


@given(SHAPES, WIDTHS, st.integers(1, 3))
def test_as_a_committee_it_computes_the_same_with_the_same_weights(shape, widths, n_outputs):
    network, features = drawn(shape, widths, n_outputs)
    passes, mlp = Passes(network, features, N_ROWS), FAMILIES["mlp"]
    own = passes.forward()
    np.testing.assert_allclose(
        mlp.scores(network.as_committee(), shape, passes.entered.T)[0], own, atol=1e-4
    )
    curves = sum(width for width in widths if width > 1)
    assert mlp.parameters(shape, len(widths), n_outputs, N_ROWS) + curves == len(network.flat)


@pytest.mark.parametrize("task", [(False, 1), (False, 3), (True, 1), (True, 4)])
def test_both_trainers_find_their_way_back_to_the_teacher(task):
    teacher, features = drawn(Architecture(hidden=(3,), activation="tanh"), [1, 3, 1], task[1])
    examples = taught_by(teacher, features, task[0])
    start = replace(teacher, flat=0.5 * teacher.flat + 0.1)
    before = examples.excess(scores(start, features))
    for trained in (
        Marquardt(start, features, examples, decay=0).run(15, float),
        adam.descend(start, features, examples, 600, float),
    ):
        assert examples.excess(scores(trained, features)) < before / 100


@pytest.mark.parametrize("change", ["a unit", "an input", "skip links", "a copy for its original"])
def test_a_child_that_can_computes_what_its_parent_does(change):
    shape = Architecture(hidden=(3,), activation="tanh")
    network, features = drawn(shape, [1, 3, 1], 2)
    parent = Parent.of(
        network, features, taught_by(drawn(shape, [1, 3, 1], 2, seed=1)[0], features)
    )
    own, places = features, [0, 1, 2]
    if change == "a unit":
        shape = replace(shape, hidden=(4,))
    elif change == "skip links":
        shape = replace(shape, skip=True)
    elif change == "an input":
        own, places = [*features, drawn(shape, [4], 1, seed=2)[1][0]], [0, 1, 2, None]
    else:
        own, places = [*features[:2], -3 * features[2]], [0, 1, None]
    child = inherited(parent, shape, own, places, np.random.default_rng(0))
    np.testing.assert_allclose(scores(child, own), scores(network, features), atol=0.01)


def test_the_idle_unit_and_the_idle_input_are_the_first_to_go():
    shape = Architecture(hidden=(3,), activation="tanh")
    network, features = drawn(shape, [1, 1, 1], 1)
    (first, last), _ = network.parts()
    first[:, 2], last[:, 0] = 0, 0
    parent = Parent.of(network, features, taught_by(network, features))
    child = inherited(
        parent, replace(shape, hidden=(2,)), features, [0, 1, 2], np.random.default_rng(0)
    )
    assert parent.saliency.argmin() == 1
    np.testing.assert_allclose(scores(child, features), scores(network, features), atol=0.01)


def test_a_level_more_leaves_the_others_their_weights():
    network, features = drawn(Architecture(hidden=(2,)), [3, 1], 1)
    more = [np.vstack([features[0], features[1]]), features[1]]
    np.testing.assert_allclose(
        scores(adapted(network, [4, 1]), more), scores(network, features), atol=1e-5
    )
