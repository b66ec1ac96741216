"""The three budgets, counted in work and never in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """fidelity : of the ladder and of the candidates that survive a race
    longest  : the most that tuning may lengthen a training by
    tasks    : how many tasks a round is cut into, if it has the work for them
    """

    population: int
    generations: int
    patience: int
    trials: int
    fidelity: float
    longest: float
    tasks: int
    subsets: int


EFFORTS = {
    "quick": Effort(8, 2, 2, trials=3, fidelity=0.5, longest=2.5, tasks=4, subsets=1023),
    "standard": Effort(16, 8, 3, trials=12, fidelity=1, longest=8, tasks=6, subsets=8191),
    "thorough": Effort(128, 25, 6, trials=96, fidelity=1.5, longest=16, tasks=48, subsets=65535),
}
