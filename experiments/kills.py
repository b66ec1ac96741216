"""Kills a run 30 times over all its stages, and checks that it ends as an unbroken one does."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import autonn
from experiments import tables
from testkit.processes import journal, survivors, wait_for

AUTONN = [sys.executable, "-m", "autonn"]


def main():
    rng, file = np.random.default_rng(0), tables.DATA / "tecator.csv.gz"
    search = [
        *AUTONN,
        "search",
        file,
        "--target",
        "fat",
        "--target",
        "protein",
        "--drop",
        "moisture",
        "--effort",
        "quick",
        "--trials",
        "5",
        "--quiet",
    ]
    with tempfile.TemporaryDirectory() as name:
        whole, broken = Path(name, "whole"), Path(name, "broken")
        subprocess.run([*search, "--out", whole], check=True, stdout=subprocess.DEVNULL)
        command, stages, n_left = [*search, "--out", broken], [], 0
        for moment in np.sort(rng.integers(15, len(journal(whole, "task")) - 10, 30)):
            process = subprocess.Popen(
                [*command, "--jobs", str(rng.integers(1, 4))], stderr=subprocess.DEVNULL
            )
            time.sleep(rng.uniform(0.5, 1.5))
            wait_for(broken, moment, process)
            n_left += len(survivors(process))
            stages.append(journal(broken, "progress")[-1]["stage"])
            command = [*AUTONN, "resume", broken, "--quiet"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        same = all(
            ours.findings_.summary() == theirs.findings_.summary()
            and (ours.predict(file) == theirs.predict(file)).all()
            for ours, theirs in zip(
                autonn.load(broken).values(), autonn.load(whole).values(), strict=True
            )
        )
        repeated = len(journal(broken, "task")) - len(journal(whole, "task"))
    print(
        f"30 kills, in {sorted(set(stages))}. Same result: {same}. "
        f"Finished tasks done twice: {repeated}. Processes left: {n_left}."
    )


if __name__ == "__main__":
    main()
