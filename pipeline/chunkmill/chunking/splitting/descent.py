"""Keeps a block whole if it fits, and otherwise goes down: children, rows or lines, sentences, words, graphemes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from chunkmill.chunking.manuscript import Manuscript
from chunkmill.chunking.rendering.facts import PROSE
from chunkmill.chunking.splitting.budget import is_small_table, overlap_tokens
from chunkmill.chunking.splitting.units import (
    BLOCK_RANK,
    HEADING_RANK,
    LEAD_IN_RANK,
    RULE_RANK,
    TEXT_RANK,
    Boundary,
    Line,
)
from chunkmill.chunking.strategies import Strength
from chunkmill.chunking.structure import sentences
from chunkmill.chunking.structure.blocks import Block, overlapping, visible_end, visible_start
from chunkmill.chunking.structure.tables import Table


class Level(NamedTuple):
    """A way to divide text. The pieces of an `atomic` level stay whole even at the cost of context and overlap."""

    name: str
    starts: Callable[[str, int, int], Iterable[int]]
    atomic: bool = True


_SMALLEST = (Level("phrase", sentences.phrase_starts, atomic=False), Level("word", sentences.word_starts))
PROSE_LEVELS = (
    Level("line", sentences.finished_line_starts, atomic=False),
    Level("sentence", sentences.sentence_starts),
    Level("clause", sentences.clause_starts),
    Level("line", sentences.line_starts),
    *_SMALLEST,
)
CODE_LEVELS = (Level("line", sentences.stanza_starts, atomic=False), Level("line", sentences.line_starts), *_SMALLEST)

_ATOMIC_KINDS = frozenset(("code", "item", "figure", "group", "front_matter"))
_INTRODUCED_KINDS = frozenset(("list", "code", "table", "quote"))
_MARGIN = 6  # How far an estimate may be out.


class Descent:
    def __init__(self, manuscript: Manuscript, line: Line) -> None:
        settings = manuscript.settings
        self._manuscript, self._line = manuscript, line
        self._text, self._meter, self._renderer = manuscript.text, manuscript.meter, manuscript.renderer
        self._ceiling = settings.max_tokens - manuscript.tokenizer.special_tokens
        self._max_chars = settings.max_chars or len(self._text)
        self._overlap = overlap_tokens(settings)
        self._by_sentence = manuscript.strategy.by_sentence
        self._heading_ends = {heading.end for heading in manuscript.outline.headings}
        self._rewrites = self._renderer.body.table_format != "markdown" or self._renderer.context.summarises

    def run(self) -> None:
        root = self._manuscript.outline.root
        if root.children:
            self._block(root, root.start, root.end, Boundary(Strength.HARD, "start"), 0)
        self._line.finish()

    def _block(self, block: Block, start: int, end: int, boundary: Boundary, depth: int) -> None:
        """`start` and `end` take in the marks around the block that no block owns, such as a quote's blank lines."""
        kind = block.kind
        size = self._meter.estimate(start, end)
        if kind == "heading" and 4 * size <= 3 * self._ceiling and self._is_uncut(start, end, Strength.HARD):
            self._line.add_heading(start, end, boundary)
            return
        if kind == "table":
            self._table(overlapping(self._manuscript.outline.tables, block.start, block.end)[0], start, end, boundary)
            return
        growth = self._renderer.growth(start, end) if self._rewrites and size <= 2 * self._ceiling else 0
        if kind in _ATOMIC_KINDS:
            is_whole = self._is_uncut(start, end, Strength.HARD) and self._fits(start, end, size + growth, boundary)
        else:
            is_whole = (
                self._has_room(start, end, size + growth, boundary, 0 if kind == "section" else self._overlap)
                and not self._by_sentence
                and (kind != "section" or self._can_stay_whole(block))
            )
        if is_whole:
            self._line.add(start, end, boundary, growth)
        elif block.children:
            self._children(block, start, end, boundary, depth + (kind != "section"))
        elif kind in ("code", "html", "front_matter"):
            self._code(block, start, end, boundary)
        else:
            inner = Boundary(TEXT_RANK, "", self._renderer.context.cost_at(end - 1), self._overlap * (kind in PROSE))
            self._divide(start, end, boundary, inner, PROSE_LEVELS)

    def _children(self, block: Block, start: int, end: int, boundary: Boundary, depth: int) -> None:
        text, children = self._text, block.children
        head = self._renderer.context.cost_at(children[1].start) if len(children) > 1 else 0
        before_prose = Boundary(BLOCK_RANK + depth, "item" if block.kind == "list" else "block", head, self._overlap)
        before_other = before_prose._replace(tail=0)
        previous = children[0]
        for child in children[1:]:
            previous_end = previous.end if block.kind == "section" else visible_end(text, start, child.start)
            self._block(previous, start, previous_end, boundary, depth)
            boundary = before_prose if child.kind in PROSE else before_other
            if child.kind == "section":
                boundary = Boundary(HEADING_RANK + child.level, "heading", head)
            elif child.kind == "rule" or (child.kind in _INTRODUCED_KINDS and text[previous.end - 1] in ":："):
                boundary = boundary._replace(rank=LEAD_IN_RANK)
            elif previous.kind == "rule" and not depth:
                boundary = boundary._replace(rank=RULE_RANK, reason="rule")
            previous, start = child, child.start
        self._block(previous, start, end, boundary, depth)

    def _code(self, block: Block, start: int, end: int, boundary: Boundary) -> None:
        context = self._renderer.context
        opening, closing = self._renderer.body.fences(block) if block.fence else ("", "")
        inner = Boundary(TEXT_RANK, "", context.cost_at(end - 1) + context.cost(opening), context.cost(closing))
        if not block.fence:
            self._divide(start, end, boundary, inner, CODE_LEVELS)
            return
        # The fences stay with the first and the last line of code.
        first = visible_start(self._text, self._text.find("\n", block.start, end) + 1 or end)
        last = self._text.rfind("\n", start, block.end)

        def within_fences(level: Level) -> Level:
            return level._replace(starts=lambda *span: (at for at in level.starts(*span) if first < at <= last))

        self._divide(start, end, boundary, inner, (*map(within_fences, CODE_LEVELS[:2]), *_SMALLEST))

    def _table(self, table: Table, start: int, end: int, boundary: Boundary) -> None:
        renderer, pieces = self._renderer, self._renderer.body.tables
        size = self._meter.estimate(start, end)
        if table.continues:
            boundary = boundary._replace(head=boundary.head + renderer.context.cost(pieces.header(table)))
        if size <= 2 * self._ceiling and self._is_uncut(start, end) and self._is_within_targets(table):
            growth = renderer.growth(start, end) if self._rewrites or table.continues else 0
            if self._fits(self._line.lead_start(start), end, size + growth, boundary):
                self._line.add(start, end, boundary, growth, table)
                return
        context = renderer.context.cost_at(end - 1)
        if not table.rows:
            self._divide(start, end, boundary, Boundary(TEXT_RANK, "", context), CODE_LEVELS)
            return
        markers = 8 * (renderer.body.table_format == "markers")
        header = renderer.context.cost(pieces.header(table))
        before_pairs = Boundary(TEXT_RANK - 1, "row", context + markers, markers)
        before_row = Boundary(TEXT_RANK - 1, "row", context + markers + header, markers + 3 * bool(table.closing))
        was_pairs = False
        for row in range(len(table.rows)):
            row_end = table.row_span(row)[1] if row + 1 < len(table.rows) else end
            is_pairs = pieces.is_pairs(table, row)
            if row:
                start, boundary = table.rows[row], before_pairs if is_pairs or was_pairs else before_row
            needs_measuring = is_pairs or was_pairs or (row == 0 and self._rewrites)
            growth = renderer.growth(start, row_end) - 2 * markers * bool(row) if needs_measuring else 0
            size = self._meter.estimate(start, row_end) + growth
            if not is_pairs or self._fits(start, row_end, size, boundary):
                self._line.add(start, row_end, boundary, growth + 2 * is_pairs, table)
            else:
                self._cells(table, row, start, row_end, boundary, before_pairs)
            was_pairs = is_pairs

    def _cells(self, table: Table, row: int, start: int, end: int, boundary: Boundary, inner: Boundary) -> None:
        cells = [cell for cell in table.row_cells(row) if table.value(cell.start, cell.end)]
        inner = inner._replace(rank=TEXT_RANK, reason="cell")
        if start < table.body_start and not table.first_row_implies_header(whole=False):
            self._divide(start, visible_end(self._text, start, table.body_start), boundary, inner, CODE_LEVELS)
            start, boundary = table.body_start, inner
        for index, cell in enumerate(cells, 1):
            following = cells[index].start if index < len(cells) else end
            cell_end = visible_end(self._text, start, following)
            growth = self._renderer.growth(start, cell_end) + 1
            if self._fits(
                self._line.lead_start(start), cell_end, self._meter.estimate(start, cell_end) + growth, inner
            ):
                self._line.add(start, cell_end, boundary, growth, table)
            else:
                name = self._renderer.context.cost(f"{table.name(cell.column)}: ")
                named = inner._replace(rank=TEXT_RANK + 1, head=inner.head + name)
                self._divide(start, cell_end, boundary._replace(head=named.head), named, PROSE_LEVELS)
            start, boundary = visible_start(self._text, following), inner
        if not cells:
            self._divide(start, end, boundary, inner, PROSE_LEVELS)

    def _divide(self, start: int, end: int, boundary: Boundary, inner: Boundary, levels: Sequence[Level]) -> None:
        """Adds the pieces of the first level, and divides those that do not fit by the levels below."""
        if not levels:
            self._graphemes(start, end, boundary, inner)
            return
        text, level = self._text, levels[0]
        if asked := self._line.cuts_within(start, end):
            level, levels = Level(level.name, lambda *_: asked, atomic=False), (level, *levels)
        inner = Boundary(inner.rank + 1, level.name, inner.head, inner.tail)
        for position in chain(level.starts(text, start, end), (end,)):
            piece_end = visible_end(text, start, position) if position > start else start
            if piece_end == start:
                start = max(start, position)
                continue
            if position < end and not asked and not sentences.is_grapheme_start(text, position):
                continue
            if self._holds(level, start, piece_end, boundary, inner):
                self._line.add(start, piece_end, boundary)
            else:
                self._divide(start, piece_end, boundary, inner, levels[1:])
            start, boundary = visible_start(text, piece_end), inner

    def _holds(self, level: Level, start: int, end: int, boundary: Boundary, inner: Boundary) -> bool:
        size = self._meter.estimate(start, end)
        if not level.atomic:
            return not self._by_sentence and self._has_room(start, end, size, inner, inner.tail)
        # Rather than leave a heading behind, a long piece is cut.
        lead = self._line.lead_start(start)
        first = lead if 2 * size > self._ceiling and level.name != "word" else start
        return self._fits(first, end, size + self._meter.estimate(first, start), inner)

    def _graphemes(self, start: int, end: int, boundary: Boundary, inner: Boundary) -> None:
        """Steps through one very long word. A grapheme that is itself too long is cut between code points."""
        inner = inner._replace(rank=inner.rank + 1, reason="grapheme")
        text, step = self._text, max(1, self._ceiling // 16)
        while start < end:
            position = min(end, max(start + 1, self._meter.advance(start, step)))
            limit = min(end, position + self._ceiling)
            position = next((at for at in range(position, limit) if sentences.is_grapheme_start(text, at)), limit)
            while position > start + 1 and not self._fits(
                start, position, self._meter.estimate(start, position), inner
            ):
                half = (start + position) // 2
                position = max(sentences.grapheme_start(text, start, position - 1), start) or half
                position = position if position > start else half
            if not text[start:position].isspace():
                self._line.add(start, visible_end(text, start, position), boundary)
                boundary = inner
            start = visible_start(text, position)

    def _has_room(self, start: int, end: int, size: int, boundary: Boundary, tail: int) -> bool:
        """Whether a piece fits with its heading, all its context and its overlap, and nothing asks to cut it."""
        if self._line.headings and (lead := self._line.lead_start(start)) < start:
            size += self._meter.estimate(lead, start)
        is_small = size + boundary.head + tail + 3 <= self._ceiling and end - start <= self._max_chars
        return is_small and self._is_uncut(start, end)

    def _fits(self, start: int, end: int, size: int, boundary: Boundary) -> bool:
        """Whether a piece can be a chunk at all."""
        if size + boundary.head + boundary.tail + _MARGIN <= self._ceiling and not self._line.headings:
            return True
        return size <= 2 * self._ceiling + self._header_allowance(start) and self._renderer.fits(start, end)

    def _header_allowance(self, start: int) -> int:
        """A table's header is not written out when its first row becomes pairs."""
        tables = overlapping(self._manuscript.outline.tables, start, start + 1)
        return self._meter.estimate(start, tables[0].body_start) if tables and start < tables[0].body_start else 0

    def _is_uncut(self, start: int, end: int, weakest: Strength = Strength.PREFERRED) -> bool:
        return not self._line.cuts_within(start, end, weakest)

    def _can_stay_whole(self, section: Block) -> bool:
        """A last heading with nothing under it must go with the next section."""
        if section.end in self._heading_ends:
            return False
        tables = overlapping(self._manuscript.outline.tables, section.start, section.end) if self._rewrites else ()
        return all(map(self._is_within_targets, tables))

    def _is_within_targets(self, table: Table) -> bool:
        return is_small_table(self._manuscript, len(table.rows), table.end - table.start)
