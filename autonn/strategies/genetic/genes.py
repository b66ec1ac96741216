"""What a student may be, and the changes that make a child of a parent."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from deap import tools

from autonn.networks.stack import Architecture
from autonn.strategies.genetic.students import Student, Trainer, entries_of, genome_of
from autonn.strategies.messages import Genome, Inputs
from autonn.strategies.sources import KINDS, inputs_in
from autonn.strategies.spec import SearchSpec
from autonn.strategies.variation import random

Entries = dict[int, str]
"""For each source that is switched on, how it enters."""
BLIND, RANKED = 0.15, 0.2
"""The shares of new inputs that are any column at all, and that follow the reference's ranking.
The rest are those that explain the parent's errors."""
MOST_RANKED = 60
"""No draw gets further down the ranking."""
MEAN_PLACE = 2
"""How far down a list of advice an input is taken from, on average."""
MOVE_ODDS = (3, 3, 5, 4, 3, 1.5)
"""Of adding, dropping and swapping an input, and of changing an entry, a width, or the wiring.
Inputs have by far the most alternatives, so they get over half."""
CONSTRUCTING_ODDS, MOST_PAIRED = 2, 10
"""Of switching on a ratio or a product, and the inputs among which one is looked for."""

FURTHER = 0.2
"""The chance of one more change."""
SQUASHED = {"linear": "plain", "linear-bins": "bins"}
"""For each entry that goes on without bound, the one that does not."""
SMOOTH = ("tanh", "squareplus", "sigmoid", "bell")
"""Activations that Levenberg-Marquardt trains well, in the order in which they are preferred."""


@dataclass(frozen=True)
class Genes:
    """The part of a search's spec that an island needs, in a form that can travel.

    most_inputs, most_weights : the user's caps
    ranking                   : the likeliest inputs
    squashes                  : whether the reference tames outliers
    constructed               : the kinds that may be made of two inputs
    """

    n_inputs: int
    keep: Inputs
    most_inputs: int
    most_weights: int
    ranking: Inputs
    assays: Sequence[int] | None
    prices: Sequence[float]
    depths: tuple[int, ...]
    widths: tuple[int, ...]
    activations: tuple[str, ...]
    skips: tuple[bool, ...]
    entries: tuple[str, ...]
    squashes: bool
    constructed: tuple[str, ...] = ()

    @classmethod
    def of(cls, spec: SearchSpec, ranking: Sequence[int], reference: Architecture) -> "Genes":
        space = spec.space
        return cls(
            n_inputs=spec.n_inputs,
            keep=spec.keep,
            most_inputs=spec.cap,
            most_weights=spec.max_weights or sys.maxsize,
            ranking=tuple(ranking[:MOST_RANKED]),
            assays=spec.assays,
            prices=spec.prices,
            depths=tuple(space.depths),
            widths=tuple(sorted(space.student_widths)),
            activations=tuple(space.activations),
            skips=tuple(space.skips),
            entries=tuple(space.entries),
            squashes=reference.numbers not in SQUASHED,
            constructed=tuple(kind for kind in KINDS if f"{kind}s" in space.constructed),
        )

    def entry(self, *preferred: str) -> str:
        return next((each for each in preferred if each in self.entries), self.entries[0])

    def shape(self, hidden: tuple[int, ...], like: Architecture | None = None) -> Architecture:
        """The nearest to `hidden` that is allowed, with the other genes of `like`."""
        depth = min(self.depths, key=lambda each: (abs(each - len(hidden)), -each))
        wanted = (*hidden, *hidden[-1:] * depth, *[1] * depth)[:depth]
        hidden = tuple(min(self.widths, key=lambda width: abs(width - each)) for each in wanted)
        if like is not None and like.hidden:
            return replace(like, hidden=hidden)
        activation = next((a for a in SMOOTH if a in self.activations), self.activations[0])
        return Architecture(hidden=hidden, activation=activation, skip=max(self.skips))


class Mutation:
    """Use within `seeded`."""

    def __init__(self, genes: Genes, trainer: Trainer) -> None:
        self.genes, self.trainer = genes, trainer
        self.moves = [self.add, self.drop, self.swap, self.reenter, self.resize, self.rewire]
        self.odds = list(MOVE_ODDS)
        if genes.constructed:
            self.moves.append(self.construct)
            self.odds.append(CONSTRUCTING_ODDS)

    def allows(self, genome: Genome) -> bool:
        genes = self.genes
        return (
            0 < len(genome.inputs) <= genes.most_inputs
            and all(i in genome.inputs for i in genes.keep)
            and self.trainer.n_weights(genome) <= genes.most_weights
        )

    def genome(self, entries: Entries, shape: Architecture) -> Genome:
        return genome_of({i: self.entry(i, each) for i, each in entries.items()}, shape)

    def entry(self, i: int, wanted: str) -> str:
        """Where the reference squashes a long tail, no student may follow it in a straight line.
        Too few rows lie out there for the distance to show what that would cost."""
        if not self.trainer.is_number(i):
            return "linear"
        if wanted in SQUASHED and self.genes.squashes and self.trainer.has_long_tail(i):
            return self.genes.entry(SQUASHED[wanted], wanted)
        return wanted

    def mutated(self, parent: Student) -> Genome:
        entries, shape = entries_of(parent.genome), parent.genome.architecture
        while True:
            (move,) = random.choices(self.moves, self.odds)
            shape = move(parent, entries, shape)
            if random.random() >= FURTHER or not entries:
                return self.genome(entries, shape)

    def crossed(self, mother: Student, father: Student) -> Genome:
        """Her architecture, and for each input either her switch and entry or his."""
        hers, his = entries_of(mother.genome), entries_of(father.genome)
        either = sorted(hers | his)
        switches = ([parent.get(i) for i in either] for parent in (hers, his))
        mixed, _ = tools.cxUniform(*switches, indpb=random.choice([0.5, 1]))
        entries = {i: entry for i, entry in zip(either, mixed, strict=True) if entry}
        return self.genome(entries, mother.genome.architecture)

    def add(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        draw, new = random.random(), random.randrange(self.genes.n_inputs)
        if draw > BLIND:
            listed = (
                self.genes.ranking if draw < BLIND + RANKED else self.trainer.advice(parent).wanted
            )
            new = early([i for i in listed if i not in entries] or [new])
        usual = [entry for i, entry in entries.items() if self.trainer.is_number(i)]
        entries.setdefault(new, random.choice([*usual, self.genes.entry("plain")]))
        return shape

    def drop(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        """Half of the time, the input takes along the others of its assay."""
        spare, assays = self.trainer.advice(parent).spare, self.genes.assays
        if free := [i for i in spare if i in entries and i not in self.genes.keep]:
            gone, whole = early(free), random.random() < 0.5
            for i in free:
                if i == gone or (whole and assays and shares_assay(i, gone, assays)):
                    del entries[i]
        return shape

    def swap(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        return self.drop(parent, entries, self.add(parent, entries, shape))

    def constructs_for(self, parent: Student) -> list[int]:
        """Of the parent's inputs that it would miss most, and the likeliest others."""
        own = (i for each in self.trainer.advice(parent).spare[::-1] for i in inputs_in(each))
        among = filter(self.trainer.is_number, dict.fromkeys([*own, *self.genes.ranking]))
        paired = sorted(islice(among, MOST_PAIRED))
        return self.trainer.constructs_for(parent, paired, self.genes.constructed)

    def construct(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        """It may do the work of its two inputs, or of a hidden unit."""
        if not (advised := self.constructs_for(parent)):
            return shape
        entries.setdefault(new := early(advised), self.genes.entry("plain"))
        for i in inputs_in(new):
            if random.random() < 0.5:
                entries.pop(i, None)
        fewer = tuple(filter(None, (width - 1 for width in shape.hidden)))
        return random.choice([shape, self.genes.shape(fewer, shape)])

    def reenter(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        """Mostly of one number; at times of all, since numbers of one table are often alike."""
        entry = random.choice(self.genes.entries)
        if numbers := list(filter(self.trainer.is_number, entries)):
            changed = numbers if random.random() < FURTHER else [random.choice(numbers)]
            entries.update(dict.fromkeys(changed, entry))
        return shape

    def resize(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        hidden = list(shape.hidden) or [0]
        layer, step = random.randrange(len(hidden)), random.choice([-1, -1, 1, 1, 2])
        widths = (0, *self.genes.widths)
        place = min(widths.index(hidden[layer]) + step, len(widths) - 1)
        hidden[layer] = widths[max(place, 0)]
        return self.genes.shape(tuple(filter(None, hidden)), shape)

    def rewire(self, parent: Student, entries: Entries, shape: Architecture) -> Architecture:
        genes, hidden = self.genes, shape.hidden
        changes = [
            replace(shape, skip=not shape.skip if len(genes.skips) > 1 else shape.skip),
            replace(shape, activation=random.choice(genes.activations)),
            genes.shape(
                random.choice([hidden[:-1], (*hidden, (sum(hidden[-1:]) + 2) // 3)]), shape
            ),
        ]
        return random.choice(changes)


def shares_assay(source: int, other: int, assays: Sequence[int]) -> bool:
    return any(assays[i] == assays[j] for i in inputs_in(source) for j in inputs_in(other))


def early(ranked: list[int]) -> int:
    return ranked[int(random.expovariate(1 / MEAN_PLACE)) % len(ranked)]
