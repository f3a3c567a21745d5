"""Decodes text that is not clean UTF-8."""

import codecs
import re
from contextlib import suppress

import chardet

# Files that name one of these character sets are, as browsers know, written in the larger one.
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "shift_jis": "cp932"}
_SUPERSETS |= {"gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "big5": "cp950"}
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_SAMPLE_BYTES = 100_000


def decode_legacy(data: bytes, evident: str | None, declared: str | None) -> str:
    """`evident` is what the first bytes show, though a later one does not fit it."""
    if evident and evident != "utf-8":
        return data.decode(evident, "replace")
    sample = _sample(data)
    if evident or _is_mostly_utf8(sample):
        # UTF-8 into which something was pasted from Windows, or that was cut off within a character.
        return codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(data).translate(_STRAY_BYTES)
    with suppress(LookupError, ValueError):  # The declaration may be unknown, or untrue.
        name = codecs.lookup(declared or "").name
        if not name.startswith("utf"):
            return data.decode(_SUPERSETS.get(name, name))
    return data.decode(_guess(sample), "replace")


def _sample(data: bytes) -> bytes:
    """The lines that can tell one character set from another."""
    lines = bytearray()
    position = 0
    high_byte = re.compile(rb"[\x80-\xff][^\r\n]{0,2000}")
    while len(lines) < _SAMPLE_BYTES and (found := high_byte.search(data, position)):
        start = max(position, found.start() - 200)
        lines += data[start : found.end()]
        position = found.end()
    return bytes(lines)


def _is_mostly_utf8(sample: bytes) -> bool:
    text = sample.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - bad >= 2 * bad


def _guess(sample: bytes) -> str:
    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return guess["encoding"] or "cp1252"
