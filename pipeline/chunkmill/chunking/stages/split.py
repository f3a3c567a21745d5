"""Cuts the text into drafts. It stops at page edges, and leaves room for overlap."""

from collections.abc import Iterator
from itertools import pairwise

from chunkmill.chunking.draft import Draft
from chunkmill.chunking.manuscript import Manuscript
from chunkmill.chunking.splitting.descent import Descent
from chunkmill.chunking.splitting.packing import Packer
from chunkmill.chunking.splitting.units import Boundary, Line, Unit
from chunkmill.chunking.stages.floor import raise_to_floor
from chunkmill.chunking.strategies import Strength
from chunkmill.chunking.structure.blocks import visible_end, visible_start
from chunkmill.chunking.structure.sentences import grapheme_start, word_starts
from chunkmill.errors import DocumentError


def split(manuscript: Manuscript, _: list[Draft]) -> list[Draft]:
    drafts: list[Draft] = []

    def pack(units: list[Unit], closing: Boundary) -> None:
        for first, last in pairwise(Packer(manuscript, units, closing).cuts()):
            drafts.extend(
                _drafts(manuscript, units[first:last], units[last].boundary if units[last : last + 1] else closing)
            )

    Descent(manuscript, Line(manuscript, pack)).run()
    return raise_to_floor(manuscript, drafts, across_pages=False)


def _drafts(manuscript: Manuscript, units: list[Unit], closing: Boundary) -> Iterator[Draft]:
    """One draft, unless the packer's estimate was too low."""
    start, end = units[0].start, units[-1].end
    if draft := manuscript.renderer.draft(start, end, shed=len(units) == 1):
        draft.cut, draft.sealed = closing.reason, closing.rank <= Strength.HARD
        yield draft
        return
    if len(units) == 1:
        units = _halves(manuscript, units[0])
    cut = min(range(1, len(units)), key=lambda index: (units[index].boundary.rank, abs(2 * index - len(units))))
    yield from _drafts(manuscript, units[:cut], units[cut].boundary)
    yield from _drafts(manuscript, units[cut:], closing)


def _halves(manuscript: Manuscript, unit: Unit) -> list[Unit]:
    text, middle = manuscript.text, (unit.start + unit.end) // 2
    first = unit.end - len(text[unit.start : unit.end].lstrip())
    if first > unit.start and unit.end - first == 1:
        return _halves(manuscript, Unit(first, unit.end, 0, 0, unit.boundary))
    if unit.end - first < 2:
        raise DocumentError(f"{text[first]!r} alone does not fit in a chunk; raise max_tokens")
    middle = max(middle, first + 1)
    words = list(word_starts(text, first, unit.end))
    cut = min(words, key=lambda start: abs(start - middle)) if words else grapheme_start(text, first, middle)
    cut = cut if cut > first else middle
    boundary = unit.boundary._replace(rank=Strength.PREFERRED, reason="word" if words else "grapheme")
    return [
        Unit(first, visible_end(text, first, cut), 0, 0, unit.boundary),
        Unit(visible_start(text, cut), unit.end, 0, 0, boundary),
    ]
