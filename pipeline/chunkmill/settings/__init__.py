"""Settings: the models, and how layers of them stack."""

from chunkmill.settings.loading import load_settings
from chunkmill.settings.model import Settings

__all__ = ["Settings", "load_settings"]
