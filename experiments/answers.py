"""Intervals, checks, reasons, directions and counts, each beside its baseline.

Name some parts to run only those.
"""

import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import ensemble, linear_model, metrics, model_selection, preprocessing

import autonn
from experiments import entrants, peers, records, tables
from experiments.honesty import nothing
from experiments.kills import AUTONN

SEEDS, LEVEL = (0, 1, 2), 0.9
TABLES = tables.REAL + tables.FIELD
NUMBERS = [name for name in TABLES if tables.task(name)["task"] == "regression"]


def searched(data: tables.Split, seed: int, **settings):
    """Comparisons and evidence take time, and have no part in any figure here."""
    warnings.simplefilter("ignore")
    with (
        patch("autonn.assessment.baselines.comparison.USUAL", ()),
        patch("autonn.run.stages.measure_evidence", nothing),
    ):
        return entrants.fitted(data, seed, **{"effort": "quick"} | settings)


def each_of(name: str, measure, table_names, seeds=SEEDS) -> pd.DataFrame:
    done = {(record["table"], record["seed"]) for record in records.load(name)}
    todo = [(table, seed) for table in table_names for seed in seeds if (table, seed) not in done]
    found = Parallel(-1, return_as="generator")(delayed(measure)(*each) for each in todo)
    for (table, seed), record in zip(todo, found, strict=True):
        records.save(name, {"table": table, "seed": seed} | record)
    return pd.DataFrame(records.load(name)).drop(columns="seed").groupby("table").mean()


def boosted_quantiles(data: tables.Split, seed: int) -> np.ndarray:
    """Conformalised quantile regression (Romano, Patterson and Candes 2019)."""
    X, test = peers.as_categories(data)
    train, held, y, y_held = model_selection.train_test_split(X, data.y, random_state=seed)
    kind = ensemble.HistGradientBoostingRegressor
    ends = [
        kind(loss="quantile", quantile=q, random_state=seed).fit(train, y)
        for q in ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
    ]
    scores = np.sort(np.maximum(ends[0].predict(held) - y_held, y_held - ends[1].predict(held)))
    more = scores[min(len(scores), int(np.ceil(LEVEL * (len(scores) + 1)))) - 1]
    return np.column_stack([ends[0].predict(test) - more, ends[1].predict(test) + more])


def intervals_on(table: str, seed: int) -> dict:
    data = tables.split(table, seed)
    model = searched(data, seed, assessment="auto")
    ours, theirs = model.predict_interval(data.X_test, LEVEL), boosted_quantiles(data, seed)

    def covered(ends):
        return (ends[:, 0] <= data.y_test) & (data.y_test <= ends[:, 1])

    thirds = np.array_split(covered(ours)[np.argsort(model.predict(data.X_test))], 3)
    return {
        "covered": covered(ours).mean(),
        **{name: part.mean() for name, part in zip(("low", "middle", "high"), thirds, strict=True)},
        "width": np.ptp(ours, axis=1).mean() / np.abs(np.diff(theirs)).mean(),
        "boosting covered": covered(theirs).mean(),
    }


def intervals():
    found = each_of("intervals", intervals_on, NUMBERS)
    print(
        found.round(3), found.mean().round(3), f"width {geometric_mean(found.width):.3f}", sep="\n"
    )


def checks_on(table: str, seed: int) -> dict:
    data = tables.split(table, seed)
    model = searched(data, seed)
    why = model.check(data.X_test).why
    found = {"flagged": (why != "").mean(), "unseen": why.str.contains("never").mean()}
    if table == "tecator":
        for fault, change in {"blank": np.nan, "zeroed": 0, "up": 1, "down": -1}.items():
            spoilt = [
                data.X_test.assign(**{name: data.X_test[name] + 0.1 * change if change else 0.0})
                for name in model.selected_inputs_
            ]
            found[fault] = 1 - model.check(pd.concat(spoilt)).trusted.mean()
    return found


def checks():
    found = each_of("checks", checks_on, TABLES)
    print(found.round(3).to_string(), found.agg(["mean", "median", "max"]).round(3), sep="\n")


def reasons():
    """The permutation explainer gets its defaults, and so a background of 100 training rows."""
    import shap

    for table in ("concrete", "wine_white", "churn", "cpu_act", "polish_bankruptcy"):
        data = tables.split(table, 0)
        data = data.only(data.X.select_dtypes("number").columns.tolist())
        found = searched(data, 0)
        for kind, model in {"pick": found, "reference": found.reference_}.items():
            names = model.selected_inputs_
            new = data.X_test[names][:100]

            def value(rows, model=model, names=names, classify=data.classify):
                frame = pd.DataFrame(rows, columns=names)
                if not classify:
                    return model.predict(frame)
                return np.diff(np.log(model.predict_proba(frame) + 1e-150))[:, 0]

            peer = shap.PermutationExplainer(value, data.X[names].to_numpy(float), seed=0)
            peer(new[:1].to_numpy(float), silent=True)  # which compiles it
            start = time.perf_counter()
            peer(new.to_numpy(float), silent=True)
            middle = time.perf_counter()
            ours = model.explain(new).to_numpy()[:, 1:]
            speed = (middle - start) / (time.perf_counter() - middle)
            # Past 14 inputs, a hundred times as many orders stand in for all coalitions.
            with patch.multiple("autonn.answers.shapley", MOST_EXACT=14, STEPS=12_800):
                exact = model.explain(new[:20]).to_numpy()[:, 1:]
            error = np.abs(ours[:20] - exact).sum() / np.abs(exact).sum()
            record = {"table": table, "model": kind, "topology": model.topology_}
            records.save("reasons", record | {"faster": round(speed, 1), "error": round(error, 4)})


def directions_on(table: str, seed: int) -> dict:
    data, rng = tables.split(table, seed), np.random.default_rng(seed)
    named, settings = ["pirat", "lvrat"], {"effort": "standard"}
    free, held = (searched(data, seed, **settings, increasing=each) for each in (None, named))
    low = pd.DataFrame({name: rng.choice(cells, 10**6) for name, cells in data.X.items()})
    low[named] *= np.exp(rng.normal(size=(len(low), 2)))
    high = low.assign(**{name: low[name] + rng.exponential(0.3, len(low)) for name in named})

    def violations(model) -> int:
        return int((model.predict_proba(high) < model.predict_proba(low))[:, 1].sum())

    losses = [tables.test_loss(data, each.predict_proba(data.X_test)) for each in (held, free)]
    return {
        "loss": losses[0] / losses[1],
        "violations": violations(held) + violations(held.reference_),
        "unconstrained": violations(free) + violations(free.reference_),
    }


def directions():
    print(each_of("directions", directions_on, ["hmda"], range(10)))


COUNTS = {
    "insurance": ("insurance", "Claims", "Holders", 1),
    "visits": ("health_costs", "mdvis", "time", 1),
    "costs": ("health_costs", "meddol", "time", 1.5),
}


def counts_on(case: str, seed: int) -> dict:
    """By five-fold cross-validation of insurance, and on a quarter of the people otherwise."""
    table, target, exposure, power = COUNTS[case]
    frame, group = tables.read(table), tables.task(table).get("group")
    frame = frame.drop(columns=set(np.atleast_1d(tables.task(table)["target"])) - {target})
    splits = model_selection.KFold(5, shuffle=True, random_state=seed).split(frame)
    if group:
        splitter = model_selection.GroupShuffleSplit(1, test_size=0.25, random_state=seed)
        splits = splitter.split(frame, groups=frame[group])
    X = pd.get_dummies(frame.drop(columns=[target, exposure, *filter(None, [group])]), dtype=float)
    X = preprocessing.scale(X.fillna(X.median()))
    y, years, made = frame[target].to_numpy(), frame[exposure].to_numpy(), []
    for train, test in splits:
        options = {"exposure": exposure, "group": group, "assessment": "none", "random_state": seed}
        model = autonn.search(frame.iloc[train], target, **options)
        peer = linear_model.TweedieRegressor(power=power, link="log", alpha=1e-4, max_iter=1000)
        peer.fit(X[train], (y / years)[train], sample_weight=years[train])
        made.append([y[test], model.predict(frame.iloc[test]), peer.predict(X[test]) * years[test]])
    truth, *both = np.hstack(made)
    ours, theirs = (metrics.mean_tweedie_deviance(truth, each, power=power) for each in both)
    return {"ours": ours, "regression": theirs, "ratio": ours / theirs}


def counts():
    print(each_of("counts", counts_on, COUNTS, range(6)).round(3))


def speed():
    data = tables.split("cpu_act", 0)
    model = searched(data, 0, assessment="holdout")
    rows = data.X_test[model.selected_inputs_].sample(10**6, replace=True, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        model.save(saved := Path(folder) / "model")
        rows.to_csv(new := Path(folder) / "new.csv", index=False)
        command = [*AUTONN, "predict", saved, new, "--out", Path(folder) / "out.csv"]
        calls = {
            "command": lambda: subprocess.run(command, check=True, capture_output=True),
            "with --interval --check": lambda: subprocess.run(
                [*command, "--interval", "0.9", "--check"], check=True, capture_output=True
            ),
            "predict": lambda: model.predict(rows),
            "predict_interval": lambda: model.predict_interval(rows),
            "check": lambda: model.check(rows),
        }
        for name, call in calls.items():
            print(
                f"{model.topology_}, {name}: {min(timeit.repeat(call, number=1, repeat=2)):.2f} s"
            )


if __name__ == "__main__":
    for part in (intervals, checks, reasons, directions, counts, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
