"""The text layer with its layout."""

from collections.abc import Iterator

from liteparse import LiteParse

from chunkmill.document import Box
from chunkmill.extract.engines.layout import Element, PageLayout
from chunkmill.settings import Settings


def read_pages(data: bytes, numbers: range, settings: Settings) -> Iterator[PageLayout]:
    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        extract_blocks=True,
        keep_headers_footers=True,
        extract_links=False,
        max_pages=len(numbers),
        target_pages=f"{numbers[0]}-{numbers[-1]}",
    )
    for page in parser.parse(data).pages:
        layout = PageLayout(page.page_num, page.width, page.height)
        for block in page.blocks or []:
            at = block.bbox
            box = Box(page.page_num, at.x, at.y, at.x + at.width, at.y + at.height) if at else None
            if block.rows:
                rows = [[cell.text for cell in row] for row in [block.header or [], *block.rows]]
                layout.elements.append(Element("table", box=box, rows=rows))
            elif text := block.text or "\n".join(block.lines or []):
                layout.elements.append(
                    Element("heading" if block.kind == "heading" else "paragraph", text, box, block.level or 0)
                )
        yield layout
