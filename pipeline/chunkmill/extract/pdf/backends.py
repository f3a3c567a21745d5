"""Which OCR back end this machine has. Nothing heavy is imported to find out."""

import shutil
from importlib.util import find_spec

from chunkmill.settings import Settings


def pin_ocr(settings: Settings) -> Settings:
    """The settings with `ocr=auto` replaced by what is installed, so that every worker of a job reads alike.

    It stays `auto` when nothing is: a scan then fails with a message that says what to install.
    """
    if settings.ocr == "auto" and (backend := installed_backend(settings)):
        return settings.replace(ocr=backend)
    return settings


def installed_backend(settings: Settings) -> str | None:
    """Tesseract is several times faster, so it comes first, unless `deepdoc` was chosen for its models."""
    present = {"tesseract": shutil.which("tesseract"), "rapidocr": find_spec("rapidocr") and find_spec("onnxruntime")}
    order = ("rapidocr", "tesseract") if settings.engine == "deepdoc" else ("tesseract", "rapidocr")
    return next((name for name in order if present[name]), None)
