"""Reads an HTML table, as layout engines write them, into rows of text."""

from chunkmill.extract.html.parsing import parse
from chunkmill.extract.html.table import Table
from chunkmill.extract.tables import spread
from chunkmill.settings.limits import Limits


def table_rows(html: str, max_cells: int = Limits.model_fields["max_table_cells"].default) -> list[list[str]]:
    """The rows in `html`, all of one width. A cell that spans rows or columns is repeated in each.

    A caption, or other text outside the cells, comes first as a row of its own.
    """
    table = Table(parse(html))
    rows = [[table.caption]] * bool(table.caption) + spread(table.rows, max_cells)
    width = max(map(len, rows), default=0)
    return [[*map(str, row), *[""] * (width - len(row))] for row in rows]
