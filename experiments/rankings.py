"""Ranks the strategies at equal work, and the families, by test loss over boosting's.

Work is made equal by time: each strategy has the same limit on one core, generations without end,
and the same confirming and tuning after it. One that ends sooner shows a lower time.
"""

from functools import partial
from statistics import geometric_mean

from autonn.networks.families import FAMILIES
from autonn.strategies.catalogue import STRATEGIES
from experiments import contest, entrants
from experiments.peers import boosting

NUMBERS, CLASSES = ("concrete", "wine_red+noise"), ("german_credit",)
EQUAL = {"effort": "quick", "time_limit": 8, "generations": 999, "patience": 999, "population": 12}


def table(contestants, names) -> None:
    found = contest.results("rankings")
    found["ratio"] = found.loss / found.loc["boosting"].loss
    found = found.loc[list(contestants)].query("table in @names").groupby("who")
    print(
        found.agg({"ratio": geometric_mean, "kept": "mean", "noise": "mean", "cpu": "mean"})
        .sort_values("ratio")
        .round(3)
    )


def main():
    strategies = {name: partial(entrants.autonn, strategy=name, **EQUAL) for name in STRATEGIES}
    exhaustive = {"exhaustive": strategies.pop("exhaustive")}
    contest.run("rankings", strategies | {"boosting": boosting}, NUMBERS + CLASSES, [0], -1)
    contest.run("rankings", exhaustive, NUMBERS[:1], [0])
    table(strategies, NUMBERS + CLASSES)
    table(strategies | exhaustive, NUMBERS[:1])
    for names, able in (
        (("concrete", "wine_red", "beer"), "regresses"),
        (("german_credit", "adult", "colon"), "classifies"),
    ):
        families = {
            name: partial(entrants.autonn, effort="quick", space={"families": [name]})
            for name, family in FAMILIES.items()
            if getattr(family, able)
        }
        contest.run("rankings", families | {"boosting": boosting}, names, [0], -1)
        table(families, names)


if __name__ == "__main__":
    main()
