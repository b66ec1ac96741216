"""The `autonn` command. Only `parser` is imported before a command runs, so `--help` is instant."""

import atexit
import gc
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from autonn.cli.parser import parser
from autonn.errors import AutoNNError


def main(arguments: Sequence[str] | None = None) -> int:
    """Results go to stdout and all else to stderr. A user's mistake is one message and status 2."""
    started = time.time()
    atexit.register(gc.freeze)  # spares the exit a collection of all that the libraries made
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parser().parse_args(arguments)
        options.started, options.arguments = started, arguments
        getattr(import_module(f"autonn.cli.{options.module}"), options.command)(options)
        sys.stdout.flush()
    except AutoNNError as error:
        complain(f"autonn: {error}")
        return 2
    except KeyboardInterrupt:
        complain("autonn: stopped. A run with a folder goes on with `autonn resume`.")
        return 130
    except MemoryError:
        complain("autonn: out of memory. Use fewer rows, columns or --jobs.")
        return 2
    except OSError as error:  # stdout is closed or full; files have messages of their own
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            complain(f"autonn: {error}")
            return 2
    return 0


def complain(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)
