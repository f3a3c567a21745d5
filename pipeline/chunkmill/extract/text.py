"""Markdown, plain text and source code: the file's own text, with as little work as can be."""

import re

from chunkmill.document import Document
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
    return Document("" if text.isspace() else text, format, "markdown" if format == "markdown" else "plain")


def unfenced(text: str) -> str:
    """Data without the Markdown fence that it has when it was saved from a chat."""
    opening = re.match(r"\s*```\w*\n", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def shorten_payloads(text: str) -> str:
    """Cuts each inline `data:` URL down to its media type. An embedded picture is thousands of tokens of noise."""
    return _DATA_PAYLOAD.sub(r"\1…", text) if "data:" in text else text
