"""The three budgets, counted in work and never in seconds."""

import math
from dataclasses import dataclass, replace

SCORING_SHARE = 0.25
"""Of the islands and their children. Fewer find slightly larger models, which the tolerance holds
to the same loss."""


@dataclass(frozen=True, kw_only=True)
class Budget:
    """For the evolution of students. Work is in estimated nanoseconds.

    population : the children of a generation, on all islands together
    child_work : what an island may spend on a child, on average
    step_work  : what one step of the largest student may take
    last_steps : of Levenberg-Marquardt, for a finalist
    """

    population: int
    generations: int
    patience: int
    islands: int
    child_work: float
    step_work: float
    last_steps: int


@dataclass(frozen=True, kw_only=True)
class Effort:
    """`population`, `generations` and `patience` are for strategies that judge by the targets.

    work     : ends their evolution early where networks are large: parameters times fidelity
    fidelity : of the ladder and of the candidates that survive a race
    stride   : the share of its inputs that the ladder keeps from one rung to the next
    least_tuned : the share of the loss that a batch of trials has to gain for tuning to go on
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
    evolution: Budget
    least_tuned: float
    longest: float
    tasks: int
    subsets: int

    def for_scoring(self) -> "Effort":
        """For a nested fold, whose search gives no model and only shows what a search achieves."""
        budget = self.evolution
        islands = math.ceil(SCORING_SHARE * budget.islands)
        population = math.ceil(budget.population * islands / budget.islands)
        return replace(self, evolution=replace(budget, islands=islands, population=population))


EFFORTS = {
    "quick": Effort(
        population=6,
        generations=2,
        patience=2,
        trials=1,
        work=2.5e4,
        fidelity=0.5,
        stride=0.6,
        evolution=Budget(
            population=48,
            generations=10,
            patience=10,
            islands=2,
            child_work=4e5,
            step_work=1.2e7,
            last_steps=8,
        ),
        least_tuned=0.01,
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
        evolution=Budget(
            population=104,
            generations=20,
            patience=20,
            islands=4,
            child_work=5e5,
            step_work=2.4e7,
            last_steps=14,
        ),
        least_tuned=0.01,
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
        evolution=Budget(
            population=1024,
            generations=40,
            patience=15,
            islands=32,
            child_work=8e6,
            step_work=5e7,
            last_steps=40,
        ),
        least_tuned=0,
        longest=16.0,
        tasks=64,
        subsets=2**16 - 1,
    ),
}
