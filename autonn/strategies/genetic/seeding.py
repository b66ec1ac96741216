"""The first population: inputs added one by one, and networks that are grown and then pruned."""

import math
from dataclasses import dataclass

from autonn.networks.stack import Architecture
from autonn.results.fronts import EVERY_COUNT
from autonn.strategies.genetic.island import Breeding, Population
from autonn.strategies.genetic.students import Student, closest, entries_of
from autonn.strategies.messages import Genome, Inputs

ADDING_UNITS, ADDED_TRIES = 3, 3
"""Forward addition's hidden units, and the inputs that it tries at each step."""
CONSTRUCTING_STEPS = 10
"""The sources that are added where some may be constructed."""

GROWING_STEPS, PRUNING_STEPS = 8, 4
"""Of Levenberg-Marquardt."""
FIRST_UNITS, GROWTH, LEAST_GAIN = 4, 2, 0.08
"""A layer starts so, and grows by this factor while that cuts the distance by this share."""
MOST_PRUNED = 100
"""The likeliest inputs that pruning starts from."""
PRUNED, PRUNED_LARGE, LARGE = 0.2, 0.4, 150
"""The share of its inputs or units that a network loses at once; the second if it is large."""


@dataclass(frozen=True)
class Addition(Breeding):
    """Forward addition, which finds the few inputs that do best by themselves."""

    def breed(self, population: Population) -> None:
        genes, entry = population.genes, population.genes.entry("plain")
        entries = dict.fromkeys(genes.keep, entry)
        best = population.train(population.mutation.genome(entries, Architecture()), None)
        for hidden in ((), (ADDING_UNITS,)) if entries else ():
            best = population.train(
                population.mutation.genome(entries, genes.shape(hidden)), best, PRUNING_STEPS
            )
        while len(entries) < min(EVERY_COUNT, genes.most_inputs):
            ranked = [i for i in genes.ranking if i not in entries][:1]
            likely = dict.fromkeys(population.trainer.advice(best).wanted[:ADDED_TRIES] + ranked)
            shape = genes.shape((ADDING_UNITS,))
            children = [population.mutation.genome(entries | {i: entry}, shape) for i in likely]
            best = closest([population.train(child, best, PRUNING_STEPS) for child in children])
            entries = entries_of(best.genome)
            population.train(population.mutation.genome(entries, genes.shape(())), best)


@dataclass(frozen=True)
class Constructing(Breeding):
    """Forward addition in which a ratio or a product may come next. Its models have no hidden
    units, whose errors would no longer show what two inputs do together."""

    def breed(self, population: Population) -> None:
        genes, mutation = population.genes, population.mutation
        entry, entries = genes.entry("plain"), dict[int, str]()
        best = population.train(mutation.genome(entries, Architecture()), None)
        for _ in range(CONSTRUCTING_STEPS):
            advised = population.trainer.advice(best).wanted, mutation.constructs_for(best)
            likely = [each for some in advised for each in some[:ADDED_TRIES]]
            children = [mutation.genome(entries | {i: entry}, genes.shape(())) for i in likely]
            if not (children := [e for e in children if len(e.inputs) <= genes.most_inputs]):
                return
            best = closest([population.train(child, best, PRUNING_STEPS) for child in children])
            entries = entries_of(best.genome)
            whole = dict.fromkeys(set(genes.keep) - set(best.genome.inputs), entry) | entries
            population.train(mutation.genome(whole, genes.shape((1,))), best, GROWING_STEPS)


@dataclass(frozen=True)
class Growth:
    """entry     : how the numbers enter
    depth     : the hidden layers that it grows
    enough    : the distance at which it stops growing
    step_work : what one step of its largest network may take
    """

    entry: str
    depth: int
    enough: float
    step_work: float

    def grown(self, population: Population, best: Student) -> Student:
        entries = dict.fromkeys(best.genome.sources, self.entry)
        width = max(FIRST_UNITS, GROWTH * sum(best.genome.architecture.hidden[:1]))
        while self.depth and best.distance > self.enough:
            hidden = (width, *[math.ceil(width / 2)] * (self.depth - 1))
            genome = population.mutation.genome(
                entries, population.genes.shape(hidden, best.genome.architecture)
            )
            if genome == best.genome or not self.fits(population, genome):
                break
            parent, best, width = (
                best,
                population.train(genome, best, GROWING_STEPS),
                GROWTH * width,
            )
            if best.distance > (1 - LEAST_GAIN) * parent.distance:
                break
        return population.train(best.genome, best, GROWING_STEPS)

    def fits(self, population: Population, genome: Genome) -> bool:
        return population.trainer.work(population.trainer.n_weights(genome)) <= self.step_work


@dataclass(frozen=True)
class Enlarging(Breeding):
    """Evolution favours what is quick to train, so its best few inputs may deserve more weights."""

    growth: Growth
    student: Student

    def breed(self, population: Population) -> None:
        self.growth.grown(population, self.student)


@dataclass(frozen=True)
class Pruning(Breeding):
    """From a network on the reference's inputs that is large enough, down to the smallest.

    A small network that is trained from scratch often sticks in a local minimum, which one that was
    pruned has passed.
    """

    growth: Growth
    inputs: Inputs

    def breed(self, population: Population) -> None:
        student = self.growth.grown(population, self.first(population))
        while smaller := self.smaller(population, student):
            parent = student
            children = [population.train(genome, parent, PRUNING_STEPS) for genome in smaller]
            student = min(children, key=lambda child: price(parent, child))

    def first(self, population: Population) -> Student:
        """Without hidden units, on as many of the inputs as there is work for."""
        entries, shape = (
            dict.fromkeys(self.inputs[:MOST_PRUNED], self.growth.entry),
            population.genes.shape(()),
        )
        least = max(1, len(population.genes.keep))
        while len(entries) > least and not self.growth.fits(
            population, population.mutation.genome(entries, shape)
        ):
            entries.popitem()
        return population.train(population.mutation.genome(entries, shape), None, GROWING_STEPS)

    def smaller(self, population: Population, student: Student) -> list[Genome]:
        """With fewer inputs, with fewer units, and with fewer curves."""
        genes, entries, shape = (
            population.genes,
            entries_of(student.genome),
            student.genome.architecture,
        )
        spare = population.trainer.advice(student).spare
        share = PRUNED_LARGE if student.n_weights > LARGE else PRUNED
        gone = [i for i in spare if i not in genes.keep][: math.ceil(share * len(entries))]
        curved = [i for i in spare if "bins" in entries[i]]
        straightened = dict.fromkeys(
            curved[: math.ceil(2 * share * len(curved))], genes.entry("plain")
        )
        hidden = tuple(filter(None, (int((1 - share) * width) for width in shape.hidden)))
        found = [
            population.mutation.genome({i: e for i, e in entries.items() if i not in gone}, shape),
            population.mutation.genome(entries, genes.shape(hidden, shape)),
            population.mutation.genome(entries | straightened, shape),
        ]
        return [
            g for g in found if g.inputs and population.trainer.n_weights(g) < student.n_weights
        ]


def price(parent: Student, child: Student) -> float:
    """The distance that the child has added, for what it saves."""
    saved = math.log(parent.n_weights / child.n_weights)
    saved += math.log(len(parent.genome.inputs) / len(child.genome.inputs))
    return (child.distance - parent.distance) / saved
