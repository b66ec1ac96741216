"""Reads a Parquet file."""

from pathlib import Path

from pyarrow.parquet import ParquetFile

from autonn.options import Notation
from autonn.tables.reading import layout
from autonn.tables.reading.layout import Chunks
from autonn.tables.reading.limits import check_size
from autonn.tables.text import tidy


def read(path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None) -> Chunks:
    with ParquetFile(path) as file:
        width, start = max(1, file.metadata.num_columns), 0
        check_size(0 if chunk_cells else file.metadata.num_rows, width)
        parts = file.iter_batches(max(1, chunk_cells // width)) if chunk_cells else [file.read()]
        for part in parts:
            frame = part.to_pandas(ignore_metadata=True)
            frame = frame.loc[:, ~frame.columns.str.startswith("__index_level_")]
            frame = layout.relabelled(frame.rename(columns=tidy), notation)
            frame.index += start
            start += len(frame)
            yield frame, notation
