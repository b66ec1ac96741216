"""How the lines of a text split into cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from autonn.tables import numbers
from autonn.tables.reading.evidence import MOST_CELLS
from autonn.tables.reading.source import BLOCK_BYTES
from autonn.tables.reading.table import Reading

SAMPLE_LINES, LINE_CHARACTERS = 100, 20_000
"""What is split in every way, to find the right one."""
PIECE_BYTES, FAR_MORE = 2**17, 1.5
csv.field_size_limit(max(csv.field_size_limit(), BLOCK_BYTES))
TAB, SPACE, NEWLINE, QUOTE = b'\t \n"'


@dataclass(frozen=True)
class Dialect:
    """gap  : for aligned text, the fewest spaces that part two cells, as any run of tabs does
    cuts : for text of fixed widths, the places that are blank in every line and part its cells
    """

    separator: str
    gap: float = 0
    quote: str | None = '"'
    escape: str | None = None
    cuts: tuple[int, ...] = ()

    @property
    def by_spaces(self) -> bool:
        return 0 < self.gap < np.inf

    @property
    def name(self) -> str:
        return " " if self.gap else self.separator

    def rows(self, lines: Iterable[str]) -> Any:
        """A reader of the csv module, for lines that have been `squeezed`."""
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
        )

    def squeezed(self, text: bytes) -> bytes:
        """Whole lines of aligned text, with one tab in place of each gap between two cells."""
        if self.cuts:
            return "".join(map(self.cut, lines_of(text.decode()))).encode()
        return b"".join(map(self.with_single_tabs, pieces(text))) if self.gap else text

    def cut(self, line: str) -> str:
        """A line that does not keep the widths stays whole, and is refused for that."""
        if not line.strip() or any(line[at : at + 1].strip() for at in self.cuts):
            return line
        return "\t".join(line[a:b].strip() for a, b in pairwise((0, *self.cuts, None))) + "\n"

    def with_single_tabs(self, text: bytes) -> bytes:
        codes = np.frombuffer(b"\n" + text + b"\n", np.uint8)
        blank = is_tab = codes == TAB
        if self.by_spaces:
            blank = is_tab | (codes == SPACE)
        if self.gap == 2:
            blank = is_tab | (blank & (np.roll(blank, 1) | np.roll(blank, -1)))
        if len(quotes := np.flatnonzero(codes == QUOTE)):
            lengths = np.diff(quotes, prepend=0, append=len(codes))
            blank = blank & np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)
        kept = ~blank
        kept[1:] |= ~blank[:-1] & (codes[:-1] != NEWLINE)
        codes = (codes - blank * (codes - TAB)).compress(kept)
        is_last = (codes[:-1] == TAB) & (codes[1:] == NEWLINE)
        return (codes[:-1].compress(~is_last) if is_last.any() else codes[:-1])[1:].tobytes()


def pieces(text: bytes) -> Iterator[bytes]:
    """Whole lines, as many as fit the processor's cache."""
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + PIECE_BYTES) + 1 or len(text)
        yield text[start:end]
        start = end


DIALECTS = (
    *map(Dialect, "\t;,|"),
    *(Dialect("\t", gap) for gap in (np.inf, 1, 2)),
    Dialect("\t", quote=None),
)
"""Of two that fit alike, the earlier is taken. The last is for tabs and stray quotes."""


@dataclass(frozen=True)
class Fit:
    """n_known   : the most names in a row that a model knows
    n_regular : the rows that have the commonest number of fields, if that is above one
    numeric   : the share of their cells that are numbers
    """

    dialect: Dialect
    n_known: int
    n_regular: int
    numeric: float

    def beats(self, other: "Fit") -> bool:
        """It is as good in both ways and better in one, or else it is far more regular."""
        ours, theirs = (self.n_regular, self.numeric), (other.n_regular, other.numeric)
        more_regular = self.n_regular > FAR_MORE * other.n_regular
        return more_regular or (ours > theirs and self.numeric >= other.numeric)


def dialect_of(lines: Sequence[str], how: Reading) -> Dialect | None:
    """The way of splitting that gives the most regular table. None for a single column."""
    text = "".join(line[:LINE_CHARACTERS].rstrip("\n") + "\n" for line in lines[:SAMPLE_LINES])
    dialects = [each for each in DIALECTS if could_split(each, text)] + fixed_widths(text)
    fits = [fit_of(each, text, how) for each in dialects]
    n_known = max((each.n_known for each in fits), default=0)
    if n_known <= 1 and how.learnt.n_known(line.strip(' "\n') for line in lines[:SAMPLE_LINES]):
        return None
    fits = [each for each in fits if each.n_known == n_known and each.n_regular]
    separated = [each for each in fits if not each.dialect.by_spaces]
    best = max(separated, key=lambda each: each.n_regular, default=None)
    # Any text has spaces, so they part the cells only if that is better in both ways.
    for each in fits:
        if each.dialect.by_spaces and (best is None or each.beats(best)):
            best = each
    return best.dialect if best else None


def fixed_widths(text: str) -> list[Dialect]:
    """A column ends, or else starts, where its name and most of its cells do."""
    lines = [line for line in text.split("\n") if line.strip()]
    if "  " not in text or "\t" in text or len(lines) < 3:
        return []
    width = max(map(len, lines)) + 1
    filled = np.array([list(line.ljust(width)) for line in lines]) != " "
    usual, blank = filled[0] & (filled[1:].mean(axis=0) > 0.5), ~filled.any(axis=0)
    ends, starts = (
        np.flatnonzero(usual[:-1] & blank[1:]) + 1,
        np.flatnonzero(blank[:-1] & usual[1:]),
    )
    first_name = filled[0].argmax()
    # What stands left of the first name, and apart from it, is a saved index.
    index = np.flatnonzero(blank[1:first_name] & ~blank[: max(0, first_name - 1)])[:1] + 1
    inner = (each[first_name < each] for each in (ends[ends < width - 1], starts))
    return [Dialect("\t", gap=1, cuts=(*index.tolist(), *c.tolist())) for c in inner if len(c)]


def could_split(dialect: Dialect, text: str) -> bool:
    if dialect.gap:
        return "\t\t" in text or (dialect.by_spaces and " " * int(dialect.gap) in text)
    return dialect.separator in text and (dialect.quote is not None or '"' in text)


def fit_of(dialect: Dialect, text: str, how: Reading) -> Fit:
    lines = lines_of(dialect.squeezed(text.encode()).decode())
    rows = [row[:MOST_CELLS] for row in dialect.rows(lines) if row]
    n_known = max(map(how.learnt.n_known, rows), default=0)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if widths.total() <= len(rows) / 3 or widths.total() < min(2, len(rows)):
        return Fit(dialect, n_known, 0, 0)
    width = max(reversed(widths), key=widths.__getitem__)
    regular = [row for row in rows if len(row) == width]
    cells = [
        cell for row in regular[-min(5, len(regular) // 2) :] for cell in row[:10] if cell.strip()
    ]
    numeric = sum(is_number(cell) for cell in cells) / max(1, len(cells))
    # Tabs that align leave gaps in the header, where tabs that separate leave none.
    first = "\t".join(regular[0]).replace('"', "").strip("\t").split("\t")
    gaps = dialect.separator == "\t" and "" in first and not any(map(is_number, first))
    return Fit(dialect, n_known, max(1, len(regular) - gaps), numeric)


def is_number(cell: str) -> bool:
    return not cell.endswith(",") and bool(numbers.readings(cell))


def lines_of(text: str) -> list[str]:
    """With their ends. `str.splitlines` would also break at form feeds and the like."""
    return [line + "\n" for line in text.removesuffix("\n").split("\n")]
