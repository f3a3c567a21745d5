"""Tidying: rewriting objects that hold replaced chunks, forgetting old history, and deleting what nothing needs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from msgspec.structs import replace

from chunkmill.collection.history import History
from chunkmill.collection.layout import new_job_id
from chunkmill.collection.lease import BusyError, Lease, LostLeaseError
from chunkmill.collection.log import Log, following
from chunkmill.collection.objects import Pack, windows, write_manifests, write_packs
from chunkmill.collection.records import Commit, Entry, Slice
from chunkmill.collection.state import State, take_snapshot
from chunkmill.storage import Item, Store

# Only what Chunkmill wrote is ever deleted. The second form is a write that was cut short.
_OF_A_JOB = re.compile(r"(?:batches|extractions|manifests)/\.?(\w+)-[0-9a-f]{32}\.jsonl.*|work/(\w+)/.+")
_NUMBERED = re.compile(r"(?:log|snapshots)/\.?(\d{12})\.json.*")


@dataclass(slots=True)
class Compaction:
    """What `compact` did. `beside_job` means that a job was writing, so at most orphans were deleted."""

    commit: int = 0
    oldest: int = 0
    rewritten: int = 0
    deleted: int = 0
    freed_bytes: int = 0
    beside_job: bool = False


def compact(log: Log, keep: timedelta) -> Compaction:
    report = Compaction()
    job = new_job_id()
    with ExitStack() as stack:
        try:
            holder = stack.enter_context(Lease(log.store, job).held())
        except BusyError:
            report.beside_job = True
        else:
            head = _rewrite_stale(log, job, log.read(holder.base), report)
            _forget(log, job, head, datetime.now(UTC) - keep)
        _delete_unneeded(log, job, report)
    return report


def _rewrite_stale(log: Log, job: str, head: Commit, report: Compaction) -> Commit:
    with State.at(log, head.number) as state:
        stale = _stale_objects(log.store, state)
        if not stale:
            return head
        batches: list[str] = []
        manifests = write_manifests(log.store, job, _moved(log.store, job, state, stale, batches))
    report.rewritten = len(stale)
    return _append(log, following(head, "compact", job, manifests=manifests, batches=batches))


def _stale_objects(store: Store, state: State) -> set[str]:
    """Those in use that also hold bytes that are not. Copies of one file share a slice, which counts once."""
    used: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for entry in state.as_written():
        for part in _slices(entry):
            used[part.object][part.offset] = part.length
    items = (item for folder in ("batches/", "extractions/") for item in store.list(folder))
    return {item.key for item in items if item.key in used and sum(used[item.key].values()) < item.size}


def _moved(store: Store, job: str, state: State, stale: set[str], batches: list[str]) -> Iterator[Entry]:
    """Copies what is still in use out of the stale objects, and gives the entries that point at the copies."""

    def moving(entry: Entry) -> list[Slice]:
        return [part for part in _slices(entry) if part.object in stale]

    for group, parts in windows(store, filter(moving, state.as_written()), moving):
        chunks, texts = (
            Pack(folder, job, {e.document: parts[s] for e in group for s in moving(e) if s.object.startswith(folder)})
            for folder in ("batches", "extractions")
        )
        write_packs(store, [chunks, texts])
        batches += [chunks.key] if chunks.data else []
        for entry in group:
            if old := entry.content:
                name = entry.document
                extraction = texts.slices.get(name, old.extraction)
                new = replace(old, extraction=extraction, chunks=chunks.slices.get(name, old.chunks))
                yield Entry(name, job, new, entry.problem, old.chunks)


def _slices(entry: Entry) -> list[Slice]:
    return [part for part in (entry.content.extraction, entry.content.chunks) if part] if entry.content else []


def _forget(log: Log, job: str, head: Commit, cutoff: datetime) -> None:
    """History now starts at the commit that was the newest at `cutoff`."""
    expired = list(takewhile(lambda commit: commit.time <= cutoff, log.between(head.oldest, head.number)))
    if any(commit.number > 1 and (commit.manifests or commit.kind != "compact") for commit in expired):
        oldest = expired[-1].number
        changing = (commit.number for commit in expired if commit.manifests and commit.kind != "compact")
        cursor = max(changing, default=head.oldest_cursor)
        take_snapshot(log, job, oldest)
        _append(log, following(head, "compact", job, oldest=oldest, oldest_cursor=cursor))


def _delete_unneeded(log: Log, job: str, report: Compaction) -> None:
    # In this order, whoever wrote a listed object still holds the lease, or has committed it, or has lost the lease.
    items = list(log.store.list())
    holder = Lease(log.store, job).holder()
    head = log.head()
    history = History(log, head)
    if history.damage:
        raise history.damage[0]
    holding = holder.job if holder and not holder.released else None
    writer = None if holding == job else holding
    needed = history.index | history.data
    unneeded = [item for item in items if item.key not in needed and _is_leftover(item, writer, head.oldest)]
    # A job that lost the lease just as it was committing can still do so, until the lease's holder takes the number.
    if unneeded and head.job != holding:
        if holding == job and head.number:
            head = _append(log, following(head, "compact", job))
        else:
            unneeded = []
    log.store.delete(item.key for item in unneeded)
    report.commit, report.oldest = head.number, head.oldest
    report.deleted, report.freed_bytes = len(unneeded), sum(item.size for item in unneeded)


def _is_leftover(item: Item, writer: str | None, oldest: int) -> bool:
    if match := _OF_A_JOB.fullmatch(item.key):
        return (match[1] or match[2]) != writer
    return bool((match := _NUMBERED.fullmatch(item.key)) and int(match[1]) < oldest)


def _append(log: Log, commit: Commit) -> Commit:
    if not log.append(commit):
        raise LostLeaseError
    return commit
