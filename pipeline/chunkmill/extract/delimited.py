"""CSV and TSV. Values stay as they are written: 00731 keeps its zeros, and NA is not a gap."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from chunkmill.document import Document
from chunkmill.errors import DocumentError
from chunkmill.extract.decoding import decode
from chunkmill.extract.tables import check_cells, write_table
from chunkmill.extract.text import shorten_payloads, unfenced
from chunkmill.extract.writer import Writer
from chunkmill.settings import Settings

_DELIMITERS = "\t;|,"  # Of two that fit alike, the one that is rarer within values wins.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_LINE = re.compile(r"[^\n]*+\n|[^\n]++")

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))  # The document's size is the limit.


def read(data: bytes, format: str, settings: Settings) -> Document:
    text = shorten_payloads(unfenced(decode(data, settings.encoding)))
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    delimiter = settings.csv_delimiter or (hint[1] if hint else _delimiter(text, "\t" if format == "tsv" else ","))
    quoted = delimiter != "\t" or _quotes_are_sound(text)
    columns = _used_columns(_rows(text, delimiter, quoted), settings.max_table_cells)
    writer = Writer(format, settings)
    rows = _rows(text, delimiter, quoted)
    if columns != list(range(len(columns))):
        rows = ([row[column] for column in columns if column < len(row)] for row in rows)
    write_table(writer, rows)
    return writer.finish()


def _rows(text: str, delimiter: str, quoted: bool) -> Iterator[list[str]]:
    """The rows that hold something, without their empty last cells."""
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from map(re.Match.group, _LINE.finditer(text))
        ended = True

    reader = csv.reader(
        lines(), delimiter=delimiter, quotechar='"' if quoted else None, skipinitialspace=delimiter != " "
    )
    line = 1
    for row in reader:
        if ended:  # The reader asks for a line past the last only while it is inside quotes.
            raise DocumentError(f'a quote on line {line} is never closed; close it, or write a quote in a value as ""')
        line = reader.line_num + 1
        while row and not row[-1].strip():
            row.pop()
        if row:
            yield row


def _used_columns(rows: Iterator[list[str]], max_cells: int) -> list[int]:
    width = 0
    unused: set[int] = set()
    for count, row in enumerate(rows, 1):
        if unused or len(row) > width:
            unused.update(range(width, len(row)))
            width = max(width, len(row))
            unused = {column for column in unused if column >= len(row) or not row[column]}
        check_cells(count * width, max_cells)
    return [column for column in range(width) if column not in unused]


def _delimiter(text: str, usual: str) -> str:
    """The separator that gives the most rows the same number of cells."""
    lines = text[:65536].split("\n")

    def fit(delimiter: str) -> tuple[float, bool, int]:
        rows = filter(any, csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        widths = Counter(map(len, islice(rows, 200)))
        width = max(widths, key=lambda width: (width > 1, widths[width], width), default=0)
        share = widths[width] / widths.total() if width > 1 else 0
        return (share if share > 0.5 or delimiter == usual else 0), delimiter == usual == "\t", width

    best = max(_DELIMITERS, key=fit)
    return best if fit(best)[0] else usual


def _quotes_are_sound(text: str) -> bool:
    """Spreadsheets quote values in tab-separated files. Most other programs do not, and then a quote is only text."""
    try:
        return all(True for _ in csv.reader(map(re.Match.group, _LINE.finditer(text)), delimiter="\t", strict=True))
    except csv.Error:
        return False
