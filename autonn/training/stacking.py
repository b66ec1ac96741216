"""Cuts a batch of candidates into stacks, by estimated work and memory, never by worker count."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from autonn.strategies.messages import Candidate
from autonn.training.cost_model import Cost, steps_of
from autonn.training.training_set import TrainingSet

SMALLEST_TASK, LARGEST_TASK = 4e7, 2e9
"""In estimated nanoseconds. A smaller task is mostly overhead, and a larger is much to lose."""


def kind(candidate: Candidate, steps: int) -> Hashable:
    """What all members of a stack must share. Widths, inputs, rates and penalties may differ."""
    shape, training = candidate.genome.architecture, candidate.genome.training
    alike = shape.family, len(shape.hidden), shape.activation, shape.numbers
    learning = training.optimiser, training.batch_size, training.rate_decay, bool(training.patience)
    return alike, learning, steps, candidate.fidelity, candidate.folds, candidate.seed


@dataclass(frozen=True)
class Batch:
    """The candidates of one stack, by their positions, and its estimated nanoseconds."""

    places: list[int]
    work: float


def stacks(
    candidates: Sequence[Candidate], training: TrainingSet, n_each: int | None = None
) -> list[Batch]:
    """A candidate has a network for each of its folds on a sample of the rows, or else `n_each`."""
    data = training.data

    def steps(candidate: Candidate) -> int:
        return steps_of(candidate.genome, candidate.fidelity, data.n_rows(candidate.fidelity))

    def cost(stack: list[int]) -> Cost:
        first = candidates[stack[0]]
        genomes = [widest[i] for i in stack]
        count = n_each or len(data.splits[first.folds])
        return training.cost_model.cost(genomes, count, steps(first), data.n_rows(first.fidelity))

    widest = [
        replace(c.genome, inputs=tuple(set().union(*c.fold_inputs))) if c.fold_inputs else c.genome
        for c in candidates
    ]
    alone = [cost([i]).nanoseconds for i in range(len(candidates))]
    limit = min(LARGEST_TASK, max(SMALLEST_TASK, sum(alone) / training.spec.effort.tasks))
    kinds: dict[Hashable, list[int]] = defaultdict(list)
    for i in sorted(range(len(candidates)), key=alone.__getitem__):
        kinds[kind(candidates[i], steps(candidates[i]))].append(i)
    batches: list[Batch] = []
    for first, *others in kinds.values():
        batches.append(Batch([first], alone[first]))
        for i in others:
            last = batches[-1]
            joined = cost([*last.places, i])
            # Padding and unused columns can cost more than sharing the calls saves.
            cheaper = joined.nanoseconds <= min(limit, last.work + alone[i])
            own_features = candidates[i].genome.architecture.numbers == "whitened"
            if cheaper and joined.n_bytes <= data.memory and not own_features:
                batches[-1] = Batch([*last.places, i], joined.nanoseconds)
            else:
                batches.append(Batch([i], alone[i]))
    return batches
