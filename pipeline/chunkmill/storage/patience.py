"""Waiting for storage: through an outage, and for many requests at once."""

import logging
import random
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from chunkmill.errors import UnreachableError

T = TypeVar("T")
R = TypeVar("R")

PAUSES = (0.5, 1, 2, 4, 8, 15, 15, 15, 30, 30)  # Two minutes in all.

log = logging.getLogger(__name__)


def patiently(action: Callable[[], R]) -> R:
    """The result of an action that is safe to repeat, tried again for as long as an outage may plausibly last."""
    for pause in PAUSES:
        try:
            return action()
        except UnreachableError as error:
            log.log(logging.WARNING if pause > 2 else logging.INFO, "%s; trying again in %g s", error, pause)
            time.sleep(pause * random.uniform(0.8, 1.2))
    return action()


def ahead(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, but up to `threads` calls run while the caller works on earlier results."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
