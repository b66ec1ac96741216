import os
import signal
from types import SimpleNamespace

import pytest
from hypothesis import settings

from autonn.cli import main

# These send signals, and limit the size of files.
collect_ignore = [] if os.name == "posix" else ["run/test_survival.py"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_as_in_a_terminal():
    """A shell starts its background jobs with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
