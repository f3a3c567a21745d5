"""Data goes to standard output, everything else to standard error, and no document's text steers a terminal."""

import re
import sys
from collections.abc import Iterable
from itertools import islice

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with its control characters spelled out."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def say(message: str) -> None:
    """A line for the person, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    say(f"chunkmill: {message}")


def write_bytes(data: bytes) -> None:
    """UTF-8 data, exact when piped and made harmless when a terminal shows it."""
    if sys.stdout.isatty():
        data = printable(data.decode(errors="replace")).encode()
    sys.stdout.buffer.write(data)


def write_records(records: Iterable[object]) -> None:
    """JSON Lines of dataclasses or plain values."""
    import msgspec

    encode_lines, remaining = msgspec.json.Encoder().encode_lines, iter(records)
    while group := list(islice(remaining, 256)):
        write_bytes(encode_lines(group))
    sys.stdout.buffer.flush()
