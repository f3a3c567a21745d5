"""Replacements in a text, given by position."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def applied(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """A span of the text with edits made, which must be in order and not overlap."""
    parts: list[str] = []
    for edit in edits:
        parts += text[start : edit.start], edit.text
        start = edit.end
    parts.append(text[start:end])
    return "".join(parts)
