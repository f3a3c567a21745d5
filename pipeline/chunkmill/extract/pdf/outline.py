"""A PDF's bookmarks."""

from collections import defaultdict

import pypdfium2 as pdfium
from pypdfium2 import raw


def bookmarks_by_page(pdf: pdfium.PdfDocument) -> dict[int, list[tuple[int, str]]]:
    """Each page's bookmarks as level and title, pages and levels from 1."""
    pages = defaultdict(list)
    for bookmark in pdf.get_toc():
        # PDFium follows a bookmark's action too, when it has no destination of its own.
        if destination := raw.FPDFBookmark_GetDest(pdf, bookmark):
            try:
                title = bookmark.get_title()
            except UnicodeDecodeError:
                continue
            pages[raw.FPDFDest_GetDestPageIndex(pdf, destination) + 1].append((bookmark.level + 1, title))
    return pages
