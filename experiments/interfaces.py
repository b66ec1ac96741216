"""Times every command and public call beside a peer or a stated baseline, on generated tables.

Name some parts to run only those. Each line gives both times, and ours over theirs.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, SplineTransformer
from threadpoolctl import threadpool_limits

import autonn
from autonn.execution import worker
from autonn.networks.families import FAMILIES
from autonn.strategies.catalogue import STRATEGIES
from autonn.tables.columns import typed
from autonn.tables.encoding.basis import KINDS
from autonn.tables.reading import reader
from experiments import peers, tables
from experiments.core_speed import best_times
from experiments.exports import ENDINGS
from experiments.kills import AUTONN

QUICK = {"effort": "quick", "random_state": 0, "assessment": "none"}


def sensors(n_rows: int, n_columns: int = 8) -> pd.DataFrame:
    """A kind of table that no default was tuned on."""
    rng = np.random.default_rng(n_rows)
    frame = pd.DataFrame(rng.gamma(2, size=(n_rows, n_columns)).round(5)).add_prefix("s")
    signal = np.log(frame.s0 + 1) * frame.s1 - np.sqrt(frame.s2) + np.cos(frame.s3)
    return frame.assign(y=(signal + 0.3 * rng.normal(size=n_rows)).round(4))


def report(label: str, ours, baseline: str, theirs, rounds: int = 2) -> None:
    times = best_times({"ours": (ours, 1), "theirs": (theirs, 1)}, rounds)
    both = f"{times['ours']:.3g} s; {baseline}: {times['theirs']:.3g} s"
    print(f"{label}: {both}; ratio {times['ours'] / times['theirs']:.2f}", flush=True)


def process(*arguments):
    return partial(subprocess.run, arguments, check=True, capture_output=True)


def python(code: str):
    return process(sys.executable, "-c", code)


def start_up(home: Path):
    report("autonn --help", process(*AUTONN, "--help"), "import numpy", python("import numpy"), 5)
    report("import autonn", python("import autonn"), "import numpy", python("import numpy"), 5)
    report(
        "autonn demo", process(*AUTONN, "demo"), "import sklearn", python("import sklearn.svm"), 0
    )


def read_typed(path: Path) -> list:
    table = reader.read(path)
    return [typed(table, name) for name in table.names.names]


def reading(home: Path):
    big, some = sensors(1_000_000, 24), sensors(20_000, 24)
    continental = {"sep": ";", "decimal": ","}
    for name, frame, write, read in (
        ("clean.csv", big, partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
        ("small.csv", some[:100], partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
        ("wide.csv", sensors(200, 20_000), partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
        (
            "commas.csv",
            big[:200_000],
            partial(pd.DataFrame.to_csv, **continental),
            partial(pd.read_csv, **continental),
        ),
        ("t.csv.gz", some, pd.DataFrame.to_csv, pd.read_csv),
        ("t.parquet", big, pd.DataFrame.to_parquet, pd.read_parquet),
        ("t.xlsx", some[:5000], pd.DataFrame.to_excel, partial(pd.read_excel, engine="calamine")),
    ):
        write(frame, path := home / name)
        label = f"read {name} ({path.stat().st_size / 1e6:.1f} MB)"
        report(label, partial(read_typed, path), "pandas", partial(read, path), 1)


def twin_pipeline(model, frame: pd.DataFrame, numbers: str):
    """scikit-learn's nearest to the model: the same columns, features, and number of MLPs."""
    committee = model.findings_.model.committee
    shape = committee.architecture
    steps = [RobustScaler()]
    if n_bins := KINDS[numbers].n_bins:
        steps.append(SplineTransformer(n_bins + 1, degree=1, knots="quantile"))
    networks = [
        (str(i), MLPRegressor(hidden_layer_sizes=shape.hidden, max_iter=1))
        for i in range(committee.size)
    ]
    columns = make_column_transformer((make_pipeline(*steps), model.selected_inputs_))
    return make_pipeline(columns, VotingRegressor(networks)).fit(frame, frame.y)


def predicting(home: Path):
    train, long = sensors(1000), sensors(1_000_000)
    for numbers in ("plain", "bins"):
        space = {"numbers": [numbers], "depths": [2], "widths": [32], "activations": ["relu"]}
        model = autonn.search(train, space=space, **QUICK)
        twin = twin_pipeline(model, train, numbers)
        for rows, rounds in ((long[:1], 200), (long, 1)):
            label = f"predict {len(rows):,} rows, {model.topology_}, {numbers}"
            report(
                label,
                partial(model.predict, rows),
                "scikit-learn",
                partial(twin.predict, rows),
                rounds,
            )
    model.save(home / "m")
    joblib.dump(twin, home / "twin")
    report(
        "load",
        partial(autonn.load, home / "m"),
        "joblib.load",
        partial(joblib.load, home / "twin"),
        9,
    )
    report(
        "save",
        partial(model.save, home / "m"),
        "joblib.dump",
        partial(joblib.dump, twin, home / "twin"),
        9,
    )


def answering(home: Path):
    """Each public call of a fitted model, on usual and tenfold rows, beside a plain prediction."""
    model = autonn.search(sensors(2000), **QUICK | {"assessment": "holdout"})
    for n_rows in (10_000, 100_000):
        rows = sensors(n_rows)
        for name in ("predict_interval", "check", "explain", "transform"):
            call = partial(getattr(model, name), rows)
            report(f"{name}, {n_rows:,} rows", call, "predict", partial(model.predict, rows))
        validate = partial(model.report, home / "v.html", rows)
        report(
            f"validation report, {n_rows:,} rows", validate, "predict", partial(model.predict, rows)
        )
    load = partial(autonn.load, home / "m")
    model.save(home / "m")
    for name, call in {
        "suggest": partial(model.suggest, 2.0),
        "formula": model.formula,
        "summary": model.summary,
        "at": partial(model.at, 2),
        "history_": lambda: model.history_,
        "report": partial(model.report, home / "r.html"),
        **{f"export {end}": partial(model.export, home / f"m.{end}") for end in ENDINGS},
    }.items():
        report(name, call, "load", load)


def preparations(home: Path):
    """Each beside the default, on a table with a tenth of its cells missing."""
    spaces = {fill: {"preparation": {"fill": fill}} for fill in ("by-class", "model", "hot-deck")}
    spaces["entropy"] = {"preparation": {"discretise": "entropy"}}
    spaces["constructed"] = {"constructed": ["ratios", "products"]}
    for n_rows in (2000, 20_000):
        frame = sensors(n_rows).assign(s4=lambda t: t.s0 + t.s1, s5=lambda t: t.s2 + t.s3)
        gaps = np.random.default_rng(0).random(frame.shape) < 0.1 * (frame.columns != "y")
        search = partial(autonn.search, frame.mask(gaps), **QUICK)
        usual = best_times({0: (search, 1)}, 0)[0]
        for name, space in spaces.items():
            start = time.perf_counter()
            search(space=space)
            print(
                f"{name}, {n_rows:,} rows: {time.perf_counter() - start:.1f} s; plain {usual:.1f} s"
            )


def commands(home: Path):
    pandas = "import pandas"
    for n_rows in (10, 1000, 300_000):
        sensors(n_rows).to_csv(home / f"{n_rows}.csv", index=False)
    search = [*AUTONN, "search", home / "1000.csv", "--effort=quick", "--out"]
    process(*search, run := home / "run")()
    for label, arguments in {
        "predict, ten rows": ["predict", run, home / "10.csv"],
        "score, ten rows": ["score", run, home / "10.csv"],
        "status": ["status", run],
        "report": ["report", run],
        "suggest": ["suggest", run, "--goal", "2"],
        "export": ["export", run],
        **{f"export {end}": ["export", run, "--out", home / f"m.{end}"] for end in ENDINGS},
        "inspect, 1,000 rows": ["inspect", home / "1000.csv"],
        "resume, a finished run": ["resume", run],
    }.items():
        report(f"autonn {label}", process(*AUTONN, *arguments), pandas, python(pandas), 1)
    long = home / "300000.csv"
    copy = python(f"import pandas; pandas.read_csv({str(long)!r}).to_csv()")
    for label, arguments in {
        "predict": ["predict", run],
        "predict --reasons": ["predict", run, "--reasons", "2"],
        "predict --out xlsx": ["predict", run, "--out", home / "p.xlsx"],
        "score": ["score", run],
        "inspect": ["inspect"],
    }.items():
        report(
            f"autonn {label}, 300,000 rows",
            process(*AUTONN, *arguments, long),
            "pandas, read and write",
            copy,
            0,
        )
    plain = process(*search[:-1])
    report(
        "autonn compare, 1,000 rows",
        process(*AUTONN, "compare", *search[4:-1]),
        "autonn search",
        plain,
        0,
    )


def searches(home: Path):
    """Each strategy and family on five inputs, beside one fit of boosting."""
    for n_rows in (200, 5000):
        frame = sensors(n_rows, 5)
        X, y = frame.drop(columns="y"), frame.y.to_numpy()
        options = {name: {"strategy": name} for name in STRATEGIES}
        options |= {name: {"space": {"families": [name]}} for name in FAMILIES}
        baseline = best_times(
            {0: (partial(peers.boosting, tables.Split(X, y, X, y, False), 0), 1)}, 0
        )[0]
        seconds = {}
        for name, chosen in options.items():
            classes = name in FAMILIES and not FAMILIES[name].regresses
            start = time.perf_counter()
            autonn.search(X.assign(y=y > y.mean() if classes else y), **QUICK, **chosen)
            seconds[name] = round(time.perf_counter() - start, 1)
        print(
            f"quick searches of {n_rows} rows, in s (boosting: {baseline:.2f}): {seconds}",
            flush=True,
        )


def overhead(home: Path):
    """The share of a journalled standard search that is spent outside its tasks."""
    perform = worker.perform
    for n_rows in (200, 50_000):
        frame, results = sensors(n_rows), []

        def timed(*arguments, results=results):
            results.append(perform(*arguments))
            return results[-1]

        with patch.object(worker, "perform", timed):
            start = time.perf_counter()
            autonn.search(
                frame, run_dir=home / f"overhead{n_rows}", **QUICK | {"effort": "standard"}
            )
            whole = time.perf_counter() - start
        share = 1 - sum(done.seconds for done in results) / whole
        print(f"search of {n_rows:,} rows: {whole:.1f} s, {share:.1%} outside training", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for part in (
            start_up,
            reading,
            predicting,
            answering,
            preparations,
            commands,
            searches,
            overhead,
        ):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder))
