"""The list of strategies."""

from autonn.strategies.auto import Auto
from autonn.strategies.forward import Forward
from autonn.strategies.genetic import Genetic
from autonn.strategies.sampling import Random
from autonn.strategies.sizing import AutoMlp, Grow, Prune
from autonn.strategies.strategy import Strategy
from autonn.strategies.wrappers import Backward, BestFirst, Exhaustive, Greedy

STRATEGIES: dict[str, type[Strategy]] = {
    "genetic": Genetic,
    "forward": Forward,
    "greedy": Greedy,
    "backward": Backward,
    "best-first": BestFirst,
    "exhaustive": Exhaustive,
    "random": Random,
    "automlp": AutoMlp,
    "grow": Grow,
    "prune": Prune,
    "auto": Auto,
}
