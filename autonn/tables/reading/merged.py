"""The merged cells of a sheet, whose value stands in the first of them alone."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any
from xml.etree import ElementTree

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and the column of its first cell, and of its last."""
OPENDOCUMENT = "content.xml"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill(rows: list[list[Any]], ranges: Iterable[Range]) -> None:
    """A cell that is alone in its row is a title or a note, which must not pass for a header."""
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]):
            if top == bottom and sum(cell != "" for cell in rows[top]) == 1:
                continue
            value = rows[top][left]
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [value] * len(row[left : right + 1])


def in_opendocument(file: IO[bytes], sheet: str) -> Iterator[Range]:
    """calamine knows those of Excel's formats only."""
    with zipfile.ZipFile(file) as archive:
        content = archive.read(OPENDOCUMENT)
    if b"covered-table-cell" not in content:
        return

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{TABLE}number-{what}", 1))

    tables = ElementTree.fromstring(content).iter(f"{TABLE}table")
    top, table = 0, next(each for each in tables if each.get(f"{TABLE}name") == sheet)
    for row in table.iter(f"{TABLE}table-row"):
        left = 0
        for cell in row:
            down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if down * across > 1:
                yield (top, left), (top + down - 1, left + across - 1)
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")
