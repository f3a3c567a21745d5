"""A source's documents, extracted once and chunked under any settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from chunkmill.chunk import Chunk
from chunkmill.chunking import Manuscript, chunk_document
from chunkmill.chunking.structure.blocks import visible_start
from chunkmill.document import Document
from chunkmill.errors import DocumentError, UnsupportedError, UsageError
from chunkmill.extract import extract
from chunkmill.jobs.source import Source, locate_source
from chunkmill.settings import Settings
from chunkmill.storage import Location, absolute


class Passage(NamedTuple):
    """What is searched and paid for (`text`, `tokens`), and the stretch of its document that it delivers."""

    document: str
    start: int
    end: int
    text: str
    tokens: int


@dataclass
class Corpus:
    documents: dict[str, Document] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        location: Location,
        settings: Settings,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        without: Iterable[Location] = (),
    ) -> Self:
        """The documents that a job would read. `without` names files that lie among them, such as the questions."""
        source = Source(locate_source(location), "", include, exclude)
        left_out = set(map(absolute, without))
        corpus = cls()
        for item in sorted(source.items(), key=lambda item: item.key):
            if f"{source.store.url}/{item.key}" in left_out:
                continue
            own = settings.for_document(item.key)
            try:
                if item.obstacle:
                    raise item.obstacle
                data, _ = source.store.read_document(item.key, own.max_document_mb)
                corpus.documents[item.key] = extract(data, item.key, own)
            except UnsupportedError:
                continue
            except DocumentError as error:
                corpus.failures[item.key] = str(error)
        if not corpus.documents:
            reason = next((f" ({name}: {error})" for name, error in corpus.failures.items()), "")
            raise UsageError(f"{location} holds no document that can be read{reason}")
        return corpus

    def texts(self, settings: Settings) -> dict[str, str]:
        """The text that spans refer to, which depends on the cleaning settings."""
        return {name: Manuscript(document, name, settings).text for name, document in self.documents.items()}

    def passages(self, settings: Settings) -> list[Passage]:
        texts = self.texts(settings)
        return [
            Passage(name, chunk.spans[0][0], _reach(chunk, texts[name]), chunk.text, chunk.tokens)
            for name, document in self.documents.items()
            for chunk in chunk_document(document, name, settings)
        ]


def _reach(chunk: Chunk, text: str) -> int:
    """Overlap delivers the opening of the next chunk too."""
    end = chunk.spans[-1][1]
    if overlap := chunk.metadata.get("overlap_chars"):
        return visible_start(text, end) + len(chunk.text[-overlap:].lstrip())
    return end
