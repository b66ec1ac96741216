"""The base of all strategies, and the one result that each ends with."""

from dataclasses import dataclass, field

from autonn.networks.stack import Architecture
from autonn.results.findings import StoppedBy
from autonn.strategies.messages import Inputs, Plan, Scored, order
from autonn.strategies.planner import Planner
from autonn.strategies.spec import SearchSpec

N_FINALISTS = 4
"""The best few of the front; among them is the smallest that does about as well as the best."""
LEAST_LEAD = 2
"""Standard errors by which even a lone candidate has to beat the constant model."""


@dataclass(frozen=True)
class SearchResult:
    """finalists     : what is worth confirming
    front         : the best at each cost, cheapest first
    ranking       : the inputs, likeliest first
    required_lead : the standard errors by which a finalist has to beat the constant model
    trim_to       : how far a network may be trimmed of weak inputs; None if it has to stay whole
    distils       : whether the winner is only the reference, which students are to follow
    fold_rankings : each fold's own ranking
    """

    finalists: list[Scored]
    front: list[Scored]
    ranking: list[int]
    generation: int
    stopped_by: StoppedBy
    required_lead: float
    trim_to: int | None = None
    distils: bool = False
    fold_rankings: list[list[int]] = field(default_factory=list)


class Strategy(Planner):
    """A way of searching for inputs and an architecture."""

    nests = False
    """Whether its candidates use the splits "parts" and "part0", "part1" and "part2"."""

    def __init__(self, spec: SearchSpec) -> None:
        super().__init__(spec)
        self.stopped_by: StoppedBy = "finished"
        self.ranking = list(range(spec.n_inputs))

    @classmethod
    def check(cls, spec: SearchSpec) -> None:
        """Refuse, before any training, a problem that this strategy cannot take on."""

    def result(self) -> SearchResult:
        """As things stand: a time limit may end the search after any round."""
        front = self.evaluations.front()
        return SearchResult(
            finalists=front[-N_FINALISTS:],
            front=front,
            ranking=self.ranking,
            generation=self.generation,
            stopped_by=self.stopped_by,
            required_lead=max(LEAST_LEAD, self.evaluations.chance_lead()),
        )

    def leaders(self) -> list[Scored]:
        """The best so far of each size, for whoever watches."""
        return self.evaluations.front()

    def all_allowed(self) -> Plan[Inputs]:
        """Every input, or under a cap the likeliest."""
        if self.spec.cap < self.spec.n_inputs:
            self.ranking = (yield from self.evaluations.forward_regression()).ranking
        return self.spec.first(self.ranking)

    def best_architecture(self, inputs: Inputs) -> Plan[Architecture]:
        """Which of the space's representatives does best on `inputs`."""
        shapes = self.spec.space.representatives(self.spec.effort.population // 2)
        scored = yield from self.score(self.spec.candidate(inputs, shape) for shape in shapes)
        return shapes[min(range(len(shapes)), key=lambda i: order(scored[i]))]
