"""Turns bytes into text, whatever character set and line ends they were saved with."""

import codecs
import re

from chunkmill.errors import DocumentError

_OPENING_BYTES = 4096
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROLS = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")  # Not bells, backspaces and escapes: logs hold those.


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, with LF line ends and no byte order mark. A mark outranks `encoding`; with neither, it is detected."""
    encoding = _marked_encoding(data) or encoding or _wide_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeError as error:
        if encoding:
            raise DocumentError(f"the file is not valid {encoding} ({error}); set encoding to the right one") from None
        import chardet

        text = data.decode(chardet.detect(data)["encoding"] or "cp1252", "replace")
    return _with_lf(text.lstrip("\ufeff"))


def opening_text(data: bytes) -> str | None:
    """The first few thousand characters, decoded well enough to tell the format. None for binary data."""
    opening = data[:_OPENING_BYTES].decode(_marked_encoding(data) or _wide_encoding(data) or "utf-8", "replace")
    if len(_CONTROLS.findall(opening)) > len(opening) // 50:
        return None
    return _with_lf(opening.lstrip("\ufeff"))


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _marked_encoding(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 with no byte order mark, whose spaces and line ends put zeros in every other byte."""
    opening = data[:_OPENING_BYTES]
    even, odd = opening[0::2].count(0), opening[1::2].count(0)
    if max(even, odd) <= max(len(opening) // 50, 4 * min(even, odd)):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
