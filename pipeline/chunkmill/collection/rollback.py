"""Undoing, by a new commit that restores an earlier one."""

from collections.abc import Iterator
from operator import attrgetter

from chunkmill.collection.layout import new_job_id
from chunkmill.collection.lease import Lease, LostLeaseError
from chunkmill.collection.log import Log, following
from chunkmill.collection.objects import write_manifests
from chunkmill.collection.records import Commit, Entry
from chunkmill.collection.state import State


def rollback(log: Log, number: int) -> Commit:
    job = new_job_id()
    with Lease(log.store, job).held() as holder:
        head, old = log.read(holder.base), log.kept(number)
        with State.at(log, head.number) as now, State.at(log, number) as then:
            manifests = write_manifests(log.store, job, _restored(now, then, job))
        commit = following(
            head, "rollback", job, manifests=manifests, source=old.source, settings=old.settings, restores=number
        )
        if not log.append(commit):
            raise LostLeaseError
        return commit


def _restored(now: State, then: State, job: str) -> Iterator[Entry]:
    for wanted, found in now.take(then.as_written(), attrgetter("document")):
        if not wanted.repeats(found):
            yield Entry(wanted.document, job, wanted.content, wanted.problem, found.chunks if found else None)
    for newer in now.untaken():
        yield Entry(newer.document, job, replaces=newer.chunks)
