"""Results are appended to a file as they come, so that any benchmark can stop and go on.

A file's name has the version of what made it, so no result outlives a change to that.
"""

import hashlib
import json
import os
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

HERE = Path(__file__).parent
RESULTS = Path(os.environ.get("AUTONN_RESULTS", HERE / "results"))
PEERS = "peers"
"""The file of results that autonn's own code has no part in."""


@cache
def version(of_peers: bool) -> str:
    """A hash of the code, the tasks, and the versions of all that is installed."""
    files = [HERE / name for name in ("peers.py", "contest.py", "tables.py", "tasks.toml")]
    if not of_peers:
        folders = (HERE.parent / name for name in ("autonn", "search_spaces", "experiments"))
        files = sorted(
            f for each in folders for f in each.rglob("*") if f.suffix in (".py", ".toml")
        )
    installed = sorted({f"{each.name} {each.version}" for each in distributions()})
    return hashlib.sha1(repr([installed, *map(Path.read_bytes, files)]).encode()).hexdigest()[:10]


def path_of(name: str) -> Path:
    return RESULTS / f"{name}-{version(name == PEERS)}.jsonl"


def load(name: str) -> list[dict]:
    path = path_of(name)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def save(name: str, record: dict) -> None:
    RESULTS.mkdir(exist_ok=True)
    with path_of(name).open("a") as file:
        print(json.dumps(record), file=file)
    print(json.dumps(record)[:200], flush=True)
