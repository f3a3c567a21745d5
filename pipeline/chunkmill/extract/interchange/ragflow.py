"""Reads `{stem}_layout.json`: RAGFlow's sections, tables and figures, which come as three separate lists."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from chunkmill.document import Box
from chunkmill.extract.engines.layout import Element, PageLayout
from chunkmill.extract.engines.markup import MarkupReader
from chunkmill.extract.interchange.positions import Coordinate, PageIndex, box_at, read_tag

NO_PAGE = 0  # The number of the layout that holds what has no tag.
_MOST_PLACED = 200  # Each costs a pass over its page. Further tables and figures go to the page's end.

# A tag, or what DeepDoc gives tables and figures: (page from 0, left, right, top, bottom) for each page.
Position = str | list[tuple[PageIndex, Coordinate, Coordinate, Coordinate, Coordinate]] | None
Float = tuple[tuple[Any, str | list[str] | None], Position]  # The first of the pair is an image or its path.


class Layout(msgspec.Struct):
    sections: list[tuple[str, str | None]]
    tables: list[Float] | None
    figures: list[Float] | None = None


@dataclass(slots=True)
class _Piece:
    place: Box
    elements: list[Element]


def layout_pages(layout: Layout, reader: MarkupReader) -> Iterator[PageLayout]:
    sections: defaultdict[int, list[_Piece]] = defaultdict(list)
    floats: defaultdict[int, list[_Piece]] = defaultdict(list)
    for text, tag in layout.sections:
        place, box = _place(tag)
        sections[place.page].append(_Piece(place, reader.markdown(text, box)))
    for is_table, entries in ((True, layout.tables), (False, layout.figures)):
        for (_, content), position in entries or ():
            place, box = _place(position)
            text = "\n".join(content) if isinstance(content, list) else content or ""
            # DeepDoc leaves figures among the tables unless told otherwise. Theirs is the text in a list.
            as_table = is_table and isinstance(content, str)
            floats[place.page].append(
                _Piece(place, reader.table(text, box) if as_table else [Element("figure", text, box)])
            )
    for number in sections.keys() | floats.keys():
        pieces = _in_order(sections[number], floats[number])
        yield PageLayout(number, elements=[element for piece in pieces for element in piece.elements])


def _place(position: Position) -> tuple[Box, Box | None]:
    """Where a piece starts, and its box. All zeros mean that only the page is known."""
    position = position or ""
    if isinstance(position, list):
        index, left, right, top, bottom = position[0]
        place = box_at(index + 1, (left, top, right, bottom))
    else:
        place = read_tag(position) or Box(NO_PAGE, 0, 0, 0, 0)
    return place, place if place.right else None


def _in_order(sections: list[_Piece], floats: list[_Piece]) -> list[_Piece]:
    """One column is sorted from the top. Several keep the order given, which is the only record of how they read."""
    pieces = list(sections)
    if pieces and max(piece.place.left for piece in pieces) < min(piece.place.right for piece in pieces):
        pieces.sort(key=lambda piece: piece.place.top)
    for piece in floats[:_MOST_PLACED]:
        pieces.insert(_slot(piece.place, [other.place for other in pieces]), piece)
    return pieces + floats[_MOST_PLACED:]


def _slot(place: Box, others: list[Box]) -> int:
    """After the last piece above it in its column; failing that, before the first below it; failing that, last."""
    column = [(n, other) for n, other in enumerate(others) if other.left < place.right and place.left < other.right]
    above = [number + 1 for number, other in column if other.top <= place.top]
    if not column:
        above = [number + 1 for number, other in enumerate(others) if other.bottom <= place.top]
    below = column[0][0] if column else 0
    return above[-1] if above else below if place.right else len(others)
