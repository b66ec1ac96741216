"""The list of strategies."""

from autonn.strategies.auto import Auto
from autonn.strategies.classic.forward import Forward
from autonn.strategies.classic.sampling import Random
from autonn.strategies.classic.sizing import AutoMlp, Grow, Prune
from autonn.strategies.classic.switches import Switches
from autonn.strategies.classic.wrappers import Backward, BestFirst, Exhaustive, Greedy
from autonn.strategies.reference.strategy import Reference
from autonn.strategies.space import Space
from autonn.strategies.strategy import Strategy

STRATEGIES: dict[str, type[Strategy]] = {
    "genetic": Reference,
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


def strategy_for(name: str, space: Space) -> type[Strategy]:
    """Without the scout there is no reference, so `genetic` evolves against the real targets."""
    return Switches if name == "genetic" and not space.scout else STRATEGIES[name]
