"""The gain from a second core, and from the recorded task times a projection to more workers."""

import heapq
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from experiments import tables
from experiments.kills import AUTONN
from testkit.processes import journal


def timed_search(table: str, *flags: str) -> tuple[float, list[dict]]:
    """The wall time of the whole command, and its finished tasks."""
    file, target = tables.DATA / tables.task(table)["file"], tables.task(table)["target"]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [*AUTONN, "search", file, "--target", target, "--out", folder, "--quiet", *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, journal(Path(folder), "task")


def projected(tasks: list[dict], serial: float, n_workers: int) -> float:
    """Seconds, if each round's tasks go to the next free worker, the longest first."""
    rounds = defaultdict(list)
    for task in tasks:
        rounds[task["round"]].append(task["seconds"])
    for seconds in rounds.values():
        workers = [0.0] * n_workers
        for each in sorted(seconds, reverse=True):
            heapq.heapreplace(workers, workers[0] + each)
        serial += max(workers)
    return serial


def project(label: str, tasks: list[dict], serial: float) -> None:
    one = projected(tasks, serial, 1)
    gains = ", ".join(
        f"{n} workers {one / projected(tasks, serial, n):.1f}x" for n in (2, 8, 16, 64)
    )
    print(
        f"{label}: {len(tasks)} tasks, serial share {serial / one:.1%}. "
        f"Projection, not measured: {gains}",
        flush=True,
    )


def standard():
    (one, tasks), (two, _) = (timed_search("adult", "--jobs", jobs) for jobs in "12")
    print(f"adult, standard: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f}x")
    project("adult, standard", tasks, one - sum(task["seconds"] for task in tasks))


def short():
    """A search of about 15 s, where starting Python and the workers counts."""
    (one, tasks), (two, _) = (timed_search("churn", "--jobs", jobs) for jobs in "12")
    print(f"churn, standard: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f}x")
    project("churn, standard", tasks, one - sum(task["seconds"] for task in tasks))


def thorough():
    """On two workers, so the time that neither of them spent on a task counts as serial."""
    wall, tasks = timed_search("wine_red", "--effort", "thorough", "--jobs", "2")
    project("wine_red, thorough", tasks, max(0, wall - projected(tasks, 0, 2)))


if __name__ == "__main__":
    for part in (short, standard, thorough):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
