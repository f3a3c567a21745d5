"""Finds the tables and the loose text on a sheet, from where its empty rows and columns lie."""

from collections.abc import Iterator
from itertools import groupby

from chunkmill.extract.spreadsheet.sheet import Cells
from chunkmill.extract.tables import holds_data, own_cells, write_table
from chunkmill.extract.writer import Writer

_SAMPLE_ROWS = 5


def write_cells(writer: Writer, cells: Cells) -> None:
    for band in _bands(cells):
        for part in _side_by_side(band):
            for block in _bands(part) if part is not band else [part]:
                _write_block(writer, block)


def _bands(cells: Cells) -> Iterator[Cells]:
    """The stretches between empty rows. An empty row within a table does not end it."""
    band: Cells = {}
    columns: set[int] = set()
    for run in _runs(sorted(cells)):
        block = {row: cells[row] for row in run}
        if band and not _continues(band, columns, block):
            yield band
            band, columns = {}, set()
        band |= block
        columns.update(*block.values())
    if band:
        yield band


def _continues(table: Cells, columns: set[int], block: Cells) -> bool:
    """Whether `block` is more rows of `table`: it keeps to its columns, and opens with no title or header."""
    first, last = next(iter(block.values())), next(reversed(table.values()))
    if _is_lone(first) or (_is_lone(last) and len(table) < _SAMPLE_ROWS) or not columns.issuperset(first):
        return False
    if len(first) == len(columns) and first == next(iter(table.values())):
        return False
    if len(table) == 1:  # A header set off from its rows.
        return not holds_data(last.values()) and holds_data(first.values())
    if holds_data(first.values()):
        return len(first) * 2 > len(columns) or any(holds_data([last.get(column, "")]) for column in first)
    second = next((row for row in block.values() if row is not first), {})
    return len(first) * 2 > len(columns) and not holds_data(last.values()) and not holds_data(second.values())


def _side_by_side(band: Cells) -> list[Cells]:
    """The tables that empty columns set apart. A spacer within one table has the same rows on both sides."""
    runs = _runs(sorted(set[int]().union(*band.values())))
    if len(runs) == 1:
        return [band]
    parts: list[Cells] = [{} for _ in runs]
    part_of = {column: part for run, part in zip(runs, parts, strict=True) for column in run}
    for row, cells in band.items():
        for column, text in cells.items():
            part_of[column].setdefault(row, {})[column] = text
    tables, width = [parts[0]], len(runs[0])
    for run, part in zip(runs[1:], parts[1:], strict=True):
        if min(width, len(run)) > 1 and _are_separate(tables[-1], part):
            tables.append(part)
            width = len(run)
        else:
            for row, cells in part.items():
                tables[-1].setdefault(row, {}).update(cells)
            width += len(run)
    return tables if len(tables) > 1 else [band]


def _are_separate(left: Cells, right: Cells) -> bool:
    top = min(right)
    return left.keys() != right.keys() or not set(left[top].values()).isdisjoint(right[top].values())


def _write_block(writer: Writer, block: Cells) -> None:
    """A table, with the lone cells above and below it as text."""
    rows = [block[row] for row in sorted(block)]
    wide = [place for place, row in enumerate(rows) if not _is_lone(row)]
    if not wide and len(rows) > 2 and len(set[int]().union(*rows)) == 1 and all(len(_text(row)) < 60 for row in rows):
        wide = [0, len(rows) - 1]  # A table of one column.
    start, end = (wide[0], wide[-1] + 1) if wide else (len(rows), len(rows))
    if start and wide and _heads_a_column(rows[start - 1], rows[start]):
        start -= 1
    while end < len(rows) and len(_text(rows[end])) < 40:  # A row with gaps, and not a note.
        end += 1
    for row in rows[:start]:
        writer.paragraph(_text(row))
    columns = sorted(set[int]().union(*rows[start:end]))
    if end - start == 1:
        writer.paragraph(_text(rows[start]))
    else:
        write_table(writer, ([row.get(column, "") for column in columns] for row in rows[start:end]))
    for row in rows[end:]:
        writer.paragraph(_text(row))


def _heads_a_column(row: dict[int, str], below: dict[int, str]) -> bool:
    """A table of labels and values may name only its second column."""
    return len(below) == 2 and row.keys() == {max(below)}


def _is_lone(row: dict[int, str]) -> bool:
    return len(row) < 2 or (len(own_cells(row.values())) < 2 and len(set(row.values()) - {""}) < 2)


def _text(row: dict[int, str]) -> str:
    return " ".join(own_cells(row[column] for column in sorted(row)))


def _runs(numbers: list[int]) -> list[list[int]]:
    """The stretches of consecutive numbers."""
    return [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
