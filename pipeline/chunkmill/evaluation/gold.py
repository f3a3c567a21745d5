"""Finding where in the source each quote is."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from chunkmill.evaluation.questions import Quote

# A link's target is matched so that it can be passed over: a reader who copies the sentence does not see it.
_WORD = re.compile(r"\]\([^()\s]{0,2000}\)|([^\W_]+)")


class Place(NamedTuple):
    document: str
    start: int
    end: int


class Finder:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self._words = {name: _Words(text) for name, text in texts.items()}
        self._found: dict[Quote, list[Place]] = {}

    def places(self, quote: Quote) -> list[Place]:
        """Where it says that it is; else everywhere that it is verbatim; else everywhere that its letters are."""
        if quote not in self._found:
            names, verbatim = self.named(quote.document), quote.text.strip()
            stated = [name for name in names if self._is_at_start(quote, name)]
            self._found[quote] = (
                [Place(name, quote.start or 0, (quote.start or 0) + len(quote.text)) for name in stated]
                or [Place(name, *span) for name in names for span in _occurrences(verbatim, self.texts[name])]
                or [Place(name, *span) for name in names for span in self._words[name].find(verbatim)]
            )
        return self._found[quote]

    def named(self, document: str) -> list[str]:
        """The documents that a name may mean. It can leave out folders and the extension, or everything."""
        if document in self.texts:
            return [document]
        tail = re.escape(document.replace("\\", "/").removeprefix("./"))
        pattern = re.compile(rf"(?:^|/){tail}(?:\.\w+)?$" if document else "", re.IGNORECASE)
        return list(filter(pattern.search, self.texts))

    def _is_at_start(self, quote: Quote, name: str) -> bool:
        return quote.start is not None and quote.start >= 0 and self.texts[name].startswith(quote.text, quote.start)


class _Words:
    """A text as its letters and digits alone, so that case, spacing, hyphens and markup do not hide a quote."""

    def __init__(self, text: str) -> None:
        self._text = text

    def find(self, quote: str) -> Iterator[tuple[int, int]]:
        letters, starts, spans = self._index
        for start, end in _occurrences(_Words(quote)._index[0], letters):
            yield spans[bisect_right(starts, start) - 1][0], spans[bisect_right(starts, end - 1) - 1][1]

    @cached_property
    def _index(self) -> tuple[str, list[int], list[tuple[int, int]]]:
        """The letters; where each word starts among them; and each word's span in the text."""
        spans = [match.span() for match in _WORD.finditer(self._text) if match[1]]
        words = [unicodedata.normalize("NFKC", self._text[start:end]).casefold() for start, end in spans]
        return "".join(words), list(accumulate(map(len, words), initial=0)), spans


def _occurrences(part: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while part and (start := text.find(part, end)) >= 0:
        end = start + len(part)
        yield start, end
