"""Tells the format of a file by its first bytes, whatever its name, and unpacks an archive."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import Any

from autonn.errors import AutoNNError, listed
from autonn.tables.reading.source import Source

SIGNATURES = {
    "parquet": rb"PAR1[\0-\x1f]",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIBRARY",
    "spss": rb"\$FL[23]|HEADER RECORD\*{7}LIBV8",
    "arff": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*)*+@relation\s",
}
"""The module that reads each. Any other file is text, or else is refused as binary."""
COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
ZIP, WORKBOOK_MEMBERS = b"PK\3\4", {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
NOT_TABLES = {
    "JSON": rb"\s*(\{\s*\"|\[\s*[\[{])",
    "HTML or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)",
    "PDF": rb"%PDF",
}
"""Text that would pass for a table, and get a message about anything but its format."""
READABLE = (
    "autonn reads CSV and other text tables, ARFF, Excel, OpenDocument, Parquet, Stata, SAS and "
    "SPSS, also inside zip, gzip, bz2 or xz."
)
NOTES = re.compile(r"(?i)\..*|.*(readme|licen[cs]e|index$).*|.*\.(names|info|md|pdf|docx?|html)")
"""Files that are often packed beside a table."""


def identified(source: Source, resources: ExitStack) -> tuple[str, Source]:
    """The module that reads the table, and the source without its packing."""
    start = source.start()
    if start.startswith(ZIP):
        archive = resources.enter_context(zipfile.ZipFile(source.whole()))
        source.stream.seek(0)
        if WORKBOOK_MEMBERS.intersection(archive.namelist()):
            return "workbook", source
        return identified(member_of(archive, source, resources), resources)
    for signature, unpacking in COMPRESSIONS.items():
        if re.match(signature, start):
            return identified(unpacked(source, unpacking, resources), resources)
    for module, signature in SIGNATURES.items():
        if re.match(signature, start):
            return module, source
    for name, signature in NOT_TABLES.items():
        if re.match(signature, start):
            raise AutoNNError(f"It is {name}. {READABLE}")
    return "delimited", source


def unpacked(packed: Source, unpacking: Callable[..., Any], resources: ExitStack) -> Source:
    check_not_nested(packed)
    stream = resources.enter_context(unpacking(packed.stream))
    return Source.of(stream, lambda: packed.size() * stream.tell() / max(1, packed.stream.tell()))


def member_of(archive: zipfile.ZipFile, packed: Source, resources: ExitStack) -> Source:
    check_not_nested(packed)
    files = [each for each in archive.infolist() if not each.is_dir()]
    tables = [each for each in files if not NOTES.fullmatch(PurePosixPath(each.filename).name)]
    if len(members := tables or files) != 1:
        names = listed(each.filename for each in members) or "no file"
        raise AutoNNError(f"This zip holds {names}. Unpack it, and name one table.")
    (member,) = members
    if member.flag_bits & 1:
        raise AutoNNError("This zip needs a password. Unpack it, and name the table.")
    return Source.of(resources.enter_context(archive.open(member)), lambda: member.file_size)


def check_not_nested(packed: Source) -> None:
    if packed.path is None:
        raise AutoNNError("It is an archive inside an archive. Unpack the outer one.")
