"""Work in rounds, written as generators: yield a batch, and be sent its answers."""

from collections.abc import Generator, Iterable
from itertools import islice
from typing import Any, Generic, TypeVar

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")
T = TypeVar("T")


def together(
    plans: Iterable[Generator[list[Ask], list[Answer], T]],
) -> Generator[list[Ask], list[Answer], list[T]]:
    """Advance several plans side by side, their batches joined into one. Returns what each does."""
    running = dict(enumerate(plans))
    answers: dict[int, list[Answer] | None] = dict.fromkeys(running)
    returned: dict[int, T] = {}
    while True:
        batches = {}
        for i, answer in answers.items():
            try:
                batches[i] = running[i].send(answer)  # type: ignore[arg-type]
            except StopIteration as end:
                returned[i] = end.value
        if not batches:
            return [returned[i] for i in running]
        joined = iter((yield [ask for batch in batches.values() for ask in batch]))
        answers = {i: list(islice(joined, len(batch))) for i, batch in batches.items()}


class Pending(Generic[T]):
    """A plan that has yet to run. After `complete`, `result` is what it returned."""

    result: T

    def __init__(self, plan: Generator[list[Any], list[Any], T]) -> None:
        self.plan = plan


def complete(*pending: Pending[Any]) -> Generator[list[Any], list[Any], None]:
    """`together`, for plans that return different things."""
    results = yield from together(each.plan for each in pending)
    for each, result in zip(pending, results, strict=True):
        each.result = result
