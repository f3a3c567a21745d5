"""Layouts that other tools saved (MonkeyOCR, MinerU, RAGFlow), and any document in RAGFlow's shapes."""

from chunkmill.extract.interchange.export import layout_json, parse_pdf
from chunkmill.extract.interchange.saved import is_saved_layout, read_saved_layout

__all__ = ["is_saved_layout", "layout_json", "parse_pdf", "read_saved_layout"]
