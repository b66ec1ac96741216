"""The `autonn` command. Only `parser` is imported before a command runs, so `--help` is instant."""

import atexit
import errno
import gc
import os
import re
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from autonn.cli.parser import parsed
from autonn.errors import AutoNNError, printable


def main(arguments: Sequence[str] | None = None) -> int:
    """Results go to stdout and all else to stderr. A user's mistake is one message and status 2."""
    started = time.time()
    atexit.register(gc.freeze)  # spares the exit a collection of all that the libraries made
    # On macOS, NumPy's BLAS can be held to one thread only before it is loaded.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parsed(arguments)
        options.started, options.arguments = started, arguments
        getattr(import_module(f"autonn.{options.module}"), options.command)(options)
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
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is a closed pipe on Windows
            complain(f"autonn: {error}")
            return 2
    return 0


def complain(message: str) -> None:
    with suppress(OSError):
        print(printable(message), file=sys.stderr)


def command_line(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """Quoted for this system's shell. cmd.exe knows double quotes only."""
    if not windows:
        return shlex.join(words)

    def quoted(word: str) -> str:
        return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'

    return " ".join(word if re.fullmatch(r"[\w\\/:.-]+", word) else quoted(word) for word in words)
