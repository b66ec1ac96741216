"""The list of strategies."""

from autonn.strategies.forward import Forward
from autonn.strategies.genetic import Genetic
from autonn.strategies.strategy import Strategy

STRATEGIES: dict[str, type[Strategy]] = {"genetic": Genetic, "forward": Forward}
