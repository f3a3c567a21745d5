"""Markdown, plain text and source code: the file's own text, with as little work as can be."""

import re
from itertools import pairwise

from chunkmill.document import Document, Page
from chunkmill.extract.decoding import declared_encoding, decode
from chunkmill.extract.writer import Writer
from chunkmill.settings import Settings

_DATA_PAYLOAD = re.compile(
    r"(data:[\w.+-]{1,40}/[\w.+-]{1,80}(?:;[\w=.+-]{1,40}){0,4},)(?:(?<=base64,)[A-Za-z0-9+/=%_-]{32,}|[^\s\"')>]{128,})"
)


def read(data: bytes, format: str, settings: Settings) -> Document:
    declared = declared_encoding(data) if format == "code:xml" else None
    text = shorten_payloads(decode(data, settings.encoding, declared))
    if format.startswith("code:"):
        writer = Writer(format, settings)
        writer.code(text, language=format.removeprefix("code:"))
        return writer.finish()
    text = "" if text.isspace() else text
    return Document(text, format) if format == "markdown" else Document(text, format, "plain", _pages(text))


def _pages(text: str) -> list[Page]:
    """Plain text has pages if form feeds divide it, as in printed reports and the output of pdftotext."""
    feeds = [feed.start() for feed in re.finditer("\f", text.rstrip())] if "\f" in text else []
    edges = pairwise([-1, *feeds, len(text)]) if feeds else ()
    return [Page(number, start + 1, end) for number, (start, end) in enumerate(edges, 1)]


def unfenced(text: str) -> str:
    """Data without the Markdown fence that it has when it was saved from a chat."""
    opening = re.match(r"\s*```\w*\n", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def shorten_payloads(text: str) -> str:
    """Cuts each inline `data:` URL down to its media type. An embedded picture is thousands of tokens of noise."""
    return _DATA_PAYLOAD.sub(r"\1…", text) if "data:" in text else text
