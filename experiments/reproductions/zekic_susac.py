"""Zekic-Susac, Bensic and Sarlija (2005): forward addition with each family of networks.

german_credit stands in for their small-business loans, and weekly for their IBM returns. Unlike in
the study, the rows that give the scores choose nothing.
"""

import numpy as np
import pandas as pd

import autonn
from autonn.strategies import space
from experiments import tables

BAND = 0.5
"""Returns within this many percent of zero mean "hold"."""


def actions(returns: np.ndarray) -> np.ndarray:
    return np.sign(returns) * (np.abs(returns) > BAND)


def trading(predicted: np.ndarray, actual: np.ndarray) -> dict[str, float]:
    """The study names the average trade result without defining it. Ours counts +1 for the right
    action, -1 for the opposite one, and 0 otherwise.

    >>> trading(np.array([1, 1, -1, 0, 0]), np.array([2, -1, -3, 0.2, 4]))
    {'ATR': 0.4, 'total return': 4.0, 'return per trade': 1.3333333333333333}
    """
    ours, right = actions(predicted), actions(actual)
    total = float(ours @ actual)
    return {
        "ATR": float(np.mean((ours == right) * 1 - (ours * right < 0))),
        "total return": total,
        "return per trade": total / max(1, int(np.count_nonzero(ours))),
    }


def searched(family: str, frame, target: str, **options):
    one_family = space.load("zekic-susac").model_dump() | {"families": [family]}
    settings = {"strategy": "forward", "population": 4, "effort": "quick", "assessment": "none"}
    return autonn.search(
        frame, target, space=one_family, random_state=0, n_jobs=-1, **settings, **options
    )


def main():
    credit = tables.read("german_credit").sample(frac=1, random_state=0)
    for family in ("mlp", "rbf", "pnn", "lvq"):
        model = searched(family, credit[:750], "class", test=credit[750:])
        figures = vars(model.findings_.test.figures[0])
        rates = f"hit rate {figures['accuracy']:.1%}, on bads {figures['hit_rates'][0]:.1%}"
        print(f"credit, {family}: {model.topology_}, {rates}", flush=True)
    stock = pd.read_csv(tables.DATA / "weekly.csv.gz").drop(columns="Direction")
    early, late = stock[: len(stock) * 4 // 5], stock[len(stock) * 4 // 5 :]
    for family in ("mlp", "rbf", "grnn", "modular"):
        # As in the study, the first input is forced in.
        model = searched(family, early, "Today", time="Year", keep="Lag1")
        measures = {
            k: round(v, 3) for k, v in trading(model.predict(late), late.Today.to_numpy()).items()
        }
        print(
            f"stock, {family}: {model.topology_}, R2 {model.score(late, late.Today):.3f}",
            measures,
            flush=True,
        )


if __name__ == "__main__":
    main()
