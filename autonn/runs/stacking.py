"""Cuts a batch of candidates into stacks, by estimated work and memory, never by worker count."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from autonn.runs.data import Data, Estimator, steps_of
from autonn.strategies.messages import Candidate

SMALLEST_TASK, LARGEST_TASK = 4e7, 2e9
"""In estimated nanoseconds. A smaller task is mostly overhead, and a larger is much to lose."""


def kind(candidate: Candidate, steps: int) -> Hashable:
    """What all members of a stack must share. Widths, inputs, rates and penalties may differ."""
    shape, training = candidate.genome.architecture, candidate.genome.training
    alike = shape.family, len(shape.hidden), shape.activation, shape.numbers
    learning = training.optimiser, training.batch_size, training.rate_decay, bool(training.patience)
    return alike, learning, steps, candidate.fidelity, candidate.folds, candidate.seed


def stacks(
    candidates: Sequence[Candidate],
    data: Data,
    estimator: Estimator,
    n_tasks: int,
    n_each: int | None = None,
) -> list[tuple[list[int], float]]:
    """Positions in `candidates` for each stack, with its estimated work.

    A candidate has a network for each of its folds on a sample of the rows, or else `n_each`.
    """

    def steps(candidate: Candidate) -> int:
        return steps_of(candidate.genome, candidate.fidelity, data.n_rows(candidate.fidelity))

    def cost(stack: list[int]) -> tuple[float, float]:
        first = candidates[stack[0]]
        genomes = [widest[i] for i in stack]
        count = n_each or len(data.splits[first.folds])
        return estimator.cost(genomes, count, steps(first), data.n_rows(first.fidelity))

    widest = [
        replace(c.genome, inputs=tuple(set().union(*c.fold_inputs))) if c.fold_inputs else c.genome
        for c in candidates
    ]
    alone = [cost([i])[0] for i in range(len(candidates))]
    limit = min(LARGEST_TASK, max(SMALLEST_TASK, sum(alone) / n_tasks))
    kinds: dict[Hashable, list[int]] = defaultdict(list)
    for i in sorted(range(len(candidates)), key=alone.__getitem__):
        kinds[kind(candidates[i], steps(candidates[i]))].append(i)
    found: list[tuple[list[int], float]] = []
    for first, *others in kinds.values():
        found.append(([first], alone[first]))
        for i in others:
            stack, work = found[-1]
            joined, n_bytes = cost([*stack, i])
            # Padding and unused columns can cost more than sharing the calls saves.
            apart = candidates[i].genome.architecture.numbers == "whitened"
            if joined <= min(limit, work + alone[i]) and n_bytes <= data.memory and not apart:
                found[-1] = [*stack, i], joined
            else:
                found.append(([i], alone[i]))
    return found
