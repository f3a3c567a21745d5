"""`chunkmill up`, as a newcomer uses it."""

import signal

import psutil

from tests.support.fleet import Fleet
from tests.support.processes import eventually


def services(up):
    return {child.cmdline()[3] if "python" in child.name() else "redis": child for child in up.children()}


def test_up_is_a_whole_fleet_on_loopback_that_mends_itself_and_stops_cleanly(tmp_path, library):
    with Fleet(tmp_path / "fleet") as fleet:
        up = fleet.start("up", "--concurrency", 1, "--flower-port", 0)
        up.says("In another terminal")
        submitted = fleet.chunkmill("submit", library.source, library.dest, "--wait")
        assert "4 documents: 4 chunked" in submitted.stderr and "warning" not in submitted.stderr
        assert "already running" in fleet.chunkmill("up", "--flower-port", 0, status=2).stderr

        up.says("Flower is at")
        running = services(up)
        assert set(running) == {"redis", "worker", "scheduler", "flower"}
        sockets = [socket for child in running.values() for socket in child.net_connections()]
        assert [socket.laddr.ip for socket in sockets if socket.status == "LISTEN"] == ["127.0.0.1"] * 2
        assert (fleet.folder / "state/chunkmill").stat().st_mode & 0o077 == 0

        running["redis"].kill()
        up.says("redis stopped")
        eventually(lambda: len(up.children()) == 4)
        again = fleet.chunkmill("submit", library.source, library.dest, "--wait")
        assert "4 documents: 4 unchanged" in again.stderr
        assert [job["documents"]["chunked"] for job in fleet.records("status", "--json")] == [0, 4]  # Newest first.

        family = psutil.Process(up.process.pid).children(recursive=True)
        assert up.stop(signal.SIGINT) == 0
        assert not [process for process in family if process.is_running()]
