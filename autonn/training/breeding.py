"""The job that breeds students: it trains each from its parent's weights, and judges it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autonn.execution.job import Job, Pace
from autonn.networks.fitting import fit, work_of
from autonn.networks.inheritance import Parent, inherited
from autonn.networks.marquardt import Examples
from autonn.networks.stack import Array
from autonn.networks.student import Network, Passes, n_weights
from autonn.strategies.genetic.island import Breeding, Harvest
from autonn.strategies.genetic.students import Advice, Student
from autonn.strategies.messages import CONSTANT, Genome
from autonn.training.entries import Entries, FeatureCache
from autonn.training.lessons import Lessons
from autonn.training.transfer import JUDGING_ROWS

LEAST_ROWS, ROWS_PER_WEIGHT = 600, 10
"""A student trains on the first, doubled until it has the second. The labels have no noise."""
LONG_TAIL = 4
"""Interquartile ranges from the median, which a normal column does not reach."""
MOST_WANTED = 30
"""Inputs that advice lists."""


@dataclass(frozen=True)
class Breed(Job[Lessons, Harvest]):
    breeding: Breeding
    answer_type = Harvest

    def run(self, data: Lessons, pace: Pace) -> Harvest:
        with np.errstate(all="ignore"):
            return self.breeding.harvest(StudentTrainer(data, self.breeding.seed, pace))


@dataclass(frozen=True)
class Part:
    """Some rows of the transfer set."""

    features: FeatureCache
    examples: Examples


class StudentTrainer:
    def __init__(self, lessons: Lessons, seed: int, pace: Pace) -> None:
        self.lessons, self.data, self.pace = lessons, lessons.rows.data, pace
        self.rng, self.entries = np.random.default_rng(seed), Entries(lessons.rows)
        self.judging, self.spent = self.part(lessons.rows.order[:JUDGING_ROWS]), 0.0
        self.parts, self.parents = dict[int, Part](), dict[tuple[Network, int], Parent]()
        self.advised = dict[Network, Advice]()
        far = (np.abs(self.data.bounds[:2]) > LONG_TAIL).any(axis=0)
        self.tailed = np.bincount(self.data.owners, far).astype(bool).tolist()
        self.numbers = np.bincount(self.data.owners, self.data.numeric).astype(bool).tolist()

    def part(self, rows: Array) -> Part:
        return Part(FeatureCache(self.entries, rows), self.lessons.examples(rows))

    def rows_for(self, size: int) -> int:
        doublings = max(0, math.ceil(math.log2(ROWS_PER_WEIGHT * size / LEAST_ROWS)))
        return min(LEAST_ROWS * 2**doublings, len(self.lessons.rows.order) - JUDGING_ROWS)

    def training(self, n_rows: int) -> Part:
        if n_rows not in self.parts:
            self.parts[n_rows] = self.part(self.lessons.rows.order[JUDGING_ROWS:][:n_rows])
        return self.parts[n_rows]

    def parent(self, genome: Genome, network: Network, n_rows: int) -> Parent:
        if (network, n_rows) not in self.parents:
            part = self.training(n_rows)
            self.parents[network, n_rows] = Parent.of(
                network, part.features.of(genome), part.examples
            )
        return self.parents[network, n_rows]

    @cached_property
    def constant(self) -> Network:
        network = Network.blank(CONSTANT.architecture, (), len(self.lessons.labels))
        examples = self.judging.examples
        network.flat[:] = examples.loss.prior(examples.targets @ examples.weights)
        return network

    def train(self, genome: Genome, parent: Student | None, steps: int) -> Network:
        old, network = (parent.genome, parent.network) if parent else (CONSTANT, self.constant)
        n_rows = self.rows_for(size := self.n_weights(genome))
        part = self.training(n_rows)
        features = part.features.of(genome)
        if genome != old:
            place = {i: place for place, i in enumerate(old.inputs)}
            places = [place.get(i) for i in genome.inputs]
            source = self.parent(old, network, self.rows_for(math.ceil(size / 4)))
            network = inherited(source, genome.architecture, features, places, self.rng)
        self.spent += steps * self.work(size)
        return fit(network, features, part.examples, self.lessons.noise, steps, self.pace)

    def distance(self, genome: Genome, network: Network) -> float:
        scores = Passes(network, self.judging.features.of(genome), JUDGING_ROWS).forward()
        excess = self.judging.examples.excess(scores)
        return self.lessons.share(excess) if math.isfinite(excess) else math.inf

    @cached_property
    def columns(self) -> Array:
        """(n_columns, LEAST_ROWS): every matrix column, squashed and centred."""
        rows = self.training(LEAST_ROWS).features.rows
        Z = self.lessons.rows.matrix(rows, np.arange(self.data.Z.shape[1])).T
        Z /= np.sqrt(1 + np.square(Z / 3))
        return np.ascontiguousarray(Z - Z.mean(axis=1, keepdims=True))

    @cached_property
    def squares(self) -> Array:
        return np.square(self.columns).sum(axis=1)

    def advice(self, student: Student) -> Advice:
        if student.network not in self.advised:
            parent = self.parent(student.genome, student.network, LEAST_ROWS)
            own, gains = student.genome.inputs, parent.gains(self.columns, self.squares)
            by_input = np.bincount(self.data.owners, gains)
            wanted = np.argsort(-by_input, kind="stable")[: MOST_WANTED + len(own)].tolist()
            spare = [own[place] for place in np.argsort(parent.saliency, kind="stable")]
            self.advised[student.network] = Advice([i for i in wanted if i not in own], spare)
        return self.advised[student.network]

    def n_weights(self, genome: Genome) -> int:
        return n_weights(genome.architecture, self.entries.widths(genome), len(self.lessons.labels))

    def work(self, n_weights: int) -> float:
        return work_of(n_weights, self.rows_for(n_weights), len(self.lessons.labels))

    def is_number(self, i: int) -> bool:
        return self.numbers[i]

    def has_long_tail(self, i: int) -> bool:
        return self.tailed[i]
