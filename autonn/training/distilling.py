"""Answers what evolution and the pick ask, against a reference that never saw one fold."""

from dataclasses import replace

from autonn.execution.job import Priority, Round, Task
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.picking import Picking
from autonn.strategies.messages import HELD_BACK
from autonn.strategies.selection import Selection
from autonn.training.breeding import Breed
from autonn.training.fine_tuning import Validation, teachers_result, work_of_finalists
from autonn.training.finishing import recipe_for, train_committee
from autonn.training.history import Log
from autonn.training.teacher import Teacher, TransferSet, labelled_by
from autonn.training.training_set import TrainingSet
from autonn.training.transfer import TransferRows


def teach(training: TrainingSet, found: Selection) -> Round[TransferSet | None]:
    """None if the teacher diverged."""
    reference = found.teacher.scored
    recipe = replace(recipe_for(training, reference), bagging=HELD_BACK, blind=True)
    if (committee := (yield from train_committee(training, recipe, Priority.NORMAL))) is None:
        return None
    rows = TransferRows.of(training.data, found.likeliest, HELD_BACK)
    teacher = Teacher(rows, committee, reference.genome.inputs)
    return (yield from labelled_by(teacher, training.name, Priority.NORMAL))


def evolve(evolution: Evolution, transfer: TransferSet, log: Log) -> Round[None]:
    evolution.teacher = teachers_result(transfer, evolution.found.teacher.threshold)
    while batch := evolution.ask():
        # The longest come last, and are to start first.
        offspring = yield [
            Task(Breed(each), transfer, transfer.name, i) for i, each in enumerate(batch)
        ]
        log.add_trials(evolution, [trial for each in offspring for trial in each.trials])
        evolution.tell(offspring)


def validate(picking: Picking, transfer: TransferSet) -> Round[None]:
    while batch := picking.ask():
        tasks = [
            Task(Validation(each), transfer, transfer.name, work_of_finalists(each.finalists))
            for each in batch
        ]
        picking.tell((yield tasks))
