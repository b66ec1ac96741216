"""Reads a Stata file."""

from collections.abc import Iterator

import pandas as pd

from autonn.tables.reading import frames
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Codebook, Reading, Table


def read(source: Source, how: Reading) -> Iterator[Table]:
    with pd.read_stata(source.whole(), convert_categoricals=False, iterator=True) as file:
        # pandas tells in no public way how many rows there are, or which labels a column has.
        sets, names = file.value_labels(), list(file.variable_labels())
        codebooks = {
            name: Codebook({str(code): label for code, label in sets[chosen].items()})
            for name, chosen in zip(names, file._lbllist, strict=True)
            if chosen in sets
        }
        size = how.chunk_rows(file._nobs, len(names))
        for start in range(0, file._nobs, size):
            yield frames.of_file(file.read(size), how, start, codebooks)
