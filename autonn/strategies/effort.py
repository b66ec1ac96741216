"""The three budgets, counted in work and never in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """work     : ends evolution early where networks are large: parameters times fidelity
    fidelity : of the ladder and of the candidates that survive a race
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
    work: float
    fidelity: float
    stride: float
    doubled: int
    longest: float
    tasks: int
    subsets: int


EFFORTS = {
    "quick":    Effort(  6,  2, 2,  1, 2.5e4, 0.5, 0.60,  12,  2.5,  4,  1023),
    "standard": Effort( 16,  8, 3, 10, 2.0e5, 1.0, 0.75,  24,  8.0,  6,  8191),
    "thorough": Effort(256, 25, 8, 96, 3.0e7, 1.5, 0.85, 150, 16.0, 64, 65535),
}  # fmt: skip
