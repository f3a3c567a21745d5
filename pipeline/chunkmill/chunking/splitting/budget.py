"""The size targets that the settings imply."""

from chunkmill.settings import Settings


def overlap_tokens(settings: Settings) -> int:
    """The most tokens that overlap adds. With a target in characters, it is measured in those instead."""
    return int(settings.max_tokens * settings.overlap / 100)


def merged_chars(settings: Settings) -> float:
    """The soft target for a chunk that a later stage has grown."""
    if settings.max_chars is None:
        return float("inf")
    return settings.max_merged_chars or 1.2 * settings.max_chars
