"""How a search ended: the models that it offers, and the one that it picked."""

from dataclasses import dataclass

from autonn.results.findings import StoppedBy
from autonn.strategies.genetic.finalists import Finalist
from autonn.strategies.messages import Genome, Inputs, Scored


@dataclass(frozen=True, eq=False)
class Option:
    """A model that has yet to be trained on all rows.

    student  : what learns from the teacher; None for a model that learns from the targets
    expected : a student's loss on the teacher's scale; `scored` has that on the held-back rows
    """

    scored: Scored
    student: Finalist | None = None
    expected: float | None = None

    @property
    def loss(self) -> float:
        return self.scored.loss if self.expected is None else self.expected

    @property
    def genome(self) -> Genome:
        return self.scored.genome

    @property
    def threshold(self) -> float | None:
        return self.scored.result.fit.threshold

    def n_weights(self, committee: int) -> int:
        """As the search's own rows encode its inputs. A student stands alone."""
        members = 1 if self.student else self.genome.members(committee)
        return members * self.scored.result.parameters


@dataclass(frozen=True)
class Selection:
    """options      : all points of the fronts, with the next three among them
    teacher      : the best that learnt from the targets alone; mostly it is the reference too
    network      : the teacher, or where that is the constant model a network on likely inputs
    ranking      : the inputs, likeliest first
    fold_rankings : each fold's own, if the strategy knows them
    """

    options: list[Option]
    pick: Option
    reference: Option
    teacher: Option
    network: Scored
    ranking: list[int]
    fold_rankings: list[list[int]]
    stopped_by: StoppedBy

    @property
    def inputs(self) -> Inputs:
        return self.pick.genome.inputs

    @property
    def likeliest(self) -> Inputs:
        """The teacher's inputs, by their ranking."""
        own = set(self.network.genome.inputs)
        return tuple(i for i in self.ranking if i in own)

    @property
    def fold_choices(self) -> list[list[int]]:
        """What each fold would have taken by itself, of as many inputs as the pick has."""
        return [ranking[: len(self.inputs)] for ranking in self.fold_rankings if self.inputs]
