"""Evolution and the pick, on made-up distances."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autonn.networks.stack import Architecture
from autonn.networks.student import Network, n_weights
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.finalists import Validated, expected_excess
from autonn.strategies.genetic.picking import Picking
from autonn.strategies.genetic.students import Advice, Student, front_of
from autonn.strategies.messages import Genome, Result, Scored
from autonn.strategies.selection import Option, Selection
from tests.strategies.made_up import spec

BLOCKS = np.random.default_rng(0).normal(size=32)


class MadeUp:
    """1, 3 and 5 each help, but 8 and 9 together are as good as all three. It takes two units."""

    spent = 0.0

    def train(self, genome, parent, steps):
        return Network.blank(genome.architecture, [1] * len(genome.inputs), 1)

    def distance(self, genome, network=None):
        inputs = set(genome.inputs)
        missing = min(len({1, 3, 5} - inputs), (3, 1.9, 0)[len({8, 9} & inputs)])
        return 0.2 * missing + 0.1 * max(0, 2 - sum(genome.architecture.hidden))

    def advice(self, student):
        own = list(student.genome.inputs)
        return Advice([i for i in ([9] if 8 in own else [1, 3, 5]) if i not in own], own)

    def n_weights(self, genome):
        return n_weights(genome.architecture, [1] * len(genome.inputs), 1)

    def work(self, n_weights):
        return 1e3 * n_weights

    def is_number(self, i):
        return True

    def has_long_tail(self, i):
        return i == 3


def evolved(stated=None, budget=None, **more):
    plan = spec(10, stated, committee=5, **more)
    evolution = replace(
        plan.effort.evolution, **{"generations": 30, "patience": 30} | (budget or {})
    )
    plan = replace(plan, effort=replace(plan.effort, evolution=evolution))
    scored = Scored(plan.candidate(range(6), plan.space.start()), Result(1.0, parameters=900))
    teacher = Option(scored)
    found = Selection([teacher], teacher, teacher, teacher, scored, list(range(10)), [], "finished")
    evolution, trials = Evolution(plan, found), []
    while batch := evolution.ask():
        offspring = [each.answer(MadeUp()) for each in batch]
        trials += [trial for each in offspring for trial in each.trials]
        evolution.tell(offspring)
    return evolution, trials


def picked(evolution, bonus=lambda genome: 0):
    """The held-back rows bear the distances out exactly, less a bonus."""
    evolution.teacher = Result(1.0, block_losses=BLOCKS)
    picking = Picking(evolution)

    def validated(finalist):
        genome = finalist.genome
        distance, size = MadeUp().distance(genome), MadeUp().n_weights(genome)
        return Validated(
            finalist, Result(1 + distance - bonus(genome), size, block_losses=BLOCKS), distance
        )

    while batch := picking.ask():
        picking.tell([list(map(validated, question.finalists)) for question in batch])
    return picking.result()


@pytest.fixture(scope="module")
def evolution():
    return evolved(budget={"population": 300})[0]


def test_evolution_finds_a_pair_that_forward_addition_misses_and_the_fewest_units(evolution):
    pick = picked(evolution).pick.genome
    assert (pick.inputs, sum(pick.architecture.hidden)) == ((8, 9), 2)
    assert picked(evolved(budget={"generations": 0})[0]).inputs == (1, 3, 5)


def test_every_count_up_to_eight_is_offered(evolution):
    assert {len(each.genome.inputs) for each in picked(evolution).options} >= set(range(1, 9))


def test_real_targets_overrule_the_distance_either_way(evolution):
    worse = picked(evolution, lambda genome: -0.05)
    assert worse.pick is worse.reference is worse.teacher
    better = picked(evolution, lambda genome: 0.1 * (len(genome.inputs) == 4))
    assert len(better.reference.genome.inputs) == len(better.inputs) == 4


def test_the_tolerance_buys_a_smaller_model():
    counts = [
        len(picked(evolved(tolerance=t, budget={"generations": 0})[0]).inputs)
        for t in (0, 0.25, 0.45)
    ]
    assert counts == [6, 2, 1]


def test_no_student_breaks_a_cap_or_loses_a_kept_input():
    found = picked(evolved(keep=(0,), max_inputs=3, max_weights=9)[0])
    students = [each for each in found.options if each.student]
    assert found.pick in students
    for each in students:
        assert 0 in each.genome.inputs and len(each.genome.inputs) <= 3
        assert MadeUp().n_weights(each.genome) <= 9


def test_a_cheap_assay_wins_over_fewer_inputs():
    prices = {"assays": [0, 1, 0, 1, 0, 1, 0, 0, 2, 3], "prices": [1, 5, 40, 40]}
    assert picked(evolved(**prices)[0]).inputs == (1, 3, 5)


def test_students_keep_to_the_space_and_squash_a_long_tail():
    stated = {"depths": [2], "widths": [3, 5], "activations": ["relu"], "skips": [False]}
    for student in evolved(stated)[0].front:
        shape = student.genome.architecture
        assert (len(shape.hidden), shape.activation, shape.skip) == (2, "relu", False)
        assert set(shape.hidden) <= {3, 5}
    entries = [dict(zip(t.genome.inputs, t.genome.entries, strict=True)) for t in evolved()[1]]
    assert {each[1] for each in entries if 1 in each} > {"linear", "linear-bins"}
    assert not {each[3] for each in entries if 3 in each} & {"linear", "linear-bins"}


def test_it_stops_on_a_plateau_and_repeats_exactly():
    (first, trials), (_, again) = (
        evolved(budget={"generations": 900, "patience": 4}) for _ in "12"
    )
    assert (first.stopped_by, first.generation < 100, trials) == ("patience", True, again)


@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 5), st.floats(0, 1)), min_size=1))
def test_whatever_the_front_leaves_out_has_a_smaller_near_equal_on_it(drawn):
    def student(count, units, distance):
        shape = Architecture(hidden=(units,) if units else ())
        return Student(
            Genome(tuple(range(count)), shape),
            Network.blank(shape, [1] * count, 1),
            count,
            distance,
        )

    students = [student(*each) for each in drawn]
    front = front_of(students)
    for each in students:
        assert any(
            kept.cost <= each.cost
            and kept.n_weights <= each.n_weights
            and kept.level <= each.distance
            for kept in front
        )


def test_the_noisier_the_held_back_rows_the_more_the_distance_counts():
    def excess(noise, loss=0.95):
        teacher = Result(1.0, block_losses=np.zeros(32))
        return expected_excess(0.04, Result(loss, block_losses=noise * BLOCKS), teacher)

    assert excess(0) == pytest.approx(-0.05)
    assert -0.05 < excess(0.1) < excess(10) == pytest.approx(0.02, abs=1e-3)
    assert excess(0.1, math.inf) == math.inf
    assert expected_excess(0.04, Result(0.5, block_losses=np.zeros(2)), Result(1.0)) == 0.02


def test_draws_from_the_global_stream_in_between_change_nothing(monkeypatch):
    undisturbed, train = evolved()[1], MadeUp.train
    monkeypatch.setattr(MadeUp, "train", lambda *given: (random.random(), train(*given))[1])
    assert evolved()[1] == undisturbed
