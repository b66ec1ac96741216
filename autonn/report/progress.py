"""Progress on stderr: a live line in a terminal, and plain log lines anywhere else."""

import sys
import time
from contextlib import suppress
from typing import Any, Self

from autonn.errors import printable
from autonn.report.wording import counted, number
from autonn.results.progress import Progress, Started

LOG_SECONDS = 5
"""A log gets a line for each stage, and within a stage one this often."""


def opening(started: Started) -> str:
    task = f"classification ({started.n_classes} classes)" if started.n_classes else "regression"
    size = f"{counted(started.n_rows, 'row')} and {counted(started.n_inputs, 'input')}"
    return f"{started.target}: {task} on {size}; assessment: {started.assessment}"


def described(progress: Progress) -> str:
    parts = [
        progress.stage,
        f"generation {progress.generation}",
        counted(progress.evaluations, "evaluation"),
    ]
    if progress.loss is not None:
        inputs = counted(len(progress.inputs), "input")
        parts.append(f"best search loss {number(progress.loss)} with {inputs}")
    if progress.seconds_left is not None:
        parts.append(f"{progress.seconds_left:.0f} s left")
    return f"{progress.target}: {', '.join(parts)}"


class Display:
    """Never fails: a run goes on when its terminal has gone."""

    def __init__(self, verbose: int) -> None:
        self.verbose, self.started = verbose, time.monotonic()
        self.lines: dict[str, str] = {}
        self.logged: dict[str, tuple[str, float]] = {}
        self.live: Any = None

    def __enter__(self) -> Self:
        if self.verbose and sys.stderr and sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            self.live = Live(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, SystemExit):
            if self.live:
                self.live.stop()

    def say(self, line: str) -> None:
        with suppress(OSError):
            print(printable(line), file=sys.stderr, flush=True)

    def show(self, progress: Started | Progress) -> None:
        if not self.verbose:
            return
        if isinstance(progress, Started):
            return self.say(opening(progress))
        elapsed = time.monotonic() - self.started
        line = f"[{elapsed:5.1f} s] {described(progress)}"
        if self.live:
            from rich.text import Text

            self.lines[progress.target] = printable(line)
            with suppress(OSError, SystemExit):
                self.live.start()
                self.live.update(Text("\n".join(self.lines.values())), refresh=True)
            return
        stage, when = self.logged.get(progress.target, ("", 0))
        if stage != progress.stage or elapsed - when >= LOG_SECONDS:
            self.logged[progress.target] = progress.stage, elapsed
            self.say(line)
