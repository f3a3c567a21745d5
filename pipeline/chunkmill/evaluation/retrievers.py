"""What a retriever is, and the default one."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

import bm25s
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# Thai, Japanese and Chinese put no spaces between words, so each character there is a term.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")


class Retriever(Protocol):
    name: str

    def scores(self, texts: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        """For each question, a score for each text. Higher is better."""

    def count_truncated(self, texts: Sequence[str]) -> int:
        """How many of the texts are longer than it reads."""


class BM25:
    """Lucene's formula and parameters, over lower-case words with no stemming and no stop words."""

    name = "BM25"

    def scores(self, texts: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        index = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
        index.index([_terms(text) or [""] for text in texts], show_progress=False)
        for question in questions:
            terms = list(dict.fromkeys(_terms(question)))
            yield index.get_scores(terms) if terms else np.zeros(len(texts), np.float32)

    def count_truncated(self, texts: Sequence[str]) -> int:
        return 0


def _terms(text: str) -> list[str]:
    return _TERM.findall(text.lower())
