"""Reads one sheet of an Excel or OpenDocument workbook."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from autonn.errors import AutoNNError, listed, suggestion
from autonn.options import Notation
from autonn.tables.reading import layout
from autonn.tables.reading.layout import Chunks
from autonn.tables.text import tidy

HEADER_ROWS = 50
"""The header is looked for in this many rows; titles and notes above a table are shorter."""


def read(path: Path, notation: Notation, text: layout.AsText, chunk_cells: int | None) -> Chunks:
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        rows = sheet_of(book, notation.sheet).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise AutoNNError(f"It is no workbook, or it is damaged: {error}") from None
    header = layout.header_index(
        [[tidy(cell) for cell in row] for row in rows[:HEADER_ROWS]], notation
    )
    cells = np.array(rows[header + 1 :], object).reshape(-1, len(rows[header]))
    cells[cells == ""] = None
    # A workbook has only floats, and an id or a count should not gain a ".0".
    frame = pd.DataFrame(cells).infer_objects().convert_dtypes()
    yield layout.trimmed(frame, layout.column_names(rows[header], notation)), notation


def sheet_of(book: Any, wanted: str | int | None) -> Any:
    names, load = book.sheet_names, partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is None:
        sheets = [sheet for sheet in map(load, names) if sheet.height > 1]
        if len(sheets) > 1:
            filled = listed(sheet.name for sheet in sheets)
            raise AutoNNError(f"It has the sheets {filled}. Pick one with --sheet.")
        return sheets[0] if sheets else load(names[0])
    by_number = {str(i + 1): name for i, name in enumerate(names)}
    name = wanted if wanted in names else by_number.get(str(wanted))
    if name is None:
        raise AutoNNError(f"It has no sheet {wanted!r}. {suggestion(wanted, names)}")
    return load(name)
