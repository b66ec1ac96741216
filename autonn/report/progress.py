"""Progress on stderr: a live line in a terminal, and plain log lines anywhere else."""

import sys
import time
from contextlib import suppress
from typing import Any, Self

from autonn.report.terminal import printable
from autonn.report.wording import counted, number

LOG_SECONDS = 5


def described(progress: dict[str, Any]) -> str:
    parts = [
        progress["stage"],
        f"generation {progress['generation']}",
        counted(progress["evaluations"], "evaluation"),
    ]
    if progress["loss"] is not None:
        parts.append(
            f"best search loss {number(progress['loss'])} "
            f"with {counted(len(progress['inputs']), 'input')}"
        )
    if progress["seconds_left"] is not None:
        parts.append(f"{progress['seconds_left']:.0f} s left")
    return f"{progress['target']}: {', '.join(parts)}"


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
            if self.verbose:
                print(printable(line), file=sys.stderr, flush=True)

    def begin(self, problem: Any) -> None:
        classes = problem.target.classes
        task = f"classification ({len(classes)} classes)" if classes else "regression"
        size = f"{counted(len(problem.rows), 'row')} and {counted(len(problem.columns), 'input')}"
        self.say(f"{problem.target.name}: {task} on {size}; assessment: {problem.method}")

    def show(self, progress: Any) -> None:
        if not self.verbose:
            return
        elapsed = time.monotonic() - self.started
        line = f"[{elapsed:5.1f} s] {described(vars(progress))}"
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
