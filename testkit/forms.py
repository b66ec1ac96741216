"""Ways in which people save a table."""

import csv
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import xlwt

from autonn.options import Notation, Roles, Settings
from autonn.problem import dataset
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


def as_r_writes(cell):
    """Text is quoted, and a missing cell is NA among numbers."""
    if isinstance(cell, str):
        return '"' + cell.replace('"', '""') + '"'
    return "NA" if cell != cell else repr(cell)


def cells_of(frame):
    frame = frame.fillna({name: "" for name in frame if frame[name].dtype.kind == "O"})
    return [list(map(as_r_writes, row)) for row in [frame.columns, *frame.to_numpy(object)]]


def aligned(frame, pad):
    rows = cells_of(frame)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("".join(map(pad, row, widths)) + "\n" for row in rows)


def write_table(frame, separator):
    header, *rows = cells_of(frame)
    numbered = [[f'"{i + 1}"', *row] for i, row in enumerate(rows)]
    return "".join(separator.join(row) + "\n" for row in [header, *numbered])


def arff(frame):
    def quoted(cell):
        if isinstance(cell, str):
            return "'" + cell.replace("'", "\\'") + "'"
        return "?" if cell != cell else repr(cell)

    lines = ["% Made up, with 1, 2, 3 commas", "@RELATION t"]
    for name, cells in frame.items():
        labels = "{" + ", ".join(map(quoted, cells.dropna().unique())) + "}"
        lines.append(f"@attribute {quoted(name)} {labels if cells.dtype.kind == 'O' else 'real'}")
    rows = [",".join(map(quoted, row)) for row in frame.to_numpy(object)]
    return "\n".join([*lines, "@data", "% 1, 2", *rows, "%", ""])


def with_empties(frame):
    lines = ["," * (frame.shape[1] - 1), *text(frame).splitlines()]
    return "\n".join(f",{line}," for line in lines) + "\n,,\n\n"


def write_xls(frame, path):
    sheet = (book := xlwt.Workbook()).add_sheet("table")
    for i, row in enumerate([frame.columns, *frame.to_numpy(object)]):
        for j, cell in enumerate(row):
            sheet.write(i, j, None if cell != cell else cell)
    book.save(path)


def write_zip(frame, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/table.csv", text(frame))
        archive.writestr("study/README.txt", "Of a study.")
        archive.writestr("__MACOSX/study/._table.csv", "\0")


@dataclass(frozen=True)
class Form:
    """options     : what a user has to say of it
    short_names : whether its names are words of at most eight letters and digits
    """

    name: str
    write: Callable
    options: dict = field(default_factory=dict)
    short_names: bool = False


def typed_as(spell, encoding="utf-8", name="t.csv", **options):
    return Form(name, lambda frame, path: path.write_bytes(spell(frame).encode(encoding)), options)


def by_pandas(name, method, **options):
    return Form(name, partial(getattr(pd.DataFrame, method), **options))


FORMS = {
    "semicolons": typed_as(partial(text, sep=";", decimal=",")),
    "thousands": typed_as(lambda f: text(respelt(f, "{:,}".format))),
    "continental": typed_as(lambda f: text(respelt(f, continental), sep=";")),
    "currency": typed_as(lambda f: text(respelt(f, "${}".format))),
    "percent": typed_as(lambda f: text(respelt(f, "{} %".format))),
    "tabs": typed_as(partial(text, sep="\t")),
    "all quoted": typed_as(partial(text, quoting=csv.QUOTE_ALL)),
    "spaced quotes": typed_as(lambda f: "\n".join(map(", ".join, cells_of(f)))),
    "bom": typed_as(text, "utf-8-sig"),
    "utf-16": typed_as(partial(text, sep="\t"), "utf-16"),
    "windows": typed_as(partial(text, lineterminator="\r\n"), "cp1252"),
    "old mac": typed_as(partial(text, lineterminator="\r")),
    "title": typed_as(lambda f: f"Results{', spring' * (f.shape[1] > 2)}\n\n{text(f)}"),
    "empties": typed_as(with_empties),
    "index": typed_as(partial(text, index=True)),
    "markers": typed_as(lambda f: text(with_markers(f))),
    "spaces": typed_as(lambda f: text(padded(f))),
    "right-aligned": typed_as(partial(aligned, pad=lambda cell, n: cell.rjust(n + 1))),
    "left-aligned": typed_as(partial(aligned, pad=lambda cell, n: cell.ljust(n + 2))),
    "runs of tabs": typed_as(
        partial(aligned, pad=lambda c, n: c + "\t" * (1 + n // 4 - len(c) // 4))
    ),
    "write.table": typed_as(partial(write_table, separator=" ")),
    "write.table, tabs": typed_as(partial(write_table, separator="\t")),
    "transposed": typed_as(lambda f: text(f.T, index=True, header=False), transpose=True),
    "arff": typed_as(arff, name="t.arff"),
    "gzip": by_pandas("t.csv.gz", "to_csv", index=False),
    "bz2": by_pandas("t.csv.bz2", "to_csv", index=False),
    "xz": by_pandas("t.csv.xz", "to_csv", index=False),
    "zip": Form("t.zip", write_zip),
    "xlsx": by_pandas("t.xlsx", "to_excel", index=False, startrow=2, startcol=1),
    "transposed xlsx": Form("t.xlsx", lambda f, path: f.T.to_excel(path), {"transpose": True}),
    "xls": Form("t.xls", write_xls),
    "ods": by_pandas("t.ods", "to_excel", index=False, engine="odf"),
    "parquet": by_pandas("t.parquet", "to_parquet"),
    "stata": Form(
        "t.dta", partial(pd.DataFrame.to_stata, write_index=False, version=118), {}, True
    ),
    "zipped stata": Form(
        "t.dta.zip", partial(pd.DataFrame.to_stata, write_index=False, version=118), {}, True
    ),
    "sas": Form("t.sas7bdat", pyreadstat.write_sas7bdat, {}, True),
    "sas transport 5": Form(
        "t.xpt", partial(pyreadstat.write_xport, file_format_version=5), {}, True
    ),
    "sas transport 8": Form("t.xpt", pyreadstat.write_xport, {}, True),
    "spss": Form("t.sav", pyreadstat.write_sav, {}, True),
}


def shortened(frame):
    return frame.set_axis([f"c{i}" for i in range(frame.shape[1])], axis=1)


def written(frame, form, folder):
    FORMS[form].write(frame, path := folder / FORMS[form].name)
    return path


def as_searched(source, **options):
    return dataset.read(source, Notation(**options), Settings(), Roles())


def check_reads_back(frame, form, folder, **options):
    frame = shortened(frame) if FORMS[form].short_names else frame
    table = as_searched(written(frame, form, folder), **FORMS[form].options | options)
    same_columns(table, as_searched(frame))


def same_columns(table, expected):
    assert table.names.names == expected.names.names
    for name in expected.names.names:
        ours, theirs = typed(table, name), typed(expected, name)
        assert (ours.kind, [*map(folded, ours.levels)]) == (
            theirs.kind,
            [*map(folded, theirs.levels)],
        )
        np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-14)
