"""Reads an HTML table as rows of text."""

from lxml import etree


def table_rows(html: str) -> list[list[str]]:
    """The rows of the tables in `html`. A cell that spans rows or columns is repeated in each."""
    root = etree.fromstring(f"<div>{html}".encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    rows: list[list[str]] = []
    below: dict[int, tuple[str, int]] = {}
    for element in root.iter("tr"):
        row = {column: text for column, (text, _) in below.items()}
        below = {column: (text, left - 1) for column, (text, left) in below.items() if left > 1}
        column = 0
        for cell in element.iterchildren("td", "th"):
            text = " ".join("".join(map(str, cell.itertext())).split())
            across, down = (int(v) if (v := cell.get(k, "")[:3]).isdecimal() else 1 for k in ("colspan", "rowspan"))
            for _ in range(max(across, 1)):
                while column in row:
                    column += 1
                row[column] = text
                if down > 1:
                    below[column] = (text, down - 1)
        rows.append([row.get(column, "") for column in range(max(row, default=-1) + 1)])
    return rows
