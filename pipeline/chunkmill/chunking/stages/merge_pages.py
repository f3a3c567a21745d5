"""Removes the cut at a page edge when a sentence, a table or a list runs over it and both sides fit in one chunk."""

from chunkmill.chunking.draft import Draft
from chunkmill.chunking.manuscript import Manuscript
from chunkmill.chunking.stages.joining import joined


def merge_pages(manuscript: Manuscript, drafts: list[Draft]) -> list[Draft]:
    seams = {seam.end for seam in manuscript.seams}
    merged = drafts[:1]
    for draft in drafts[1:]:
        previous = merged[-1]
        runs_on = draft.start in seams and not (previous.has_figure or draft.has_figure)
        if runs_on and (both := joined(manuscript, previous, draft)):
            merged[-1] = both
        else:
            merged.append(draft)
    return merged
