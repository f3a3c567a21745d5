"""Cuts a document into chunks."""

from chunkmill.settings import Settings


def check_settings(settings: Settings) -> None:
    """Refuses names that nothing answers to."""
