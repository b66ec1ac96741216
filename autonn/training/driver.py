"""Answers what a strategy asks, as tasks for the pool."""

from collections.abc import Sequence

from autonn.execution.job import Priority, Round, Task
from autonn.rounds import Pending, complete
from autonn.strategies.messages import Candidate, RankInputs, Relevance, Result
from autonn.strategies.planner import Planner
from autonn.training.evaluation import Evaluate
from autonn.training.history import Log
from autonn.training.ranking import Rank
from autonn.training.stacking import stacks
from autonn.training.training_set import TrainingSet


def follow(planner: Planner, training: TrainingSet, log: Log) -> Round[None]:
    """Ask and tell until the planner has no more to ask."""
    while batch := planner.ask():
        candidates = [each for each in batch if isinstance(each, Candidate)]
        results = Pending(evaluate(candidates, training))
        rankings = Pending(rank([each for each in batch if isinstance(each, RankInputs)], training))
        yield from complete(results, rankings)
        log.add(planner, candidates, results.result)
        scored, ranked = iter(results.result), iter(rankings.result)
        answers = [next(scored) if isinstance(each, Candidate) else next(ranked) for each in batch]
        planner.tell(answers)


def evaluate(candidates: Sequence[Candidate], training: TrainingSet) -> Round[list[Result]]:
    batches, tasks = stacks(candidates, training), []
    for batch in batches:
        job = Evaluate([candidates[i] for i in batch.places])
        priority = Priority.MUST_FINISH if job.candidates[0].must_finish else Priority.NORMAL
        tasks.append(Task(job, training.data, training.name, batch.work, priority))
    results: dict[int, Result] = {}
    for batch, answer in zip(batches, (yield tasks), strict=True):
        results.update(zip(batch.places, answer, strict=True))
    return [results[i] for i in range(len(candidates))]


def rank(questions: Sequence[RankInputs], training: TrainingSet) -> Round[list[Relevance]]:
    """It is quick, so even a run with no time left gets its ranking."""
    data, name = training.data, training.name
    return (yield [Task(Rank(each), data, name, 0, Priority.MUST_FINISH) for each in questions])
