"""Turns the pages that any engine has read into one document."""

from chunkmill.document import Document
from chunkmill.extract.engines.layout import Element, PageLayout
from chunkmill.extract.writer import Writer
from chunkmill.settings import Settings


def write_pages(pages: list[PageLayout], format: str, settings: Settings) -> Document:
    writer = Writer(format, settings)
    for page in pages:
        header, footer = (" ".join(e.text for e in page.elements if e.kind == kind) for kind in ("header", "footer"))
        writer.page(page.number, header, footer)
        for element in page.elements:
            _write(writer, element)
    return writer.finish()


def _write(writer: Writer, element: Element) -> None:
    boxes = [element.box] if element.box else []
    match element.kind:
        case "heading":
            writer.heading(element.level, element.text, boxes)
        case "item":
            writer.item(element.text, element.level, element.marker, boxes)
        case "table":
            writer.table(element.rows, row_boxes=[boxes] * len(element.rows))
        case "code":
            writer.code(element.text, boxes=boxes)
        case "markdown":
            writer.markdown(element.text, boxes)
        case "figure" | "caption":
            writer.paragraph(element.text, boxes, "figure")
        case "footnote":
            writer.paragraph(element.text, boxes, "note")
        case "paragraph":
            writer.paragraph(element.text, boxes)
