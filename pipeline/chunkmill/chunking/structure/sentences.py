"""Places to cut running text, from sentences down to graphemes. Each is where the next piece starts."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_CLOSERS = r"""[\"'”’»)\]*_`）」』】》]*+"""
_SPACED_STOPS = ".!?…؟۔।॥።։"  # Latin, Arabic, Urdu, Devanagari, Ethiopic and Armenian stops need a space after.
_WIDE_STOPS = "。！？｡"
_ABBREVIATIONS = frozenset(
    """al approx apr aug ave bzw ca capt cf ch co col corp dec dept dr e.g eq est feb fig figs gen gov hon i.e inc jan
    jr jul jun lt ltd mme mr mrs ms mt nov oct pp prof ref rep rev sec sen sep sept sgt sr sra st viz vol vs""".split()  # noqa: SIM905
)
_BEFORE_NUMBERS = frozenset(("art", "mar", "no", "nos", "nr", "p"))

_SENTENCE_END = re.compile(rf"[{_SPACED_STOPS}]{_CLOSERS}\s++|[{_WIDE_STOPS}]++{_CLOSERS}\s*+")
_FINISHED_LINE = re.compile(rf"[{_SPACED_STOPS}{_WIDE_STOPS}]{_CLOSERS}[ \t]*+\n")
_CLAUSE_END = re.compile(rf"[.:;؛]{_CLOSERS}\s++|[；：]{_CLOSERS}\s*+")
_PHRASE_END = re.compile(r"[,،]\s++|[，、]\s*+")
_BLANK_LINE = re.compile(r"\n[ \t>]*+\n")
_LINE_END = re.compile(r"\n")
_SPACE = re.compile(r"[^\S\xa0\u202f]++")
_ENDING = re.compile(rf"[{_SPACED_STOPS}{_WIDE_STOPS}]{_CLOSERS}\Z")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]+\Z")
_INITIALS = re.compile(r"[A-Z]|(?:[^\W\d]\.)+[^\W\d]")
_NUMBERED_LINE = re.compile(r"(?:^|\n)[ \t>]*\d{1,3}\Z")


def sentence_starts(text: str, start: int, end: int) -> Iterator[int]:
    for match in _SENTENCE_END.finditer(text, start, end):
        if text[match.start()] != "." or _is_full_stop(text, start, match.start(), match.end()):
            yield match.end()


def finished_line_starts(text: str, start: int, end: int) -> Iterator[int]:
    """After lines that end a sentence. Where paragraphs are one line each, these are their edges."""
    for match in _FINISHED_LINE.finditer(text, start, end):
        if text[match.start()] != "." or _is_full_stop(text, start, match.start(), match.end()):
            yield match.end()


def clause_starts(text: str, start: int, end: int) -> Iterator[int]:
    return (match.end() for match in _CLAUSE_END.finditer(text, start, end))


def stanza_starts(text: str, start: int, end: int) -> Iterator[int]:
    return (match.end() for match in _BLANK_LINE.finditer(text, start, end))


def line_starts(text: str, start: int, end: int) -> Iterator[int]:
    return (match.end() for match in _LINE_END.finditer(text, start, end))


def phrase_starts(text: str, start: int, end: int) -> Iterator[int]:
    return (match.end() for match in _PHRASE_END.finditer(text, start, end))


def word_starts(text: str, start: int, end: int) -> Iterator[int]:
    return (match.end() for match in _SPACE.finditer(text, start, end))


def ends_sentence(text: str, start: int, end: int) -> bool:
    """Whether a span's last characters finish a sentence."""
    match = _ENDING.search(text, max(start, end - 12), end)
    return match is not None and (text[match.start()] != "." or _is_full_stop(text, start, match.start(), end))


def is_grapheme_start(text: str, position: int) -> bool:
    if text[max(0, position - 1) : position + 1].isascii():
        return True
    return grapheme_start(text, max(0, position - 64), position) == position


def grapheme_start(text: str, start: int, position: int) -> int:
    """The start of the grapheme that holds the position, reading from `start`."""
    return max(_grapheme_starts(text, start, position + 1), default=start)


def grapheme_end(text: str, start: int, position: int, limit: int) -> int:
    """The first edge of a grapheme from the position on, reading from `start`; `limit` if that comes first."""
    if text[position - 1 : position + 1].isascii():
        return position
    return next((edge for edge in _grapheme_starts(text, start, limit) if edge >= position), limit)


def _grapheme_starts(text: str, start: int, end: int) -> Iterator[int]:
    # On a slice, or at each flag the pattern would count all the flags before it.
    return (start + match.start() for match in _grapheme().finditer(text[start:end]))


@cache
def _grapheme() -> "regex.Pattern[str]":
    import regex  # Slow to import, and English rarely needs it.

    return regex.compile(r"\X")


def _is_full_stop(text: str, start: int, dot: int, following: int) -> bool:
    """False for the dot of an abbreviation, an initial or a list's number."""
    match = _LAST_WORD.search(text, max(start, dot - 8), dot)
    if not match:
        return True
    word = match[0]
    if word.isdigit():
        return not _NUMBERED_LINE.search(text[max(start, dot - 16) : dot])
    if word.lower() in _BEFORE_NUMBERS:
        return not text[following : following + 1].isdigit()
    if word == "etc":
        return not text[following : following + 1].islower()
    return word.lower() not in _ABBREVIATIONS and not _INITIALS.fullmatch(word)
