"""Making finished batches current, exactly once, from whichever process has their results.

A job's documents are numbered, and each commit lists the numbers that are done. A result that overlaps them is a
duplicate. So the newest commit is all that a committer reads, and the log alone says what a job has achieved.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from chunkmill.collection.layout import work_folder
from chunkmill.collection.lease import Holder, Lease, LostLeaseError
from chunkmill.collection.log import EMPTY, Log, following
from chunkmill.collection.objects import encode_settings, manifest_lines, settings_key
from chunkmill.collection.records import Commit, Counts, Ranges
from chunkmill.collection.state import State, decode_entry, snapshot_if_due
from chunkmill.errors import ChunkmillError, UsageError
from chunkmill.jobs.batch import Result
from chunkmill.jobs.planner import Planner
from chunkmill.jobs.publishing import merged
from chunkmill.jobs.spec import Job
from chunkmill.jobs.summary import Plan, Standing, Tally

_NUMBERS_PER_PLAN = 10**10
_REMOVALS = (-1, 0)  # They are committed once like any document, under a number that no document has.


class UnfinishedError(ChunkmillError):
    """Documents that were planned are in no commit. Planning again finds them."""


class Committed(NamedTuple):
    """`batches` are the keys that this very call made current."""

    standing: Standing
    batches: list[str]


class Committer:
    """The job must hold the lease. A committer that is kept makes fewer requests, but a new one does as well."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lease = Lease(job.store, job.id)
        self._log = Log(job.store)
        # A rechunk gathers its batches in a log of its own, and then switches to them all at once.
        self._staged = job.kind == "rechunk"
        self._target = Log(job.store, f"{work_folder(job.id)}log/") if self._staged else self._log
        self._known = EMPTY

    def planner(self, attempt: int = 0) -> Planner:
        """Attempts count from 0. A later one first shuts out whatever batches of earlier ones are still about."""
        base = self._lease.check().base
        self._job.check_source(self._log.read(base))
        key, data = encode_settings(self._job.settings)
        self._job.store.write(settings_key(key), data)
        first = attempt * _NUMBERS_PER_PLAN
        standing = self._append([], shut_out=[(0, first)]).standing if attempt else Standing(base)
        return Planner(self._job, standing.commit, first, done_before=self._staged_manifests(attempt))

    def commit(self, results: Sequence[Result]) -> Committed:
        """One commit for those results that are not in one yet."""
        return self._append(results)

    def finish(self, plan: Plan, results: Sequence[Result] = ()) -> Committed:
        """Commits the last results, the removals and the settings. Safe to repeat until `close`."""
        if self._loses_too_much(plan, results):
            self._append(results)
            raise UsageError(
                f"{plan.removed.removed} of the collection's {plan.held_before} documents are missing from "
                f"{self._job.source}, so none was removed; if they are meant to go, add --allow-removals"
            )
        removals = [Result([_REMOVALS], Tally(plan.removed), plan.removals)] if plan.removals else []
        committed = self._append([*results, *removals], settle=not self._staged)
        if committed.standing.pending(plan):
            raise UnfinishedError("some documents of the job were never committed; run it again to finish")
        if self._staged:
            committed = self._switch()
        if committed.standing.commit > self._lease.check().base:
            snapshot_if_due(self._log, self._job.id, committed.standing.commit)
        return committed

    def close(self) -> None:
        """However the job ended: frees the collection, and deletes what the job had parked in it."""
        self._lease.release()
        self._job.store.delete([item.key for item in self._job.store.list(work_folder(self._job.id))])

    def _append(self, results: Sequence[Result], settle: bool = False, shut_out: Ranges | None = None) -> Committed:
        while True:
            holder = self._lease.check()
            head = self._head(holder)
            mine = head.job == self._job.id
            counts, before = (head.counts, head.done) if mine else (Counts(), [])
            done = merged(before + (shut_out or []))
            manifests, batches = [], []
            for result in results:
                if result.numbers and not _overlap(result.numbers, done):
                    counts, done = counts + result.tally.counts, merged(done + result.numbers)
                    manifests += result.manifests
                    batches += result.batches
            commit = self._following(head, manifests=manifests, batches=batches, counts=counts, done=done)
            if done == before and not (settle and _retunes(commit, head)):
                return Committed(Standing(holder.base if self._staged else head.number, counts, done), [])
            if self._target.append(commit):
                self._known = commit
                if self._staged:
                    return Committed(Standing(holder.base, counts, done), [])
                return Committed(Standing(commit.number, counts, done), batches)

    def _head(self, holder: Holder) -> Commit:
        number = self._target.newest(max(self._known.number, 0 if self._staged else holder.base))
        if number != self._known.number:
            self._known = self._target.read(number)
        if not self._staged:
            self._check_undisturbed(self._known, holder)
        return self._known

    def _check_undisturbed(self, head: Commit, holder: Holder) -> None:
        """The plan was made against the base, so it holds only if nobody else has committed since."""
        if head.number != holder.base and head.job != self._job.id:
            raise LostLeaseError

    def _following(self, head: Commit, **changes: object) -> Commit:
        job = self._job
        files = head.settings_files | job.settings_files
        # An empty collection is bound to no source, so that a mistyped one does not stand in the way of the right one.
        source = job.source if head.source or changes["manifests"] else ""
        return following(
            head, job.kind, job.id, source=source, settings=job.settings_name, settings_files=files, **changes
        )

    def _switch(self) -> Committed:
        holder = self._lease.check()
        last = self._head(holder)
        steps = list(self._target.between(0, last.number))
        manifests = [key for step in steps for key in step.manifests]
        batches = [key for step in steps for key in step.batches]
        while True:
            head = self._log.read(self._log.newest(holder.base))
            self._check_undisturbed(head, holder)
            commit = self._following(head, manifests=manifests, batches=batches, counts=last.counts, done=last.done)
            if head.job == self._job.id or not (manifests or _retunes(commit, head)):
                return Committed(Standing(head.number, last.counts, last.done), [])
            if self._log.append(commit):
                return Committed(Standing(commit.number, last.counts, last.done), batches)

    def _staged_manifests(self, attempt: int) -> list[str]:
        steps = self._target.between(0, self._known.number) if self._staged and attempt else []
        return [key for step in steps for key in step.manifests]

    def _loses_too_much(self, plan: Plan, results: Sequence[Result]) -> bool:
        """Whether more than half of the documents would go. One that lives on under another name has only moved."""
        if self._job.allow_removals or plan.removed.removed * 2 <= plan.held_before:
            return False
        store = self._job.store
        with State.at(self._log, self._head(self._lease.check()).number) as state:
            missing = (state.get(decode_entry(line).document) for line in manifest_lines(store, plan.removals))
            lost = Counter(entry.content.sha256 for entry in missing if entry and entry.content)
            state.apply(manifest_lines(store, [key for result in results for key in result.manifests] + plan.removals))
            for entry in state.as_written():
                if entry.content:
                    del lost[entry.content.sha256]
        return lost.total() * 2 > plan.held_before


def _overlap(some: Ranges, others: Ranges) -> bool:
    return any(start < other_stop and other_start < stop for start, stop in some for other_start, other_stop in others)


def _retunes(commit: Commit, head: Commit) -> bool:
    return (commit.source, commit.settings, commit.settings_files) != (head.source, head.settings, head.settings_files)
