"""PDFium's text, page by page."""

from collections.abc import Iterator

from chunkmill.extract.engines.layout import Element, PageLayout
from chunkmill.extract.pdf.files import open_page, open_pdf
from chunkmill.settings import Settings


def read_pages(data: bytes, numbers: range, settings: Settings) -> Iterator[PageLayout]:
    with open_pdf(data) as pdf:
        for number in numbers:
            with open_page(pdf, number) as page:
                text, size = page.get_textpage().get_text_range(), page.get_size()
            yield PageLayout(number, size[0], size[1], [Element("paragraph", text)])
