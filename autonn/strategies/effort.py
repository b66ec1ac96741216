"""The three budgets, counted in work and never in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """fidelity : of the ladder and of the candidates that survive a race
    stride   : the share of its inputs that the ladder keeps from one rung to the next
    doubled  : the largest rung that is also scored as one shared set
    longest  : the most that tuning may lengthen a training by
    tasks    : how many tasks a round is cut into, if it has the work for them
    subsets  : the most input sets that an exhaustive search takes on
    """

    population: int
    generations: int
    patience: int
    trials: int
    fidelity: float
    stride: float
    doubled: int
    longest: float
    tasks: int
    subsets: int


EFFORTS = {
    "quick": Effort(6, 2, 2, 2, 0.5, stride=0.6, doubled=12, longest=2.5, tasks=4, subsets=1023),
    "standard": Effort(16, 8, 3, 12, 1, stride=0.78, doubled=150, longest=8, tasks=6, subsets=8191),
    "thorough": Effort(
        128, 25, 6, 96, 1.5, stride=0.85, doubled=150, longest=16, tasks=48, subsets=65535
    ),
}
