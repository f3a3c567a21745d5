"""Web pages: their structure is kept, and their navigation and scripts are dropped."""

from chunkmill.document import Document
from chunkmill.errors import DocumentError
from chunkmill.extract.decoding import declared_encoding, decode
from chunkmill.extract.html.blocks import Blocks
from chunkmill.extract.html.clutter import remove_clutter
from chunkmill.extract.html.parsing import parse
from chunkmill.extract.text import shorten_payloads
from chunkmill.extract.writer import Writer
from chunkmill.settings import Settings


def read(data: bytes, format: str, settings: Settings) -> Document:
    html = shorten_payloads(decode(data, settings.encoding, declared_encoding(data)))
    root = parse(html)
    title = " ".join((root.findtext("head/title") or "").split())
    remove_clutter(root)
    writer = Writer(format, settings)
    Blocks(writer, settings).write(root)
    if writer.is_empty:  # A page of nothing but links is about its links.
        Blocks(writer, settings).write(parse(html))
    if writer.is_empty and root.find(".//script") is not None:
        raise DocumentError("the page has no text until its scripts run; open it in a browser and save it from there")
    return writer.finish(title=title)


def write_html(html: str, writer: Writer, settings: Settings) -> None:
    """Writes all of a message or a book's chapter. These have no menus to drop."""
    Blocks(writer, settings).write(parse(shorten_payloads(html)))
