"""From a search's options to finished models."""

from collections.abc import Sequence
from dataclasses import replace

from autonn.errors import AutoNNError
from autonn.execution.job import Priority, Round, Task
from autonn.model.committee import Committee
from autonn.model.predictor import Predictor, topology
from autonn.rounds import together
from autonn.strategies.genetic.picking import batches_of
from autonn.strategies.messages import Scored
from autonn.strategies.selection import Option, Selection
from autonn.training.cost_model import steps_of
from autonn.training.fine_tuning import FinishStudents, work_of_finalists
from autonn.training.refit import Recipe, Refit
from autonn.training.teacher import Teacher, labelled_by
from autonn.training.training_set import TrainingSet
from autonn.training.transfer import TransferRows

Models = dict[Option, Predictor]
"""Those of a selection's options that there was time for, and that did not diverge."""


def recipe_for(training: TrainingSet, scored: Scored) -> Recipe:
    """A committee is bagged where training was best stopped early."""
    genome, fit = scored.genome, scored.result.fit
    size = genome.members(training.spec.committee)
    early = fit.overfitted or bool(genome.training.patience)
    bagging = "committee" if early and size > 1 and "committee" in training.data.splits else None
    return Recipe([genome], scored.candidate.fidelity, fit, size, bagging)


def train_committee(
    training: TrainingSet, recipe: Recipe, priority: Priority
) -> Round[Committee | None]:
    n_rows = len(training.data.Y)
    steps = steps_of(recipe.genomes[0], recipe.fidelity, n_rows)
    work = training.cost_model.cost(recipe.genomes, recipe.size, steps, n_rows).nanoseconds
    (answer,) = yield [Task(Refit(recipe), training.data, training.name, work, priority)]
    return answer and answer.committee


def predictor_of(training: TrainingSet, option: Option, committee: Committee) -> Predictor:
    problem, genome, n_rows = training.problem, option.genome, len(training.data.Y)
    return Predictor(
        encoder=training.encoder.only(genome.inputs),
        committee=committee,
        topology=topology(
            genome.architecture,
            len(genome.inputs),
            problem.target.n_outputs,
            n_rows,
            bool(training.power),
            genome.constructs,
        ),
        parameters=committee.parameters(n_rows),
        cost=problem.spec.cost(genome.inputs),
        loss=option.loss,
        fillers=[training.fillers[i] for i in genome.inputs if i in training.fillers],
    )


def train_model(
    training: TrainingSet, scored: Scored, priority: Priority = Priority.NORMAL, again: bool = False
) -> Round[Predictor | None]:
    """On all of the training set's rows. None if it diverged, or if there was no time for it.

    again : whether to do it as validation did: with other seeds, and each network on one fold
    """
    recipe = recipe_for(training, scored)
    if again:
        recipe = replace(recipe, bagging="search", seed=recipe.seed + 1)
    committee = yield from train_committee(training, recipe, priority)
    return predictor_of(training, Option(scored), committee) if committee else None


def train_options(training: TrainingSet, selection: Selection) -> Round[Models]:
    ordinary = yield from train_ordinary(training, selection)
    return (yield from with_students(training, selection, ordinary))


def train_ordinary(training: TrainingSet, selection: Selection) -> Round[Models]:
    """The options that learn from the targets alone. The teacher is always among them."""
    ordinary = [each for each in selection.options if each.student is None]
    trained = yield from together(
        train_model(training, each.scored, priority_of([each], selection)) for each in ordinary
    )
    models = {each: model for each, model in zip(ordinary, trained, strict=True) if model}
    return needing(models, selection.teacher)


def with_students(training: TrainingSet, selection: Selection, models: Models) -> Round[Models]:
    """In the order of the options. The pick and the reference are always among them."""
    if any(each.student for each in selection.options):
        models = models | (
            yield from train_students(training, selection, models[selection.teacher])
        )
    ordered = {each: models[each] for each in selection.options if each in models}
    return needing(ordered, selection.pick, selection.reference)


def needing(models: Models, *options: Option) -> Models:
    if not all(each in models for each in options):
        raise AutoNNError("Every network diverged. Lower the space's learning_rate.")
    return models


def train_students(training: TrainingSet, selection: Selection, model: Predictor) -> Round[Models]:
    rows = TransferRows.of(training.data, selection.likeliest, split=None)
    teacher = Teacher(rows, model.committee, selection.teacher.genome.inputs)
    transfer = yield from labelled_by(teacher, training.name, Priority.MUST_FINISH)
    assert transfer
    options = {each.student: each for each in selection.options if each.student}
    own, steps = selection.pick.student, training.spec.effort.evolution.last_steps
    batches = ([[own]] if own else []) + batches_of([each for each in options if each is not own])
    answers = yield [
        Task(
            FinishStudents(batch, steps, selection.teacher.threshold),
            transfer,
            transfer.name,
            work_of_finalists(batch),
            priority_of([options[each] for each in batch], selection),
        )
        for batch in batches
    ]
    return {
        options[student]: predictor_of(training, options[student], committee)
        for batch, answer in zip(batches, answers, strict=True)
        if answer
        for student, committee in zip(batch, answer.committees, strict=True)
        if committee
    }


def priority_of(options: Sequence[Option], selection: Selection) -> Priority:
    needed = {selection.pick, selection.reference, selection.teacher}.intersection(options)
    return Priority.MUST_FINISH if needed else Priority.NORMAL
