"""Keeps one of each set of near-copies, the cheapest, unless their small difference matters."""

from autonn.strategies.evaluations import Evaluations
from autonn.strategies.messages import Candidate, Inputs, Plan, Scored
from autonn.strategies.spec import SearchSpec

ERRORS, ALWAYS, NEVER = 2, 0.01, 0.08
"""Merging may cost this many standard errors; always the first share of the loss, and never the
second. Neighbouring wavelengths are near-copies too, and there the difference is the signal."""
MOST_SINGLY = 8
"""If merging all costs too much, up to this many copies are tried one by one."""


class Merger:
    """`substitutes` gives, for each input that has been merged, the one that stands for it."""

    def __init__(self, spec: SearchSpec, evaluations: Evaluations) -> None:
        self.spec, self.evaluations = spec, evaluations
        self.substitutes: dict[int, int] = {}

    def merged(self, pick: Scored) -> Plan[Scored]:
        proposed, best = self.proposed(pick.genome.inputs), pick
        singly = [{i: j} for i, j in proposed.items()] if 1 < len(proposed) <= MOST_SINGLY else []
        for step in [proposed, *singly] if proposed else ():
            trial = substituted(pick.candidate, self.substitutes | step)
            (scored,) = yield from self.evaluations.score([trial])
            level = abs(pick.loss)
            allowed = min(
                max(ERRORS * scored.result.error(pick.result), ALWAYS * level), NEVER * level
            )
            if scored.loss - pick.loss <= allowed:
                best = scored
                self.substitutes |= step
            if self.substitutes == proposed:
                break
        return best

    def proposed(self, inputs: Inputs) -> dict[int, int]:
        """Of equally cheap copies, one that is there already stays: the first in the table."""
        copies, chosen, found = self.spec.near_copies(inputs), set(inputs), dict[int, int]()
        for i in sorted(copies.keys() - set(self.spec.keep), reverse=True):
            chosen.remove(i)
            costs = {
                j: (self.spec.cost(tuple(chosen | {j})), j not in chosen) for j in (i, *copies[i])
            }
            chosen.add(cheapest := min(costs, key=costs.__getitem__))
            if cheapest != i:
                found = {old: cheapest if new == i else new for old, new in found.items()}
                found[i] = cheapest
        return found


def substituted(candidate: Candidate, substitutes: dict[int, int]) -> Candidate:
    inputs = candidate.genome.inputs
    return candidate.but(inputs=tuple(sorted({substitutes.get(i, i) for i in inputs})))
