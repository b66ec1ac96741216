"""The time to read each format and type its columns, over that of its own library's reader.

A size is that of the table as CSV, or of a workbook's XML: 1 MB and 200 MB, or those given.
"""

import sys
import tempfile
import timeit
import warnings
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from pyarrow import csv
from scipy.io import arff

from autonn.tables.columns import typed
from autonn.tables.numbers import MISSING
from experiments import records
from testkit import forms

ROW_BYTES, XML_ROW_BYTES, XLS_ROWS = 200, 1000, 65_000
NUMBERS = 20


def table(n_rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_rows, NUMBERS)).round(6)
    values[rng.random(values.shape) < 0.01] = np.nan
    frame = pd.DataFrame(values).add_prefix("x")
    frame.insert(3, "town", rng.choice(["Oslo", "Bergen", "Narvik"], n_rows))
    return frame.assign(y=rng.normal(size=n_rows).round(4))


def long_text(form: str, frame: pd.DataFrame, folder: Path) -> Path:
    """Its first rows again and again, since some forms are written slowly."""
    n_rows = min(len(frame), 5000)
    path = forms.written(frame[:n_rows], form, folder)
    text = path.read_bytes()
    path.write_bytes(text + b"".join(text.splitlines(True)[-n_rows:]) * (len(frame) // n_rows - 1))
    return path


def long_opendocument(form: str, frame: pd.DataFrame, folder: Path) -> Path:
    n_rows, path = min(len(frame), 500), folder / "long.ods"
    short = zipfile.ZipFile(forms.written(frame[:n_rows], form, folder))
    with short, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as long:
        for name in short.namelist():
            head, end, rest = short.read(name).partition(b"</table:table-row>")
            rows, last, tail = rest.rpartition(end or b"none")
            long.writestr(name, head + end + (rows + last) * (len(frame) // n_rows) + tail)
    return path


def packed(form: str, frame: pd.DataFrame, folder: Path) -> Path:
    effort = {"preset": 0} if form == "xz" else {"compresslevel": 1}
    frame.to_csv(
        path := folder / forms.FORMS[form].name.replace("t.zip", "t.csv.zip"),
        index=False,
        compression={"method": form} | effort,
    )
    return path


def usual(form: str, frame: pd.DataFrame, folder: Path) -> Path:
    return forms.written(frame, form, folder)


def by_pyarrow(path: Path, separator: str = ",", mark: str = ".") -> pd.DataFrame:
    return csv.read_csv(
        path,
        parse_options=csv.ParseOptions(delimiter=separator),
        convert_options=csv.ConvertOptions(decimal_point=mark, null_values=["", *MISSING]),
    ).to_pandas()


by_spaces, workbook = partial(pd.read_csv, sep=r"\s+"), partial(pd.read_excel, engine="calamine")
CASES = {
    "markers": (long_text, by_pyarrow),
    "windows": (long_text, by_pyarrow),
    "semicolons": (long_text, partial(by_pyarrow, separator=";", mark=",")),
    "right-aligned": (long_text, by_spaces),
    "runs of tabs": (long_text, by_spaces),
    "write.table": (usual, by_spaces),
    "transposed": (usual, lambda path: pd.read_csv(path, header=None, index_col=0).T),
    "arff": (long_text, arff.loadarff),
    **dict.fromkeys(("gzip", "zip", "bz2", "xz"), (packed, pd.read_csv)),
    "parquet": (usual, pd.read_parquet),
    "stata": (usual, pd.read_stata),
    "sas": (usual, partial(pd.read_sas, encoding="infer")),
    "sas transport 5": (usual, partial(pd.read_sas, encoding="utf-8")),
    "spss": (usual, pyreadstat.read_sav),
    "xlsx": (usual, workbook),
    "xls": (usual, workbook),
    "ods": (long_opendocument, workbook),
}


def measured(form: str, megabytes: int, folder: Path) -> dict:
    write, library = CASES[form]
    n_rows = megabytes * 10**6 // (XML_ROW_BYTES if library is workbook else ROW_BYTES)
    frame = table(min(n_rows, XLS_ROWS) if form == "xls" else n_rows)
    if form == "transposed":  # such tables have many columns and few cases
        frame = pd.DataFrame(np.resize(frame.iloc[:, 4:], (200, n_rows // 10))).add_prefix("x")
    path, options = write(form, frame, folder), forms.FORMS[form].options

    def typed_too():
        found = forms.as_searched(path, **options)
        return [typed(found, name) for name in found.names.names]

    calls = partial(forms.as_searched, path, **options), typed_too, partial(library, path)
    repeat = 7 if megabytes < 10 else 2
    read, whole, theirs = (min(timeit.repeat(call, number=1, repeat=repeat)) for call in calls)
    ratios = {"read": round(read / theirs, 2), "and typed": round(whole / theirs, 2)}
    return {"form": form, "MB": megabytes, "library": round(theirs, 4)} | ratios


def main():
    warnings.simplefilter("ignore")
    sizes = [int(each) for each in sys.argv[1:] if each.isdigit()] or [1, 200]
    for megabytes in sizes:
        for form in [each for each in sys.argv[1:] if each in CASES] or CASES:
            with tempfile.TemporaryDirectory() as folder:
                records.save("formats", measured(form, megabytes, Path(folder)))


if __name__ == "__main__":
    main()
