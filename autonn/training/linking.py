"""Whether counts or amounts are better learnt by their logarithm, as validation shows."""

from autonn.execution.job import Round
from autonn.networks.stack import LINEAR
from autonn.problem.amounts import POISSON
from autonn.rounds import together
from autonn.strategies.messages import Extras
from autonn.training.driver import evaluate
from autonn.training.training_set import TrainingSet

MOST_INPUTS = 600
"""With more, models on all inputs are too slow and too poor to tell."""
MANY_ZEROS, FORGIVEN_ERRORS = 0.05, 1
"""Among counts with this share of zeros a straight line is apt to go below them, so there the log
link is taken unless it is worse by so many standard errors."""
NEEDED_ERRORS = 2
"""Elsewhere it has to be clearly better: it magnifies far rows, which validation seldom holds."""


def with_best_link(training: TrainingSet) -> Round[TrainingSet]:
    """A few models on all inputs are tried with each. With an exposure there is no choice."""
    power, spec = training.problem.power, training.spec
    if power == training.power or not spec.space.scout or spec.n_inputs > MOST_INPUTS:
        return training
    space, both = spec.space, (training, training.linked(power))
    shapes = [space.start(), *[LINEAR] * space.has_linear]
    shapes += [space.shape(space.start(), numbers="log", depth=0)] * ("log" in space.numbers)
    candidates = [
        spec.candidate(range(spec.n_inputs), shape, extras=Extras.BLOCK_LOSSES, must_finish=True)
        for shape in shapes
    ]
    results = yield from together(evaluate(candidates, each) for each in both)
    plain, logged = (min(each, key=lambda result: result.loss) for each in results)
    is_sparse = power == POISSON and (training.rules.truth == 0).mean() > MANY_ZEROS
    errors = FORGIVEN_ERRORS if is_sparse else -NEEDED_ERRORS
    return both[1] if logged.loss < plain.loss + errors * logged.error(plain) else training
