"""Reads an SPSS file; and a SAS transport file of version 8, which takes the same library."""

from collections.abc import Iterator
from typing import Any

from autonn.errors import AutoNNError
from autonn.tables.reading import frames
from autonn.tables.reading.sas import is_transport_file
from autonn.tables.reading.source import Source
from autonn.tables.reading.table import Codebook, Reading, Table
from autonn.tables.text import tidy


def read(source: Source, how: Reading) -> Iterator[Table]:
    is_sas = is_transport_file(source)
    try:
        import pyreadstat
    except ImportError:
        kind = "a SAS transport file of version 8" if is_sas else "an SPSS file"
        raise AutoNNError(
            f"It is {kind}, which needs pyreadstat. Install autonn with its extra: '.[spss]'."
        ) from None
    file = source.whole()

    def part(**options: Any) -> Any:
        if not isinstance(file, str):
            file.seek(0)
        try:
            if is_sas:
                return pyreadstat.read_xport(file, encoding=how.notation.encoding, **options)
            return pyreadstat.read_sav(
                file, encoding=how.notation.encoding, user_missing=True, **options
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise ValueError(error) from None

    _, declared = part(metadataonly=True)
    how.chunk_rows(declared.number_rows or 0, declared.number_columns)
    frame, _ = part()
    codebooks = {name: codebook_of(name, declared) for name in frame.columns}
    filled = {name: book for name, book in codebooks.items() if book.labels or book.missing}
    yield frames.of_file(frame, how, 0, filled)


def codebook_of(name: str, declared: Any) -> Codebook:
    """A word that is declared missing gets the empty label."""
    given = declared.variable_value_labels.get(name, {})
    ranges = [(each["lo"], each["hi"]) for each in declared.missing_ranges.get(name, [])]
    labels = {tidy(code): label for code, label in given.items()}
    labels |= {tidy(low): "" for low, _ in ranges if isinstance(low, str)}
    return Codebook(labels, [each for each in ranges if not isinstance(each[0], str)])
