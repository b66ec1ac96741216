"""A run in the foreground: its progress goes to stderr, and Ctrl-C or SIGTERM cancels it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autonn.execution.cancel import CancelToken
from autonn.report.progress import Display
from autonn.results.findings import Findings
from autonn.run.request import Request
from autonn.run.workflow import Run


def run_in_foreground(request: Request) -> list[Findings]:
    run = Run(request)
    with Display(request.settings.verbose) as display, CancelToken() as token, cancelling(token):
        return run.execute(display.show, token)


@contextmanager
def cancelling(token: CancelToken) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM ends the search and finishes the model. A second leaves."""

    def on_signal(*_: object) -> None:
        if token.cancelled:
            raise KeyboardInterrupt
        token.cancel()

    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
