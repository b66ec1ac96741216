"""Kills, signals, full disks, limits and clusters: a search is never lost."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress

import joblib
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import autonn
from autonn import AutoNNError, strategies
from autonn.execution import clock, job, pool, worker
from autonn.execution.cancel import CancelToken
from autonn.options import Settings
from autonn.run.foreground import cancelling
from autonn.run.request import Request
from autonn.run.workflow import Run
from testkit.processes import journal, survivors, wait_for
from tests.helpers import TINY, command, in_new_process, numbers_table

FLAGS = [
    "--assessment",
    "holdout",
    "--effort",
    "quick",
    "--generations",
    "3",
    "--patience",
    "9",
    "--trials",
    "5",
    "--json",
]
ENDLESS = ["--generations", "100000", "--patience", "100000"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds a table, and an unbroken run on it."""
    home = tmp_path_factory.mktemp("home")
    numbers_table().to_csv(home / "t.csv")
    assert (
        in_new_process(
            "search", home / "t.csv", "--out", home / "run", "--jobs", 1, *FLAGS
        ).returncode
        == 0
    )
    return home


@pytest.fixture
def start(home, tmp_path):
    """Starts a search in `tmp_path`, and gives its process once it has done some tasks."""
    processes = []

    def started(*flags, tasks=5, **options):
        arguments = command(
            "search", home / "t.csv", "--out", tmp_path, "--jobs", 2, *FLAGS, *flags
        )
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "start_new_session": True,
        } | options
        processes.append(subprocess.Popen(arguments, **options))
        wait_for(tmp_path, tasks, processes[-1])
        return processes[-1]

    yield started
    for process in processes:
        process.kill()


def assert_same(folder, other):
    ours, theirs, new = autonn.load(folder), autonn.load(other), numbers_table(seed=1)
    assert ours.findings_.summary() == theirs.findings_.summary()
    np.testing.assert_array_equal(ours.predict(new), theirs.predict(new))


def keys(folder):
    return sorted(record["key"] for record in journal(folder, "task"))


def test_killed_again_and_again_it_ends_as_if_unbroken(home, start, tmp_path, cli):
    moments = np.sort(np.random.default_rng(0).integers(1, len(keys(home / "run")) - 3, 4))
    process = start(tasks=moments[0])
    for i, moment in enumerate(moments):
        wait_for(tmp_path, moment, process)
        assert not survivors(process)
        assert json.loads(cli("status", tmp_path, "--json").out)["state"] == "stopped"
        process = subprocess.Popen(command("resume", tmp_path, "--jobs", 1 + i % 3, "--quiet"))
    assert process.wait() == 0
    assert_same(tmp_path, home / "run")
    assert keys(tmp_path) == keys(home / "run")


def test_a_killed_workers_task_is_run_again(home, start, tmp_path):
    process = start()
    next(
        p for p in psutil.Process(process.pid).children() if "popen_loky" in str(p.cmdline())
    ).kill()
    assert process.wait() == 0
    assert_same(tmp_path, home / "run")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_finishes_the_best_model_and_a_live_run_guards_its_folder(
    start, tmp_path, cli, number
):
    process = start(*ENDLESS, tasks=25)
    assert json.loads(cli("status", tmp_path, "--json").out)["state"] == "running"
    assert "A run is going on" in cli("resume", tmp_path).err
    os.killpg(process.pid, number)
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)["stopped_by"], "Traceback" in err) == (
        0,
        "interrupt",
        False,
    )
    assert autonn.load(tmp_path).assessment_.score < 1


def test_a_task_has_one_blas_thread():
    class Probe(job.Job):
        def run(self, data, pace):
            return {
                each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]
            }

    with threadpool_limits(2):
        assert worker.perform("key", Probe(), None, job.Pace()).answer == {1}


def test_a_second_interrupt_leaves_at_once():
    with pytest.raises(KeyboardInterrupt), CancelToken() as token, cancelling(token):
        signal.raise_signal(signal.SIGINT)
        assert token.stop_file.exists()
        signal.raise_signal(signal.SIGINT)
    assert (token.stop_file.exists(), signal.getsignal(signal.SIGINT)) == (
        False,
        signal.default_int_handler,
    )


def test_any_caller_can_watch_a_run_and_cancel_it():
    settings, heard = Settings(**TINY | {"generations": 10**5, "patience": 10**5}), []

    def on_progress(progress):
        heard.append(progress)
        if getattr(progress, "generation", 0) == 20:
            token.cancel()

    with CancelToken() as token:
        (findings,) = Run(Request(numbers_table(), settings)).execute(on_progress, token)
    assert (heard[0].n_rows, heard[1].stage, heard[-1].stage) == (300, "scout", "finish")
    assert (findings.search.stopped_by, max(findings.search.history.generation)) == (
        "interrupt",
        20,
    )
    assert {"a", "b"} <= set(findings.model.inputs)


def test_another_version_of_the_search_takes_no_task_from_the_journal(tmp_path, monkeypatch):
    autonn.search(numbers_table(), run_dir=tmp_path, **TINY)
    n_tasks = len(keys(tmp_path))
    monkeypatch.setattr(strategies, "VERSION", strategies.VERSION + 1)
    autonn.search(numbers_table(), run_dir=tmp_path, **TINY)
    assert len(set(keys(tmp_path))) == 2 * n_tasks


def test_a_run_outlives_its_terminal(home, start, tmp_path):
    ours, theirs = pty.openpty()
    process = start(stdout=theirs, stderr=theirs)
    assert b"generation" in os.read(ours, 9999)
    os.close(ours)
    os.close(theirs)
    os.killpg(process.pid, signal.SIGHUP)
    process.wait()
    assert_same(tmp_path, home / "run")


def test_a_full_disk_gives_one_message_and_a_resumable_run(home, tmp_path, cli):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))

    done = in_new_process(
        "search",
        home / "t.csv",
        "--out",
        tmp_path,
        "--jobs",
        1,
        "--quiet",
        *FLAGS,
        preexec_fn=small_disk,
    )
    assert (done.returncode, done.stderr.count("\n"), "Cannot write" in done.stderr) == (2, 1, True)
    assert not (tmp_path / "journal.jsonl").read_bytes().endswith(b"\n")
    assert cli("resume", tmp_path, "--jobs", 1).status == 0
    assert_same(tmp_path, home / "run")


def test_damage_above_the_last_line_names_the_line(home, tmp_path, cli):
    lines = (home / "run" / "journal.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "journal.jsonl").write_bytes(
        b"".join([*lines[:6], lines[6][:30] + b"\n", *lines[7:]])
    )
    assert "Line 7 of" in cli("resume", tmp_path).err


def test_more_generations_extend_a_finished_run_and_status_sets_runs_side_by_side(
    home, tmp_path, cli
):
    shutil.copytree(home / "run", tmp_path / "more")
    cli("resume", tmp_path / "more", "--generations", 5, "--jobs", 1)
    cli(
        "search",
        home / "t.csv",
        "--out",
        tmp_path / "whole",
        "--jobs",
        1,
        *FLAGS,
        "--generations",
        5,
    )
    assert_same(tmp_path / "more", tmp_path / "whole")
    assert autonn.load(tmp_path / "more").history_.generation.max() == 5
    lines = cli("status", home / "run", tmp_path / "more").out.splitlines()
    assert [line.split() for line in lines if line.startswith("--")] == [
        ["--generations", "3", "5"]
    ]
    assert lines[-1] == "Inputs in common: a, b, colour"


def test_fit_continues_outer_folds_and_targets_but_refuses_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ())
    table, options = (
        numbers_table(80),
        TINY | {"assessment": "nested", "run_dir": tmp_path, "random_state": None},
    )
    whole, done = autonn.search(table, ["y", "a"], **options), keys(tmp_path)
    lines = (tmp_path / "journal.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "journal.jsonl").write_bytes(b"".join(lines[: len(lines) // 2]))
    again = autonn.search(table, ["y", "a"], **options)
    assert keys(tmp_path) == done
    assert [m.assessment_ for m in again.values()] == [m.assessment_ for m in whole.values()]
    with pytest.raises(AutoNNError, match="the column b changed"):
        autonn.search(table.assign(b=table.b + 1), ["y", "a"], **options)
    with pytest.raises(AutoNNError, match="max_inputs was None and is 2"):
        autonn.search(table, ["y", "a"], max_inputs=2, **options)


@pytest.mark.parametrize("length", [1, 100_000])
def test_a_time_limit_reaches_into_trainings_and_leaves_a_scored_model(length, monkeypatch):
    """On a clock that ticks once for each look at it, so that no real time is measured."""
    ticks = iter(range(1, 10**9))
    fake = type("Time", (), {"time": staticmethod(lambda: next(ticks) / 200)})
    for module in (clock, job, pool):
        monkeypatch.setattr(module, "time", fake)
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ())
    space = {"training": {"length": length}}
    options = {"generations": 10**5, "patience": 10**5, "assessment": "holdout", "space": space}
    model = autonn.search(numbers_table(), time_limit=10, **TINY | options)
    assert fake.time() < 11
    assert (model.stopped_by_, model.assessment_.score < 1.5) == ("time_limit", True)


def test_dask_gives_the_same_result_and_survives_the_loss_of_a_worker(home, tmp_path):
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        pids = list(client.run(os.getpid).values())

        def kill_one():
            while not (tmp_path / "journal.jsonl").exists() or len(keys(tmp_path)) < 8:
                time.sleep(0.02)
            with suppress(ProcessLookupError):
                os.kill(pids[0], signal.SIGKILL)

        threading.Thread(target=kill_one, daemon=True).start()
        done = in_new_process(
            "search",
            home / "t.csv",
            "--out",
            tmp_path,
            "--dask",
            cluster.scheduler_address,
            *FLAGS,
            timeout=200,
        )
        assert done.returncode == 0, done.stderr
        assert not psutil.pid_exists(pids[0])
        assert_same(tmp_path, home / "run")

        before = cluster.scheduler.n_tasks
        with joblib.parallel_config(backend="dask"):
            remote = autonn.search(numbers_table(), **TINY)
        assert cluster.scheduler.n_tasks > before + 5
    assert remote.history_.equals(autonn.search(numbers_table(), **TINY).history_)
