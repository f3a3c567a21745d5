"""Joins short drafts to a neighbour, as far as the ceiling allows."""

from chunkmill.chunking.draft import Draft
from chunkmill.chunking.manuscript import Manuscript
from chunkmill.chunking.stages.joining import joined, recut
from chunkmill.chunking.structure.blocks import overlapping


def raise_to_floor(manuscript: Manuscript, drafts: list[Draft], across_pages: bool) -> list[Draft]:
    if not manuscript.settings.merge_short_chunks:
        return drafts

    def join(earlier: Draft, later: Draft) -> Draft | None:
        return joined(manuscript, earlier, later) if across_pages or earlier.cut != "page" else None

    done: list[Draft] = []
    waiting = drafts[::-1]
    while waiting:
        draft = waiting.pop()
        if not _is_short(manuscript, draft):
            done.append(draft)
            continue
        backward = join(done[-1], draft) if done else None
        forward = join(draft, waiting[-1]) if waiting else None
        if forward and (manuscript.strategy.short_joins_next or not backward):
            waiting[-1] = forward
        elif backward:
            done.pop()
            waiting.append(backward)
        elif done and (position := _spare_sibling(manuscript, done[-1], draft)) is not None:
            done[-1:] = recut(manuscript, done[-1], draft, position, done[-1].cut) or [done[-1], draft]
        else:
            done.append(draft)
    return done


def _is_short(manuscript: Manuscript, draft: Draft) -> bool:
    settings = manuscript.settings
    if draft.tokens < settings.floor or _is_lonely(manuscript, draft):
        return True
    # Both, because a paragraph of Chinese is one word.
    is_brief = draft.end - draft.start < settings.min_chars
    return is_brief and len(manuscript.text[draft.start : draft.end].split()) < settings.min_words


def _is_lonely(manuscript: Manuscript, draft: Draft) -> bool:
    """Whether it is the single last item of a list, or a single row of a table, under a strategy that minds."""
    if manuscript.strategy.pairs_items and draft.kind == "list":
        facts = draft.metadata["list"]
        return bool(facts["is_continuation"] and 1 in (facts["grouped_items"], facts["item_count"]))
    if manuscript.strategy.shapes_tables and draft.kind == "table" and (facts := draft.metadata.get("table")):
        return bool(facts["row_count"] > 1 and len(set(facts["rows"])) == 1)
    return False


def _spare_sibling(manuscript: Manuscript, earlier: Draft, lonely: Draft) -> int | None:
    """The start of the earlier draft's last item or row, if it can give that up and still have two."""
    if not _is_lonely(manuscript, lonely):
        return None
    tables = overlapping(manuscript.outline.tables, lonely.start, lonely.end) if lonely.kind == "table" else ()
    if tables:
        starts = tables[0].rows[tables[0].row_at(earlier.start) : tables[0].row_at(lonely.start)]
    else:
        around = manuscript.outline.root.trail(lonely.start)
        lists = [block for block in around if block.kind == "list" and block.start < lonely.start]
        starts = [item.start for item in overlapping(lists[-1].children, earlier.start, earlier.end)] if lists else []
    return starts[-1] if len(starts) > 2 else None
