"""One contract for all families, and an independent reference for each."""

from dataclasses import replace

import numpy as np
import pytest

from autonn.networks import losses
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Architecture, select
from testkit import references
from tests.networks.stacks import member, problem, stack_of

CASES = [
    (name, task, depth)
    for name, family in FAMILIES.items()
    for task in ("number", "numbers", "two classes", "three classes")
    for depth in family.depths
    if (family.classifies if "classes" in task else family.regresses)
]


def three_members(name, depth):
    """They differ in everything that members of one stack may."""
    made = []
    for i, (width, features) in enumerate(
        [(12, (1, 1, 0, 0)), (7, (1, 1, 0, 1)), (9, (1, 1, 1, 0))]
    ):
        shape = Architecture(name, (width,) * depth, "tanh", skip=i == 1, spread=0.3 + 0.1 * i)
        training = {
            "learning_rate": 0.02 + 0.01 * i,
            "weight_decay": 0.1 * i,
            "input_penalty": 0.1 * i,
        }
        made.append(member(FAMILIES[name].normal(shape), features, fold=i, seed=i, **training))
    return made


def scores(stack, X=None):
    family = FAMILIES[stack.architecture.family]
    return family.predict(
        family.train(stack).weights, stack.architecture, stack.X if X is None else X
    )


@pytest.mark.parametrize(("name", "task", "depth"), CASES)
class TestEveryFamily:
    def test_a_stack_matches_its_members_trained_singly(self, name, task, depth):
        members = three_members(name, depth)
        together = scores(stack_of(task, members, 48))
        assert together.shape == (3, problem(task)[1].shape[1], 200)
        for i, one in enumerate(members):
            np.testing.assert_allclose(together[i], scores(stack_of(task, [one], 48))[0], atol=2e-3)

    def test_it_beats_the_constant_on_new_rows(self, name, task, depth):
        X, Y, classify = problem(task, seed=1)
        loss = losses.loss_for(classify, Y.shape[1])
        made = scores(stack_of(task, three_members(name, depth)[:1]), X)[0]
        constant = np.tile(loss.prior(Y.mean(axis=0))[:, None], len(Y))
        assert loss.of(made, Y.T).mean() < 0.8 * loss.of(constant, Y.T).mean()

    def test_it_reads_no_switched_off_feature_and_no_target_outside_its_fold(
        self, name, task, depth
    ):
        members = three_members(name, depth)
        members[0] = replace(members[0], training=replace(members[0].training, input_penalty=0))
        stack = stack_of(task, members, 24)
        X, Y, out = stack.X.copy(), stack.Y.copy(), members[0].rows == 0
        X[:, 2:], Y[out] = -X[::-1, 2:], Y[out][::-1]
        np.testing.assert_allclose(scores(stack)[0], scores(replace(stack, X=X, Y=Y))[0], atol=1e-6)

    def test_some_members_predict_without_the_others(self, name, task, depth):
        stack, family = stack_of(task, three_members(name, depth), 8), FAMILIES[name]
        weights = family.train(stack).weights
        some = family.predict(select(weights, [2]), stack.architecture, stack.X[:1])
        np.testing.assert_allclose(some[0], scores(stack)[2, :, :1], atol=1e-8)


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("grnn", "numbers"),
        ("pnn", "three classes"),
        ("rbf", "number"),
        ("lvq", "three classes"),
        ("modular", "number"),
    ],
)
def test_a_family_matches_its_reference(name, task):
    members = three_members(name, min(1, FAMILIES[name].depths[0]))
    plain = {
        "optimiser": "momentum",
        "momentum": 0,
        "rate_decay": False,
        "weight_decay": 0,
        "input_penalty": 0,
    }
    members = [replace(m, training=replace(m.training, batch_size=200, **plain)) for m in members]
    stack, new = stack_of(task, members, 60), problem(task, 50, seed=1)[0]
    for one, ours in zip(members, scores(stack, new), strict=True):
        theirs = references.REFERENCES[name](stack, one, new)
        if name == "lvq":
            assert (ours.argmax(axis=0) == theirs).all()
        else:
            np.testing.assert_allclose(
                np.exp(ours.T) - 1e-4 if name == "pnn" else ours.T, theirs, atol=1e-6
            )


def test_a_kernel_far_from_every_row_gives_the_nearest_target():
    stack = stack_of("number", [member(Architecture("grnn", spread=0.1), (1, 0, 0, 0))])
    assert scores(stack, np.full((1, 4), 500.0)).item() == pytest.approx(
        stack.Y[stack.X[:, 0].argmax(), 0]
    )
