"""Watches and kills a run in another process."""

import json
import subprocess
import time
from pathlib import Path

import psutil


def wait_for(folder: Path, n_tasks: int, process: subprocess.Popen) -> None:
    """Until the journal holds that many finished tasks, or the run is over."""
    journal = folder / "journal.jsonl"
    while process.poll() is None:
        if journal.exists() and journal.read_bytes().count(b'"kind": "task"') >= n_tasks:
            return
        time.sleep(0.01)


def survivors(process: subprocess.Popen) -> list:
    """Kill a run with SIGKILL, and give those of its children that are alive 5 s later."""
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    deadline = time.monotonic() + 5
    while (children := list(filter(is_alive, children))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return children


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def journal(folder: Path, kind: str) -> list[dict]:
    lines = (folder / "journal.jsonl").read_text().split("\n")[:-1]
    return [record for record in map(json.loads, lines) if record["kind"] == kind]
