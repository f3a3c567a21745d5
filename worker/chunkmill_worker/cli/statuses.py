"""Queued jobs in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from chunkmill_worker.cli.output import printable
from chunkmill_worker.cli.progress import describe

if TYPE_CHECKING:
    from chunkmill_tasks.status_report import Status

_FAILURES_SHOWN = 10


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """The rows as lines, in columns."""
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def job_list(statuses: Sequence["Status"]) -> list[str]:
    if not statuses:
        return ["There are no jobs. Start one with: chunkmill submit SOURCE DEST"]
    rows = [[status.job, status.state, _done(status), _pace(status), status.dest] for status in statuses]
    return table([["JOB", "STATE", "DOCUMENTS", "TIME", "COLLECTION"], *rows])


def job_details(status: "Status") -> list[str]:
    chunks = status.chunks
    more = status.documents.failed - len(status.failures[:_FAILURES_SHOWN])
    rows = [
        ("Job", status.job + (f", of the schedule {status.schedule}" if status.schedule else "")),
        ("State", status.state + (f": {status.error}" if status.error else "")),
        ("Source", status.source if status.kind == "run" else "the stored extractions"),
        ("Collection", f"{status.dest}, at commit {status.commit}"),
        ("Documents", describe(status)),
        ("Chunks", f"{chunks.added:,} added, {chunks.kept:,} kept, {chunks.removed:,} removed"),
        ("Time", _pace(status)),
        ("Under way", ", ".join(f"{count} at {stage}" for stage, count in status.stages.items())),
        *(("Reading", f"{at.document}, page {at.page} of {at.pages}") for at in status.pages),
        *(("Failed", f"{failure.document}: {failure.error}") for failure in status.failures[:_FAILURES_SHOWN]),
        ("Failed", f"{more:,} more; see `chunkmill documents DEST --status failed`" if more > 0 else ""),
    ]
    return table([row for row in rows if row[1]])


def _done(status: "Status") -> str:
    documents = status.documents
    found = f"{documents.total:,}/{documents.total + status.pending:,}{'+' if status.listing else ''}"
    return found + (f", {documents.failed:,} failed" if documents.failed else "")


def _pace(status: "Status") -> str:
    if status.state == "queued":
        return ""
    rate = [f"{status.rate:,.0f}/s" if status.rate >= 10 else f"{status.rate:.2g}/s"] if status.rate else []
    left = [f"{_clock(status.seconds_left)} left"] if status.seconds_left else []
    return ", ".join([_clock(status.seconds), *rate, *left])


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
