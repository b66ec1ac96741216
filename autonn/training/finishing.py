"""From a search's candidates to finished models."""

from dataclasses import replace

from autonn.errors import AutoNNError
from autonn.execution.job import Priority, Round, Task
from autonn.model.predictor import Predictor, topology
from autonn.rounds import together
from autonn.strategies.messages import Scored
from autonn.strategies.refinement import Selection
from autonn.training.cost_model import steps_of
from autonn.training.refit import Recipe, Refit
from autonn.training.training_set import TrainingSet


def recipe_for(training: TrainingSet, scored: Scored) -> Recipe:
    """A committee is bagged where training was best stopped early. A linear model needs none."""
    genome, fit = scored.genome, scored.result.fit
    if genome.architecture.is_solved:
        return Recipe([genome], scored.candidate.fidelity, fit, size=1)
    early = fit.overfitted or bool(genome.training.patience)
    bagging = "committee" if early and "committee" in training.data.splits else None
    return Recipe([genome], scored.candidate.fidelity, fit, training.problem.committee, bagging)


def train_model(
    training: TrainingSet, scored: Scored, priority: Priority = Priority.NORMAL, again: bool = False
) -> Round[Predictor | None]:
    """On all of the training set's rows. None if it diverged, or if there was no time for it.

    again : whether to do it as validation did: with other seeds, and each network on one fold
    """
    problem, genome, fidelity = training.problem, scored.genome, scored.candidate.fidelity
    recipe = recipe_for(training, scored)
    if again:
        recipe = replace(recipe, bagging="search", seed=recipe.seed + 1)
    n_rows = len(training.data.Y)
    cost = training.cost_model.cost(
        [genome], recipe.size, steps_of(genome, fidelity, n_rows), n_rows
    )
    task = Task(Refit(recipe), training.data, training.name, cost.nanoseconds, priority)
    (answer,) = yield [task]
    if answer is None or answer.committee is None:
        return None
    return Predictor(
        encoder=training.encoder.only(genome.inputs),
        committee=answer.committee,
        topology=topology(
            genome.architecture, len(genome.inputs), problem.target.n_outputs, n_rows
        ),
        parameters=answer.committee.parameters(n_rows),
        cost=problem.spec.cost(genome.inputs),
        loss=scored.loss,
    )


def train_pick(training: TrainingSet, pick: Scored) -> Round[Predictor]:
    """A model that the run cannot do without."""
    model = yield from train_model(training, pick, Priority.MUST_FINISH)
    if model is None:
        raise AutoNNError("Every network diverged. Lower the space's learning_rate.")
    return model


def train_front(training: TrainingSet, selection: Selection) -> Round[list[Predictor]]:
    """The pick, and before it those of the smaller models that there was time for."""
    smaller = [train_model(training, scored) for scored in selection.front[:-1]]
    models = yield from together([*smaller, train_pick(training, selection.pick)])
    return [model for model in models if model]
