"""A worker process of the embedded pool, and the few bytes of memory in which it shows where it is."""

import fcntl
import logging
import mmap
import os
import signal
import struct
import sys
import traceback
from multiprocessing.connection import Connection

from chunkmill.errors import ChunkmillError
from chunkmill.jobs.batch import Position
from chunkmill.jobs.stages import process

OUT_OF_MEMORY = 71  # An exit status.


class Beacon:
    """Cheap enough to write for every document, and still readable when the writer hangs or is dead."""

    _LAYOUT = struct.Struct("ddqqq4096s")
    SIZE = _LAYOUT.size

    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, self.SIZE)

    def show(self, position: Position) -> None:
        self._memory[:] = self._LAYOUT.pack(*position[1:], position.document.encode())

    def read(self) -> Position:
        while (seen := self._memory[:]) != self._memory[:]:  # It was caught in the middle of a write.
            pass
        *numbers, name = self._LAYOUT.unpack(seen)
        return Position(name.rstrip(b"\0").decode(errors="replace"), *numbers)


def serve(channel: int, beacon: int, log_level: int) -> None:
    """Answers each batch with its result, or with the error that should end the job."""
    _die_with_parent()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("chunkmill").setLevel(log_level)
    show = Beacon(beacon).show
    with Connection(channel) as parent:
        job = parent.recv()
        parent.send("ready")
        while True:
            try:
                parent.send(process(job, parent.recv(), show))
            except (EOFError, ConnectionError):
                return
            except MemoryError:
                os._exit(OUT_OF_MEMORY)
            except ChunkmillError as error:
                error.add_note(traceback.format_exc())
                parent.send(error)


def _die_with_parent() -> None:
    """Standard input is a pipe that the parent never writes to, so the only news on it is the parent's death.

    The kernel then signals the whole process group. On Linux that is fatal by itself, even to a hang in C.
    """
    if sys.platform != "linux":
        signal.signal(signal.SIGIO, lambda *_: os.killpg(0, signal.SIGKILL))
    fcntl.fcntl(0, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
