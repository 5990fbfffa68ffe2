"""CSV and TSV: RFC 4180 with any usual delimiter, or unquoted with stray quote marks."""

import csv
import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from hbbp._readers.dataset import MAX_CELLS, ReadError
from hbbp._readers.dialect import Dialect, csv_reader, find_dialect
from hbbp._readers.header import HEADER_ROWS, filled
from hbbp._readers.reading import Reading
from hbbp._readers.table import Chunk, Table, read_table
from hbbp._readers.text import Blocks

MAX_OPEN_ROW = 2**20
_FREE_PADDING = 100  # cells in each row, so that an endless log never meets the limit

_AS_TEXT = "If its quote marks are ordinary characters, set quotes to 'text'"


class _QuoteError(ReadError):
    """The quote marks do not pair up as CSV's do."""


def read_csv(blocks: Blocks, name: str, reading: Reading) -> None:
    dialect = dialect_of(blocks(), name, reading)
    _with_either_quoting(lambda table: read_table(table, reading), blocks, dialect, name, reading)


def checked_table(blocks: Blocks, name: str, reading: Reading) -> Table:
    """A file's rows, to be streamed. Its quoting is settled first, since no row can be recalled."""
    dialect, quoted = dialect_of(blocks(), name, reading), reading.quotes != "text"
    if reading.quotes is None and any('"' in block for block in blocks()):
        trial = Reading(labelled=False)
        quoted = _with_either_quoting(lambda t: deque(t.chunks, 0), blocks, dialect, name, trial)
        reading.rows.notes += trial.rows.notes
    return _Parser(dialect, quoted, name, reading).table(blocks())


def piped_table(first: str, rest: Iterator[str], name: str, reading: Reading) -> Table:
    """The rows of a stream, whose header is in its first block."""
    dialect = dialect_of([first], name, reading)
    return _Parser(dialect, reading.quotes != "text", name, reading).table(chain([first], rest))


def dialect_of(blocks: Iterable[str], name: str, reading: Reading) -> Dialect:
    return find_dialect(list(islice(_lines(blocks), HEADER_ROWS)), name, reading)


def _with_either_quoting(
    use: Callable[[Table], object], blocks: Blocks, dialect: Dialect, name: str, reading: Reading
) -> bool:
    """Use the table with CSV's quoting or, if it is valid only so, without. Say which."""
    quoted = reading.quotes != "text"
    try:
        with reading.attempt():
            use(_Parser(dialect, quoted, name, reading).table(blocks()))
        return quoted
    except _QuoteError:
        lines = islice(_lines(blocks()), max(dialect.start - 1, 0), None)
        has_quoted_header = dialect.start and '"' in next(lines)
        if reading.quotes or has_quoted_header or not _are_rows(lines, dialect):
            raise
    reading.note(f"The quote marks of {name} do not pair up as CSV's do, so they are text.")
    use(_Parser(dialect, False, name, reading).table(blocks()))
    return False


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(block, newline="") for block in blocks)


def _are_rows(lines: Iterable[str], dialect: Dialect) -> bool:
    """Whether each line is a whole row when quote marks mean nothing."""
    count = len(dialect.header.cells) - 1
    return all(line.count(dialect.delimiter) == count or line.isspace() for line in lines)


class _Parser:
    """Parses a block at a time, so that a pipe's rows come out as they arrive."""

    def __init__(self, dialect: Dialect, quoted: bool, name: str, reading: Reading) -> None:
        self._dialect, self._quoted, self._reading = dialect, quoted, reading
        self._where, self._width = f"{name}, line", len(dialect.header.cells)
        self._first_width = self._padding = 0
        self._ambiguity: ReadError | None = None  # held back, as later quotes may settle it

    def table(self, blocks: Iterable[str]) -> Table:
        return Table(self._where, self._dialect.header, self._chunks(blocks))

    def _chunks(self, blocks: Iterable[str]) -> Iterator[Chunk]:
        first, skip = self._dialect.start + 1, self._dialect.start
        held: list[str] = []  # a row whose quoted cell goes on in the next block
        for block in blocks:
            lines = held + io.StringIO(block, newline="").readlines()
            lines, skip = lines[skip:], max(skip - len(lines), 0)
            numbers, rows, used = self._parse(lines, first)
            if rows:
                self._first_width = self._first_width or len(next(filter(filled, rows), []))
                if set(map(len, rows)) != {self._width}:
                    self._check_padding(rows, first)
                    rows = list(map(self._fit, numbers, rows, strict=True))
                self._check_spills(rows, numbers, lines, first)
                cells = list(chain.from_iterable(rows))
                yield numbers, [cells[i :: self._width] for i in range(self._width)]
            first, held = first + used, lines[used:]
            if sum(map(len, held)) > MAX_OPEN_ROW:
                break
        if held:
            raise _QuoteError(f"{self._where} {first}: a quoted cell does not end. {_AS_TEXT}")
        if self._ambiguity:
            raise self._ambiguity

    def _parse(self, lines: list[str], first: int) -> tuple[Sequence[int], list[list[str]], int]:
        """The line and the cells of each whole row, and how many lines they take."""
        options = self._dialect.delimiter, self._quoted, self._width > 1
        with suppress(csv.Error):
            if len(rows := list(csv_reader(lines, *options))) == len(lines):
                return range(first, first + len(rows)), rows, len(rows)

        reader, numbers, rows, used = csv_reader(lines, *options), [], [], 0
        try:
            for cells in reader:
                if reader.line_num > used + 1:
                    self._check_merge(lines[used : reader.line_num], first + used)
                numbers.append(first + used)
                rows.append(cells)
                used = reader.line_num
        except csv.Error as error:
            if "field limit" in str(error):
                cause = f"a cell is over {csv.field_size_limit():,} characters"
                if reader.line_num == used + 1:
                    raise ReadError(f"{self._where} {first + used}: {cause}") from None
                cause += ", or its quote never ends"
            elif "unexpected end" in str(error):
                return numbers, rows, used
            else:
                cause = 'a quoted cell is not closed properly; inside one, write " as ""'
            raise _QuoteError(f"{self._where} {first + used}: {cause}. {_AS_TEXT}") from None
        return numbers, rows, used

    def _check_merge(self, lines: list[str], line: int) -> None:
        """Two stray quotes can pair up by chance, around whole rows."""
        if self._reading.quotes:
            return
        place = f"{self._where} {line}"
        # RFC 4180 settles it for CSV. TSV is written both with quoting and without.
        if self._dialect.delimiter == "\t" and self._width > 1 and _are_rows(lines, self._dialect):
            self._ambiguity = self._ambiguity or ReadError(
                f"{place}: these {len(lines):,} lines could be rows, or one row with a quoted "
                "cell; set quotes to 'text' for rows, or to 'csv' for one"
            )
        self._reading.tally("Read a quoted cell that spans lines as one", place, f"{_AS_TEXT}.")

    def _check_padding(self, rows: list[list[str]], line: int) -> None:
        """Short rows under a very wide header would cost far more than the file's size."""
        self._padding += sum(max(self._width - len(cells) - _FREE_PADDING, 0) for cells in rows)
        if self._padding > MAX_CELLS:
            raise ReadError(
                f"{self._where} {line}: its short rows lack more than the limit of {MAX_CELLS:,} "
                f"cells; delete the unused ones of its {self._width:,} columns"
            )

    def _fit(self, line: int, cells: list[str]) -> list[str]:
        width, delimiter = self._width, self._dialect.delimiter
        if len(cells) <= width:
            return cells + [""] * (width - len(cells))
        if width == 1:
            return [delimiter.join(cells)]
        # Some programs end every row, but not the header, with a delimiter.
        is_shifted = width > 2 and len(cells) != self._first_width
        if filled(cells[width:]) or (is_shifted and filled(cells)):
            raise ReadError(
                f"{self._where} {line}: {len(cells)} cells where {width} are expected; "
                f"put text that contains {delimiter!r} in double quotes"
            )
        return cells[:width]

    def _check_spills(
        self, rows: list[list[str]], numbers: Sequence[int], lines: list[str], first: int
    ) -> None:
        """An unquoted comma leaves a short row with just the right number of cells."""
        dialect, text = self._dialect, self._dialect.header.text
        spare = text + 1 + (dialect.header.label == text + 1)
        if spare >= self._width or dialect.is_spaced or dialect.delimiter not in ",;":
            return
        mark = f"{dialect.delimiter} "
        for line, cells in zip(numbers, rows, strict=True):
            if cells[text] + mark in lines[line - first] and cells[text] and filled(cells[spare:]):
                self._reading.tally(
                    f"Ended a text at {mark!r}",
                    f"{self._where} {line}",
                    "If the text goes on, put it in double quotes.",
                )
