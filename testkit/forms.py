"""Ways in which people save a table."""

import numpy as np

from autonn.tables.columns import typed
from autonn.tables.text import folded


def respelt(frame, spell, kinds="fi"):
    columns = [name for name in frame if frame[name].dtype.kind in kinds]
    return frame.assign(**{name: frame[name].map(spell, na_action="ignore") for name in columns})


def continental(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_markers(frame):
    numbers = [name for name in frame if frame[name].dtype.kind == "f"]
    return frame.astype(dict.fromkeys(numbers, object)).fillna(
        dict(zip(numbers, ["NA", "n/a", "?", "#N/A"] * len(numbers), strict=False))
    )


def padded(frame):
    frame = respelt(frame, lambda label: f" {label} ", "O")
    return frame.rename(columns=lambda name: f" {name} ")


TEXTS = {
    "semicolons": lambda f: text(f, sep=";", decimal=",").encode(),
    "thousands": lambda f: text(respelt(f, "{:,}".format)).encode(),
    "continental": lambda f: text(respelt(f, continental), sep=";").encode(),
    "currency": lambda f: text(respelt(f, "${}".format)).encode(),
    "percent": lambda f: text(respelt(f, "{} %".format)).encode(),
    "tabs": lambda f: text(f, sep="\t").encode(),
    "bom": lambda f: text(f).encode("utf-8-sig"),
    "utf-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "windows": lambda f: text(f, lineterminator="\r\n").encode("cp1252"),
    "old mac": lambda f: text(f, lineterminator="\r").encode(),
    "title": lambda f: (
        f"Results, spring\n\n{text(f)}".encode()
        if f.shape[1] > 2
        else f"Results\n\n{text(f)}".encode()
    ),
    "empties": lambda f: (
        "\n".join(f",{line}," for line in ["," * (f.shape[1] - 1), *text(f).splitlines()])
        + "\n,,\n\n"
    ).encode(),
    "index": lambda f: text(f, index=True).encode(),
    "markers": lambda f: text(with_markers(f)).encode(),
    "spaces": lambda f: text(padded(f)).encode(),
}
FILES = {
    "gzip": ("t.csv.gz", lambda f, path: f.to_csv(path, index=False)),
    "xlsx": ("t.xlsx", lambda f, path: f.to_excel(path, index=False, startrow=2, startcol=1)),
    "parquet": ("t.parquet", lambda f, path: f.to_parquet(path)),
}
FORMS = [*TEXTS, *FILES]


def written(frame, form, folder):
    name, write = FILES.get(form) or ("t.csv", lambda f, path: path.write_bytes(TEXTS[form](f)))
    write(frame, folder / name)
    return folder / name


def same_columns(table, expected):
    assert table.names.names == expected.names.names
    for name in expected.names.names:
        ours, theirs = typed(table, name), typed(expected, name)
        assert (ours.kind, [*map(folded, ours.levels)]) == (
            theirs.kind,
            [*map(folded, theirs.levels)],
        )
        np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-14)
