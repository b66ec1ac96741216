"""Kotsiantis, Zaharakis, Tampakas and Pintelas: choose the learner, then the search, by 3 folds.

german_credit and a sample of polish_bankruptcy's first 12 ratios stand in. An entropy tree stands
for C4.5, and there is no RIPPER.
"""

from autonn.options import Roles, Settings
from autonn.report import terminal
from autonn.run.foreground import run_in_foreground
from autonn.run.request import Request
from experiments import tables

LEARNERS = ("entropy tree", "3-NN", "SVM", "naive Bayes")


def main():
    firms = tables.read("polish_bankruptcy").groupby("class").sample(400, random_state=0)
    for frame in (tables.read("german_credit"), firms.iloc[:, [*range(12), -1]]):
        shared = {
            "effort": "quick",
            "random_state": 0,
            "n_jobs": -1,
            "space": {"numbers": ["plain"], "widths": [8]},
        }
        learners = Settings(cv=3, assessment="nested", scoring="accuracy", **shared)
        (found,) = run_in_foreground(
            Request(frame, learners, Roles(target="class"), baselines=LEARNERS)
        ).findings
        print(terminal.league(found))
        searches = Settings(strategy="auto", assessment="none", **shared)
        (found,) = run_in_foreground(Request(frame, searches, Roles(target="class"))).findings
        stages = [
            stage
            for stage in found.search.history.stage
            if stage not in ("confirm", "trim", "tune")
        ]
        print(f"Chosen search: {stages[-1]}, with {len(found.model.inputs)} inputs\n", flush=True)


if __name__ == "__main__":
    main()
