"""Answers what evolution and the pick ask, against a reference that never saw one fold."""

from dataclasses import replace

from autonn.execution.job import Priority, Round, Task
from autonn.strategies.genetic.evolution import Evolution
from autonn.strategies.genetic.picking import Picking
from autonn.strategies.messages import HELD_BACK
from autonn.strategies.selection import Selection
from autonn.training.breeding import Breed
from autonn.training.finishing import recipe_for, train_committee
from autonn.training.graduation import Examination, work_of_finalists
from autonn.training.history import Log
from autonn.training.lessons import Lessons, Teacher, lessons_from
from autonn.training.training_set import TrainingSet
from autonn.training.transfer import TransferRows


def teach(training: TrainingSet, found: Selection) -> Round[Lessons | None]:
    """None if the teacher diverged."""
    reference = found.teacher.scored
    recipe = replace(recipe_for(training, reference), bagging=HELD_BACK, blind=True)
    if (committee := (yield from train_committee(training, recipe, Priority.NORMAL))) is None:
        return None
    rows = TransferRows.of(training.data, found.likeliest, HELD_BACK)
    teacher = Teacher(rows, committee, reference.genome.inputs)
    return (yield from lessons_from(teacher, training.name, Priority.NORMAL))


def evolve(evolution: Evolution, lessons: Lessons, log: Log) -> Round[None]:
    while batch := evolution.ask():
        harvests = yield [Task(Breed(each), lessons, lessons.name, each.work) for each in batch]
        log.add_trials(evolution, [trial for each in harvests for trial in each.trials])
        evolution.tell(harvests)


def examine(picking: Picking, lessons: Lessons) -> Round[None]:
    while batch := picking.ask():
        tasks = [
            Task(Examination(each), lessons, lessons.name, work_of_finalists(each.finalists))
            for each in batch
        ]
        picking.tell((yield tasks))
