"""Reads one sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from autonn.errors import AutoNNError, listed, suggestion, unclear
from autonn.tables.reading import layout, merged
from autonn.tables.reading.limits import check_bytes, check_size
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Reading, Table

DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
"""The last cell of an xlsx sheet, as its first bytes state it."""


def read(source: Source, how: Reading) -> Iterator[Table]:
    file: Any = source.stream if source.path else source.whole()
    is_open = zipfile.is_zipfile(file) and merged.OPENDOCUMENT in checked_members(file)
    try:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        load = partial(book.get_sheet_by_name, load_merged_cells=not is_open)
        sheet = sheet_of(book.sheet_names, load, how)
        rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise AutoNNError(f"It is no workbook, or it is damaged or locked: {error}") from None
    ranges = merged.in_opendocument(file, sheet.name) if is_open else sheet.merged_cell_ranges
    merged.fill(rows, ranges or ())
    table = layout.table_in(rows, how)
    # A workbook has only floats, and an id or a count should not gain a ".0".
    for name in how.text(table.names.names):
        table.frame[name] = table.frame[name].convert_dtypes()
    chosen = None if how.notation.sheet is None else sheet.name
    yield replace(table, notation=replace(table.notation, sheet=chosen))


def checked_members(file: IO[bytes]) -> list[str]:
    """A sheet is read as a whole rectangle, so two far cells may take more memory than there is."""
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    if last := DIMENSION.search(sheet.read(4096)):
                        check_size(int(last[2]), column_number(last[1]))
        return archive.namelist()


def column_number(letters: Sequence[int]) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))


def sheet_of(names: list[str], load: Callable[[str], Any], how: Reading) -> Any:
    """The one that is asked for; else the only one with a table, or the one that a model had."""
    wanted = how.notation.sheet
    if wanted is None:
        sheets = {s.name: s for s in map(load, names) if s.height > 1}
        # Beside a table, a sheet of one column is a note.
        sheets = {name: s for name, s in sheets.items() if s.width > 1} or sheets
        if how.learnt.notation.sheet in sheets:
            return sheets[how.learnt.notation.sheet]
        if len(sheets) > 1:
            cause, answers = f"It has the sheets {listed(sheets)}.", {name: name for name in sheets}
            raise unclear(cause, "Pick one with --sheet.", "sheet", answers)
        return sheets.popitem()[1] if sheets else load(names[0])
    by_number = {str(i + 1): name for i, name in enumerate(names)}
    name = wanted if wanted in names else by_number.get(str(wanted))
    if name is None:
        raise AutoNNError(f"It has no sheet {wanted!r}. {suggestion(wanted, names)}")
    return load(name)
