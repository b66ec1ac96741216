"""Tables that have their columns already: frames, arrays, dicts, and what a library has read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from autonn.errors import AutoNNError
from autonn.tables.reading import layout
from autonn.tables.reading.table import Codebook, Reading, Table
from autonn.tables.text import tidy


def has_names(source: Any) -> bool:
    """Whether it is a frame of any library, a dict, or a list of dicts."""
    first = source[0] if isinstance(source, list) and source else source
    return hasattr(source, "columns") or (isinstance(first, Mapping) and not is_sparse(first))


def is_sparse(source: Any) -> bool:
    return hasattr(source, "toarray")


def table_of(source: Any, how: Reading) -> Table:
    if has_names(source):
        return named(as_frame(source), how)
    if is_sparse(source):
        raise AutoNNError("A sparse matrix is not supported. Make it dense, with X.toarray().")
    array = source if isinstance(source, np.ndarray) else np.array(source, object)
    if array.ndim != 2:
        raise AutoNNError(f"Expected a 2D table, and got {array.ndim}D. Reshape your data.")
    array = array.T if how.notation.transpose else array
    names = pd.Index([f"x{i}" for i in range(array.shape[1])], dtype=object)
    return Table(pd.DataFrame(array, columns=names, copy=False), how.notation, named=False)


def as_frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if hasattr(source, "to_pandas"):
        return source.to_pandas()
    is_one_row = isinstance(source, Mapping) and not any(map(np.ndim, source.values()))
    return pd.DataFrame([source] if is_one_row else source)


def named(source: pd.DataFrame, how: Reading, start: int = 0) -> Table:
    """With checked names, which stay as they are, and its rows counted from `start`."""
    if how.notation.transpose or how.learnt.notation.transpose:
        whole = source if isinstance(source.index, pd.RangeIndex) else source.reset_index()
        rows = [list(whole.columns), *whole.to_numpy(object, na_value=None).tolist()]
        if layout.is_transposed(layout.as_text(rows), how):
            return layout.table_in(rows, how)
    frame = source.copy(deep=False)
    names = [name if isinstance(name, str) else tidy(name) for name in source.columns.tolist()]
    frame.columns = pd.Index(layout.distinct(names, how), dtype=object)
    frame.index = pd.RangeIndex(start, start + len(frame))
    return Table(frame, how.notation)


def of_file(
    frame: pd.DataFrame, how: Reading, start: int, codebooks: Mapping[str, Codebook] | None = None
) -> Table:
    """What a library has read. As in any file, stray spaces are no part of a name."""
    frame.columns = pd.Index([tidy(name) for name in frame.columns], dtype=object)
    books = {tidy(name): book for name, book in (codebooks or {}).items()}
    return replace(named(frame, how, start), codebooks=books)
