"""The truly linear models that compete: ridge or logistic regression, on ever more inputs.

They choose their own inputs, since they can use what networks cannot: a weak column beside one with
a long tail, or hundreds that each say little. Where one straight line dwarfs all else, the rest is
below what descent can resolve, so the same regression is also tried on straight pieces.
"""

import math

from autonn.networks.stack import LINEAR, PIECEWISE
from autonn.strategies.choice import choose
from autonn.strategies.evaluations import Evaluations
from autonn.strategies.messages import Candidate, Extras, Plan, Scored, order
from autonn.strategies.reference.ranking import Ranking, per_fold
from autonn.strategies.spec import SearchSpec

HOPELESS, SURELY = 0.1, 2
"""No path is tried if the first linear models trail the network by this share, and these errors."""
EVERY_SIZE, GROWTH, STEEP_FROM = 6, 1.5, 40
"""Each size is tried up to the first. Sizes then grow by the second, from the third by twice it."""
MOST_PIECEWISE = 30
"""Inputs for straight pieces, each of which brings 17 features."""


class LinearPath:
    def __init__(self, spec: SearchSpec, evaluations: Evaluations) -> None:
        self.spec, self.evaluations = spec, evaluations
        self.scored: list[Scored] = []
        self.piecewise: list[Scored] = []

    def walk(self, network: Scored) -> Plan[None]:
        """`network` is the best so far. Its inputs are tried first, and all inputs."""
        spec = self.spec
        base = spec.candidate(range(spec.n_inputs), LINEAR, extras=Extras.BLOCK_LOSSES)
        twin = network.candidate.but(architecture=LINEAR)
        first = [twin, base] if spec.cap == spec.n_inputs else [twin]
        self.scored = yield from self.evaluations.score(first)
        yield from self.in_pieces([twin])
        best = min(self.scored + self.piecewise, key=order)
        allowed = max(HOPELESS * abs(network.loss), SURELY * best.result.error(network.result))
        if best.loss - network.loss > allowed:
            self.scored = self.scored[:1]
            return
        ranking = Ranking((yield from self.evaluations.forward_regression(curved=False)).orders)
        path = [per_fold(spec, base, ranking, size) for size in self.sizes()]
        self.scored += yield from self.evaluations.score(path)
        few = per_fold(spec, base, ranking, min(spec.cap, MOST_PIECEWISE))
        yield from self.in_pieces([few, *(each.candidate for each in self.linear_finalists()[:1])])

    def in_pieces(self, candidates: list[Candidate]) -> Plan[None]:
        """For numbers only: no probability has a term that dwarfs the others."""
        if not self.spec.classify and "bins" in self.spec.space.numbers:
            small = [each for each in candidates if len(each.genome.inputs) <= MOST_PIECEWISE]
            reshaped = (each.but(architecture=PIECEWISE) for each in small)
            self.piecewise += yield from self.evaluations.score(reshaped)

    def sizes(self) -> list[int]:
        sizes = [max(1, len(self.spec.keep))]
        while (size := sizes[-1]) < self.spec.cap:
            growth = 1 if size < EVERY_SIZE else GROWTH if size < STEEP_FROM else 2 * GROWTH
            sizes.append(min(self.spec.cap, max(size + 1, round(size * growth))))
        return sizes

    def finalists(self) -> list[Scored]:
        return self.linear_finalists() + sorted(self.piecewise, key=order)[:1]

    def linear_finalists(self) -> list[Scored]:
        """The path's own pick, and the lines on the network's inputs and on all."""
        scored = [each for each in self.scored if math.isfinite(each.loss)]
        return [choose(scored, self.spec), min(scored, key=order), *scored[:2]] if scored else []
