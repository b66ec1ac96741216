"""The commands that run a search: demo, search, compare and resume."""

import json
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autonn.assessment.baselines import comparison
from autonn.cli import command_line, complain
from autonn.cli.parser import given
from autonn.errors import AutoNNError
from autonn.options import Notation, Roles, Settings
from autonn.report import terminal
from autonn.results.findings import Findings
from autonn.run.foreground import run_in_foreground
from autonn.run.request import Request
from autonn.run.resuming import recorded_request
from autonn.run.status import status_of
from autonn.storage.run_folder import RunFolder
from autonn.tables.examples import example


def requested(options: Namespace) -> Request:
    settings = given(options, Settings, n_jobs=-1, random_state=0, verbose=int(not options.quiet))
    return Request(
        getattr(options, "file", None),
        Settings(**settings),
        Roles(**given(options, Roles)),
        Notation(**given(options, Notation)),
        command=command_line(["autonn", *options.arguments]),
        fresh=True,
    )


def search(options: Namespace) -> None:
    show(options, carried_out(options, requested(options)))


def demo(options: Namespace) -> None:
    options.effort = "quick"
    show(options, carried_out(options, replace(requested(options), source=example("diabetes"))))


def compare(options: Namespace) -> None:
    request = replace(requested(options), baselines=comparison.USUAL + comparison.MORE)
    if request.settings.assessment == "none":
        raise AutoNNError("Models are compared on the assessment's splits, so it cannot be none.")
    for findings in carried_out(options, request):
        assert findings.held_out
        comparisons = [each.by_name() for each in findings.held_out.comparisons]
        line = findings.summary().by_name() | {
            "comparisons": comparisons,
            "failures": findings.held_out.failures,
            "listings": findings.held_out.listings,
        }
        print(json.dumps(line) if options.json else terminal.league(findings))


def resume(options: Namespace) -> None:
    folder = RunFolder(Path(options.run).expanduser())
    status = status_of(folder)
    request = recorded_request(status.header, folder, options.table)
    changes = given(options, Settings, n_jobs=-1, verbose=int(not options.quiet))
    if "generations" in changes:
        reached = max((each.generation for each in status.progress.values()), default=0)
        if changes["generations"] < reached:
            raise AutoNNError(
                f"The run has reached generation {reached}. --generations is the new total."
            )
        if any(result.stopped_by == "patience" for result in status.results):
            changes["patience"] = changes["generations"]
    request = replace(request, settings=replace(request.settings, **changes))
    options.run_dir = options.run
    show(options, carried_out(options, request))


def carried_out(options: Namespace, request: Request) -> list[Findings]:
    if hasattr(signal, "SIGHUP"):  # a run outlives its terminal
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with cluster(options.dask):
        return run_in_foreground(replace(request, started=options.started)).findings


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError:
        raise AutoNNError("--dask needs Dask. Install autonn with its extra: '.[dask]'.") from None
    except (OSError, ValueError) as error:
        raise AutoNNError(f"No Dask scheduler answers at {address!r}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield


def show(options: Namespace, found: list[Findings]) -> None:
    if options.json:
        print("\n".join(json.dumps(findings.summary().by_name()) for findings in found))
    else:
        print(terminal.summary(found))
    sys.stdout.flush()
    if not options.quiet:
        folder = options.run_dir
        complain(
            f"The report is {RunFolder(Path(folder)).report}"
            if folder
            else "Nothing was saved; --out DIR keeps the model and a report."
        )
