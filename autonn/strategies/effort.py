"""The three budgets, counted in work and never in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Effort:
    """work     : ends evolution early where networks are large: parameters times fidelity
    fidelity : of the ladder and of the candidates that survive a race
    stride   : the share of its inputs that the ladder keeps from one rung to the next
    largest_shared : the largest rung that is also scored as one shared set
    longest  : the most that tuning may lengthen a training by
    tasks    : how many tasks a round is cut into, if it has the work for them
    subsets  : the most input sets that an exhaustive search takes on
    """

    population: int
    generations: int
    patience: int
    trials: int
    work: float
    fidelity: float
    stride: float
    largest_shared: int
    longest: float
    tasks: int
    subsets: int


EFFORTS = {
    "quick": Effort(
        population=6,
        generations=2,
        patience=2,
        trials=1,
        work=2.5e4,
        fidelity=0.5,
        stride=0.6,
        largest_shared=12,
        longest=2.5,
        tasks=4,
        subsets=2**10 - 1,
    ),
    "standard": Effort(
        population=16,
        generations=8,
        patience=3,
        trials=10,
        work=2e5,
        fidelity=1.0,
        stride=0.75,
        largest_shared=24,
        longest=8.0,
        tasks=6,
        subsets=2**13 - 1,
    ),
    "thorough": Effort(
        population=256,
        generations=25,
        patience=8,
        trials=96,
        work=3e7,
        fidelity=1.5,
        stride=0.85,
        largest_shared=150,
        longest=16.0,
        tasks=64,
        subsets=2**16 - 1,
    ),
}
