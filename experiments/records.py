"""Results are appended to a file as they come, so that any benchmark can stop and go on."""

import json
import os
from pathlib import Path

RESULTS = Path(os.environ.get("AUTONN_RESULTS", Path(__file__).parent / "results"))


def load(name: str) -> list[dict]:
    path = RESULTS / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def save(name: str, record: dict) -> None:
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / f"{name}.jsonl").open("a") as file:
        print(json.dumps(record), file=file)
    print(json.dumps(record)[:200], flush=True)


def forget(name: str) -> None:
    (RESULTS / f"{name}.jsonl").unlink(missing_ok=True)
