"""How remote engines are reached. These are in no fingerprint, so moving a service extracts nothing again."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from chunkmill.settings.base import Group


class RemoteSettings(Group):
    """Remote engines"""

    vision_url: Annotated[
        str | None, Field(description="Base URL of an OpenAI-compatible API, ending in `/v1`, for `vision:<model>`.")
    ] = None
    monkeyocr_url: Annotated[str | None, Field(description="Base URL of a MonkeyOCR service.")] = None
    remote_concurrency: Annotated[int, Field(gt=0, description="Requests in flight to a remote engine.")] = 4
    remote_timeout_seconds: Annotated[float, Field(gt=0, description="The wait for a remote engine's reply.")] = 120

    @field_validator("vision_url", "monkeyocr_url")
    @classmethod
    def _url_without_secret(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^/@?\s]+(/[^?\s]*)?", url):
            raise ValueError("write an http(s) URL with no password or query, because settings are stored")
        return url
