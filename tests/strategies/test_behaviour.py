"""What sets the strategies apart."""

from dataclasses import replace

import numpy as np
import pytest

from autonn.errors import AutoNNError
from autonn.strategies.classic.switches import Switches
from autonn.strategies.messages import InputEffect, Result, Scored
from autonn.strategies.trimming import trimmed
from autonn.strategies.tuning import Tuner
from tests.strategies.made_up import drive, spec
from tests.strategies.test_contract import ONE_POINT, STRATEGIES, picked


def jointly(inputs):
    """0 and 2 help only together."""
    return 1 - 0.5 * ({0, 2} <= set(inputs)) + 0.01 * len(inputs)


def test_forward_makes_one_ordered_pass_and_then_tries_all():
    asked = drive(STRATEGIES["forward"](spec(4, ONE_POINT)))
    assert [c.genome.inputs for c in asked] == [(0,), (0, 1), (0, 1, 2), (0, 1, 3), (0, 1, 2, 3)]


def test_forward_admits_a_tie_and_advances_its_architectures_side_by_side():
    strategy = STRATEGIES["forward"](spec(3))
    assert len({c.genome.architecture for c in strategy.ask()}) == 6
    strategy.tell([Result(1.0)] * 6)
    strategy.tell([Result(1.0) for _ in strategy.ask()])
    assert {c.genome.inputs for c in strategy.ask()} == {(0, 1, 2)}


@pytest.mark.parametrize(
    ("name", "finds"),
    [
        ("greedy", False),
        ("backward", True),
        ("best-first", True),
        ("genetic without the scout", True),
    ],
)
def test_inputs_that_help_only_jointly(name, finds):
    assert (picked(STRATEGIES[name](spec(4, ONE_POINT)), jointly).genome.inputs == (0, 2)) == finds


def test_exhaustive_scores_every_subset_and_refuses_too_many():
    assert len({c.genome.inputs for c in drive(STRATEGIES["exhaustive"](spec(5, ONE_POINT)))}) == 31
    with pytest.raises(AutoNNError, match="16,777,215 input sets"):
        STRATEGIES["exhaustive"].check(spec(24))


def test_the_genetic_search_stops_on_a_plateau():
    plan = spec()
    strategy = Switches(replace(plan, effort=replace(plan.effort, generations=500, patience=3)))
    drive(strategy)
    assert strategy.stopped_by == "patience"
    assert 3 <= strategy.generation < 10


def test_a_cheap_assay_wins_over_a_dear_input_that_says_the_same():
    def either(inputs):
        return 1 - 0.5 * (1 in inputs or {0, 2} <= set(inputs))

    priced = spec(4, ONE_POINT, assays=[0, 1, 0, 2], prices=[3, 50, 1])
    assert priced.cost((0, 1, 2)) == 53
    assert picked(Switches(priced), either).genome.inputs == (0, 2)


@pytest.mark.parametrize("name", ["grow", "prune", "automlp"])
def test_sizing_tries_widths_beside_the_listed_ones(name):
    asked = drive(STRATEGIES[name](spec()))
    assert {c.genome.architecture.hidden[:1] for c in asked} - {
        (),
        (2,),
        (4,),
        (8,),
        (16,),
        (32,),
        (64,),
    }
    assert any(c.start for c in asked) == (name != "grow")


def test_tuning_closes_in_on_the_best_rate_and_repeats_exactly():
    def tuned():
        plan = spec(stated={"tune": ["learning_rate"]})
        plan = replace(plan, effort=replace(plan.effort, trials=24))
        start = Scored(plan.candidate([0], plan.space.start()), Result(1.0))
        tuner, rates = Tuner(plan, start, np.random.default_rng(0)), []
        while batch := tuner.ask():
            rates += [training.learning_rate for training in batch]
            tuner.tell([abs(np.log(each.learning_rate / 0.007)) for each in batch])
        return rates

    assert len(rates := tuned()) == 24
    assert rates == tuned()
    assert min(abs(np.log(rate / 0.007)) for rate in rates) < 0.1


def test_the_scouts_network_never_enters_a_space_that_lacks_it():
    plan = spec(stated=ONE_POINT)
    strategy = STRATEGIES["genetic"](replace(plan, effort=replace(plan.effort, fidelity=1)))
    asked = drive(strategy, lambda inputs: 1 - 0.1 * len(inputs))
    shapes = {entry.genome.architecture for entry in strategy.evaluations.best_at.values()}
    assert shapes == {c.genome.architecture for c in asked[2:]} == {plan.space.start()}


def test_the_tolerance_steers_a_classic_strategy_too():
    def slight(inputs):
        return (
            1 - 0.5 * (1 in inputs) - 0.0005 * (2 in inputs) - 0.02 * (3 in inputs) + (0 in inputs)
        )

    picks = [
        picked(STRATEGIES["exhaustive"](spec(4, ONE_POINT, tolerance=t)), slight)
        for t in (0, 0.01, 0.5)
    ]
    assert [pick.genome.inputs for pick in picks] == [(1, 2, 3), (1, 3), (1,)]


def test_trimming_drops_a_weak_input_unless_it_is_kept_or_speaks_alone():
    strong, weak, weak_but_sure = (
        InputEffect(*each) for each in ((50, 0.2, 0), (1, 0.001, 0), (1, 0.001, 30))
    )
    effects = [strong, weak, weak_but_sure, weak]
    assert trimmed((0, 1, 2, 3), effects, spec(100, keep=(3,)), floor=4) == (0, 2, 3)
