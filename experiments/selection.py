"""Which inputs autonn and other selectors keep among noise, with their loss and CPU time.

`tune` is a short pass on a seed that no reported figure uses.
"""

import argparse
from statistics import geometric_mean

import pandas as pd

from experiments import contest, entrants, records
from experiments.peers import PEERS, WRAPPERS
from experiments.tables import GENERATED, NOISY, REAL

SEEDS = (0, 1, 2)
ABLATED = ("concrete+noise", "german_credit+noise", "wine_red+noise", "beer", "concrete", "madelon")
TIGHT = ("concrete", "cpu_act", "polish_bankruptcy", "spambase", "satellite", "madelon")


def peers(*names):
    return {name: PEERS[name] for name in names}


PARTS = {  # the file of results, the contestants, the tables and the seeds
    "peers": [
        ("peers", peers("boosting"), REAL + NOISY + GENERATED, SEEDS),
        ("peers", WRAPPERS, GENERATED, [0]),
        ("peers", peers("boruta"), NOISY + GENERATED, SEEDS),
        ("peers", peers("lassonet"), GENERATED, SEEDS),
        ("peers", peers("forest-ranking"), NOISY + GENERATED, [0]),
    ],
    "quick": [("autonn", {"quick": entrants.EFFORTS["quick"]}, GENERATED + REAL + NOISY, SEEDS)],
    "standard": [("autonn", {"standard": entrants.autonn}, REAL + NOISY, SEEDS)],
    "capped": [("autonn", entrants.CAPPED, REAL, [0])],
    "ablations": [
        ("autonn", entrants.ABLATIONS, ABLATED, [0]),
        ("autonn", entrants.UNTRIMMED, NOISY + GENERATED, [0]),
        ("autonn", entrants.UNEVOLVED, TIGHT, [0]),
    ],
    "tune": [
        ("peers", peers("boosting"), REAL + NOISY, [10]),
        ("autonn", entrants.EFFORTS, REAL + NOISY, [10]),
    ],
}


def ratios(found: pd.DataFrame, ours: str, theirs: str, measure: str, names) -> pd.Series:
    """For each table, the geometric mean over the seeds that both have. Tecator would dominate."""
    # A constant model counts as one input, since a geometric mean takes no zero.
    values = found[measure].clip(lower=1) if measure == "kept" else found[measure]
    each = (values.loc[ours] / values.loc[theirs]).dropna()
    by_table = each.groupby("table").agg(geometric_mean)
    return by_table[[name in names and "tecator" not in name for name in by_table.index]]


def spread(values: pd.Series) -> str:
    if values.empty:
        return "not run"
    middle = f"geometric mean {geometric_mean(values):.3f}, median {values.median():.3f}"
    return f"{middle}, worst {values.max():.3f} ({values.idxmax()})"


def summarise(seeds) -> None:
    found = contest.results("peers", "autonn")
    found = found[found.index.isin(seeds, "seed")]
    present = set(found.index.unique("who"))
    means = found[["cpu", "loss", "kept", "noise"]].groupby(["table", "who"]).mean()
    means["over boosting"] = (
        (found.loss / found.loc["boosting"].loss).groupby(["table", "who"]).agg(geometric_mean)
    )
    print(means.round(3).to_string())

    def show(ours, theirs, measure, names, label=""):
        if {ours, theirs} <= present:
            print(
                f"{ours} over {theirs}, {measure}{label}:",
                spread(ratios(found, ours, theirs, measure, names)),
            )

    for effort in present & set(entrants.EFFORTS):
        show(effort, "boosting", "loss", REAL)
        show(effort, "boosting", "loss", NOISY, ", noisy")
        for measure in ("loss", "kept"):
            show(effort, "boruta", measure, NOISY, ", noisy")
    for who in present:
        noisy = found.loc[who].query("table in @NOISY and table != 'tecator+noise'")
        if len(noisy) >= len(NOISY) - 1:
            print(f"{who}: {noisy.noise.sum()} of {noisy.kept.sum()} inputs kept are noise")
    for rival in (*WRAPPERS, "lassonet", "boruta"):
        for measure in ("loss", "cpu"):
            show("quick", rival, measure, GENERATED, ", generated")
    show("max_inputs=4", "forest's top four", "loss", REAL)
    for name in entrants.ABLATIONS:
        for measure in ("loss", "kept", "cpu"):
            show(name, "standard", measure, ABLATED)
    show(*entrants.UNEVOLVED, "max_inputs=4", "loss", TIGHT)
    if present >= {"quick", *entrants.UNTRIMMED}:
        both = found.loc[["quick", *entrants.UNTRIMMED]].noise.unstack("who").dropna()
        print("Noise columns kept:", both.sum().to_dict())
        show(*entrants.UNTRIMMED, "quick", "loss", NOISY + GENERATED)
    print(found.query("table == 'madelon'")[["accuracy", "kept"]].groupby("who").mean().round(3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=list(PARTS)[:-1], help=f"of {list(PARTS)}, or summary"
    )
    parser.add_argument("--jobs", type=int, default=1, help="contestants at a time")
    options = parser.parse_args()
    for part in options.parts:
        for entry in PARTS[part] if part != "summary" else ():
            contest.run(*entry, options.jobs)
    if records.load("autonn"):
        summarise([10] if options.parts == ["tune"] else SEEDS)


if __name__ == "__main__":
    main()
