"""Reads a Parquet file."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from autonn.tables.reading import frames
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Reading, Table

WHOLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
"""With a gap, these would become doubles, and a long id would lose its last digits."""


def read(source: Source, how: Reading) -> Iterator[Table]:
    with ParquetFile(source.whole()) as file:
        n_rows, schema = file.metadata.num_rows, file.schema_arrow
        size, names = how.chunk_rows(n_rows, len(schema)), columns_of(schema, how)
        parts = file.iter_batches(size, columns=names) if size < n_rows else [file.read(names)]
        start = 0
        for part in parts:
            gaps = any(each.null_count and each.type in WHOLE for each in part.columns)
            frame = part.to_pandas(ignore_metadata=True, types_mapper=WHOLE.get if gaps else None)
            yield frames.of_file(frame, how, start)
            start += len(frame)


def columns_of(schema: pa.Schema, how: Reading) -> list[str] | None:
    """Without a saved index, unless it is asked for by name. Then it comes first, as in a CSV."""
    saved = (schema.pandas_metadata or {}).get("index_columns", [])
    if not (index := [name for name in saved if name in schema.names]):
        return None
    others = [name for name in schema.names if name not in index]
    wanted = how.text([*index, *others])
    return [name for name in index if name in wanted or how.learnt.n_known([name])] + others
