"""Layouts that other tools saved (MonkeyOCR, MinerU, RAGFlow), and ours in RAGFlow's shapes."""

import re

from chunkmill.document import Document
from chunkmill.errors import UnsupportedError
from chunkmill.settings import Settings

_TELLTALE = re.compile(rb'\s*\{\s*"pdf_info"\s*:\s*\[\s*\{')


def is_saved_layout(data: bytes) -> bool:
    """Whether the bytes are a layout tool's JSON, and not just any JSON."""
    return bool(_TELLTALE.match(data))


def read_saved_layout(data: bytes, settings: Settings) -> Document:
    """The document that a layout tool saved."""
    raise UnsupportedError("saved layouts cannot be read yet")
