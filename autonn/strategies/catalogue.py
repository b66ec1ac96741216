"""The list of strategies."""

from autonn.strategies.auto import Auto
from autonn.strategies.classic.forward import Forward
from autonn.strategies.classic.sampling import Random
from autonn.strategies.classic.sizing import AutoMlp, Grow, Prune
from autonn.strategies.classic.wrappers import Backward, BestFirst, Exhaustive, Greedy
from autonn.strategies.genetic.strategy import Genetic
from autonn.strategies.strategy import Strategy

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
