"""What every strategy promises. A new one needs only its entry in the catalogue."""

import math
import os
import random
import subprocess
import sys
import zlib

import pytest

from autonn.strategies.catalogue import STRATEGIES as CATALOGUE
from autonn.strategies.classic.switches import Switches
from autonn.strategies.refinement import Refinement
from tests.strategies.made_up import additive, drive, result, spec

STRATEGIES = CATALOGUE | {"genetic without the scout": Switches}
NO_STUDENTS = {"numbers": ["whitened"]}
"""Where students follow, the caps are theirs to keep."""
ONE_POINT = {
    "depths": [1],
    "widths": [4],
    "activations": ["tanh"],
    "skips": [False],
    "numbers": ["plain"],
}
SELECTING = [name for name in STRATEGIES if name not in ("automlp", "grow", "prune", "forward")]
every = pytest.mark.parametrize("name", STRATEGIES)


def picked(strategy, loss_of=additive):
    drive(strategy, loss_of)
    refinement = Refinement(strategy.spec, strategy.result())
    drive(refinement, loss_of)
    return refinement.pick


def fingerprint():
    return zlib.crc32(repr([drive(kind(spec(seed=3))) for kind in STRATEGIES.values()]).encode())


@every
def test_proposals_are_valid_and_none_is_trained_twice(name):
    asked = drive(STRATEGIES[name](spec(stated={"families": ["mlp", "rbf", "grnn"]})))
    for genome in (candidate.genome for candidate in asked):
        assert list(genome.inputs) == sorted(set(genome.inputs) & set(range(7)))
    assert {candidate.genome.architecture.family for candidate in asked} >= {"mlp", "rbf", "grnn"}
    # The wrappers inside `auto` each search by themselves.
    own = [candidate for candidate in asked if candidate.folds == "search"]
    assert len(set(own)) == len(own) > 0


@pytest.mark.parametrize("name", SELECTING)
def test_it_finds_the_inputs_that_help(name):
    inputs = picked(STRATEGIES[name](spec())).genome.inputs
    assert inputs == (1, 3, 5) or (name == "random" and {1, 3, 5} <= set(inputs))


@every
def test_the_cap_and_the_kept_inputs_are_exact(name):
    inputs = picked(
        STRATEGIES[name](spec(stated=NO_STUDENTS, keep=(6,), max_inputs=2))
    ).genome.inputs
    assert len(inputs) == 2
    assert 6 in inputs


@every
def test_failed_trainings_are_survived(name):
    def sometimes(inputs):
        return math.inf if len(inputs) == 2 else additive(inputs)

    assert math.isfinite(picked(STRATEGIES[name](spec()), sometimes).loss)
    assert (
        picked(STRATEGIES[name](spec()), lambda inputs: math.inf if inputs else 1).genome.inputs
        == ()
    )


@every
def test_a_space_of_one_point_is_survived(name):
    pick = picked(STRATEGIES[name](spec(1, ONE_POINT)), lambda inputs: 1 - len(inputs) / 2)
    assert pick.genome.inputs == (0,)


@every
def test_there_is_an_allowed_pick_at_every_moment(name):
    strategy = STRATEGIES[name](spec(stated=NO_STUDENTS, keep=(0,), max_inputs=3))
    while True:
        assert strategy.spec.allows(Refinement(strategy.spec, strategy.result()).pick.genome.inputs)
        if not (batch := strategy.ask()):
            break
        strategy.tell([result(each, 7, additive) for each in batch])


@every
def test_calls_out_of_order_are_caught(name):
    strategy = STRATEGIES[name](spec())
    strategy.ask()
    with pytest.raises(AssertionError, match="tell the results"):
        strategy.ask()
    with pytest.raises(AssertionError, match="one result for each"):
        strategy.tell([])


def test_a_seed_repeats_in_a_fresh_process_and_leaves_the_global_state_alone():
    state = random.getstate()
    here = fingerprint()
    assert random.getstate() == state
    code = "from tests.strategies.test_contract import fingerprint; print(fingerprint())"
    there = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    assert int(there) == here
