"""A run in the foreground: its progress goes to stderr, and Ctrl-C or SIGTERM cancels it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autonn.execution.cancel import CancelToken
from autonn.report.progress import Display
from autonn.results.findings import Findings
from autonn.run.request import Request
from autonn.run.workflow import Run


@dataclass(frozen=True)
class Outcome:
    """`signal` is the one that cancelled the run, for the caller to pass on if it should."""

    findings: list[Findings]
    signal: int | None


def run_in_foreground(request: Request) -> Outcome:
    run = Run(request)
    with (
        Display(request.settings.verbose) as display,
        CancelToken(run.folder.stop if run.folder else None) as token,
        cancelling(token) as received,
    ):
        findings = run.execute(display.show, token)
    return Outcome(findings, received[0] if received else None)


@contextmanager
def cancelling(token: CancelToken) -> Iterator[list[int]]:
    """The first Ctrl-C or SIGTERM ends the search and finishes the model. A second leaves."""
    received: list[int] = []

    def on_signal(number: int, _: object) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)
        token.cancel()

    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
