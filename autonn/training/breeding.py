"""The job that breeds students: it trains each from its parent's weights, and judges it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autonn.execution.job import Job, Pace
from autonn.networks.fitting import fit, work_of
from autonn.networks.inheritance import Parent, inherited
from autonn.networks.marquardt import Examples
from autonn.networks.student import Network, Passes, n_weights
from autonn.sampling import Array
from autonn.strategies.genetic.island import Breeding, Offspring
from autonn.strategies.genetic.students import Advice, Student
from autonn.strategies.messages import CONSTANT, Genome, Inputs
from autonn.tables.encoding.basis import tamed
from autonn.training.entries import Entries, FeatureCache
from autonn.training.pairing import Pairing
from autonn.training.teacher import TransferSet
from autonn.training.transfer import JUDGING_ROWS

LEAST_ROWS, ROWS_PER_WEIGHT = 600, 10
"""A student trains on the first, doubled until it has the second. The labels have no noise."""
LONG_TAIL = 4
"""Interquartile ranges from the median, which a normal column does not reach."""
MOST_ADVISED, MOST_WANTED = 1200, 30
"""The matrix columns that advice looks at, and the inputs that it lists."""


@dataclass(frozen=True)
class Breed(Job[TransferSet, Offspring]):
    breeding: Breeding
    answer_type = Offspring

    def run(self, data: TransferSet, pace: Pace) -> Offspring:
        with np.errstate(all="ignore"):
            return self.breeding.answer(StudentTrainer(data, self.breeding.terms.seed, pace))


@dataclass(frozen=True)
class Part:
    """Some rows of the transfer set."""

    features: FeatureCache
    examples: Examples


class StudentTrainer:
    def __init__(self, transfer: TransferSet, seed: int, pace: Pace) -> None:
        self.transfer, self.data, self.pace = transfer, transfer.rows.data, pace
        self.rng, self.entries = np.random.default_rng(seed), Entries(transfer.rows)
        self.judging, self.spent = self.part(transfer.rows.order[:JUDGING_ROWS]), 0.0
        self.parts, self.parents = dict[int, Part](), dict[tuple[Network, int], Parent]()
        self.advised, self.pairings = dict[Network, Advice](), dict[Inputs, Pairing]()
        far = (np.abs(self.data.bounds[:2]) > LONG_TAIL).any(axis=0)
        self.tailed = np.bincount(self.data.owners, far).astype(bool).tolist()
        self.numbers = np.bincount(self.data.owners, self.data.numeric).astype(bool).tolist()

    def part(self, rows: Array) -> Part:
        return Part(FeatureCache(self.entries, rows), self.transfer.examples(rows))

    def rows_for(self, size: int) -> int:
        doublings = max(0, math.ceil(math.log2(ROWS_PER_WEIGHT * size / LEAST_ROWS)))
        return min(LEAST_ROWS * 2**doublings, len(self.transfer.rows.order) - JUDGING_ROWS)

    def training(self, n_rows: int) -> Part:
        if n_rows not in self.parts:
            self.parts[n_rows] = self.part(self.transfer.rows.order[JUDGING_ROWS:][:n_rows])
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
        network = Network.blank(CONSTANT.architecture, (), len(self.transfer.labels))
        examples = self.judging.examples
        network.flat[:] = examples.loss.prior(examples.targets @ examples.weights)
        return network

    def train(self, genome: Genome, parent: Student | None, steps: int) -> Network:
        old, network = (parent.genome, parent.network) if parent else (CONSTANT, self.constant)
        n_rows = self.rows_for(size := self.n_weights(genome))
        part = self.training(n_rows)
        features = part.features.of(genome)
        if genome != old:
            place = {i: place for place, i in enumerate(old.sources)}
            places = [place.get(i) for i in genome.sources]
            source = self.parent(old, network, self.rows_for(math.ceil(size / 4)))
            network = inherited(source, genome.architecture, features, places, self.rng)
        self.spent += steps * self.work(size)
        network, bounds = self.entries.bounded(genome, network)
        return fit(network, features, part.examples, self.transfer.noise, steps, self.pace, bounds)

    def distance(self, genome: Genome, network: Network) -> float:
        scores = Passes(network, self.judging.features.of(genome), JUDGING_ROWS).forward()
        excess = self.judging.examples.excess(scores)
        return self.transfer.share(excess) if math.isfinite(excess) else math.inf

    @cached_property
    def advised_on(self) -> Array:
        """All matrix columns, or of very many some that differ from task to task."""
        return np.sort(self.rng.permutation(self.data.Z.shape[1])[:MOST_ADVISED])

    @cached_property
    def columns(self) -> Array:
        """(n_columns, LEAST_ROWS): their values, squashed and centred."""
        rows = self.training(LEAST_ROWS).features.rows
        Z = tamed(self.transfer.rows.matrix(rows, self.advised_on).T)
        return np.ascontiguousarray(Z - Z.mean(axis=1, keepdims=True))

    @cached_property
    def squares(self) -> Array:
        return np.square(self.columns).sum(axis=1)

    def advice(self, student: Student) -> Advice:
        if student.network not in self.advised:
            parent = self.parent(student.genome, student.network, LEAST_ROWS)
            own, gains = student.genome.sources, parent.gains(self.columns, self.squares)
            by_input = np.bincount(self.data.owners[self.advised_on], gains)
            wanted = np.argsort(-by_input, kind="stable")[: MOST_WANTED + len(own)].tolist()
            spare = [own[place] for place in np.argsort(parent.saliency, kind="stable")]
            self.advised[student.network] = Advice([i for i in wanted if i not in own], spare)
        return self.advised[student.network]

    def constructs_for(
        self, student: Student, among: Sequence[int], kinds: Sequence[str]
    ) -> list[int]:
        if (key := tuple(among)) not in self.pairings:
            self.pairings[key] = Pairing.of(self.training(LEAST_ROWS).features, among, kinds)
        pairing, parent = (
            self.pairings[key],
            self.parent(student.genome, student.network, LEAST_ROWS),
        )
        gains = parent.gains(pairing.columns, pairing.squares).reshape(2, -1).sum(axis=0)
        ranked = (pairing.sources[i] for i in np.argsort(-gains, kind="stable")[:MOST_WANTED])
        return [each for each in ranked if each not in student.genome.sources]

    def n_weights(self, genome: Genome) -> int:
        return n_weights(
            genome.architecture, self.entries.widths(genome), len(self.transfer.labels)
        )

    def work(self, n_weights: int) -> float:
        return work_of(n_weights, self.rows_for(n_weights), len(self.transfer.labels))

    def is_number(self, i: int) -> bool:
        return i >= len(self.numbers) or self.numbers[i]

    def has_long_tail(self, i: int) -> bool:
        if i < len(self.tailed):
            return self.tailed[i]
        return bool((np.abs(self.entries.of(i, "plain").bounds[:2]) > LONG_TAIL).any())
