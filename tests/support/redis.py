"""A real Redis on a free loopback port."""

import subprocess
from pathlib import Path

from redis import RedisError

from chunkmill_tasks.connection import Address
from tests.support.processes import eventually, free_port

PASSWORD = "s3cret-of/redis"
QUOTED_PASSWORD = "s3cret-of%2Fredis"


class RedisServer:
    """Keeps an append-only file in `folder`, so that it can be killed and started again."""

    def __init__(self, folder, *options, port=None, url=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = port or free_port()
        self.url = url or f"redis://:{QUOTED_PASSWORD}@127.0.0.1:{self.port}/0"
        self.options = [str(option) for option in options]
        self.client = Address.parse(self.url).client()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", PASSWORD]
        command += ["--appendonly", "yes", "--save", "", "--logfile", "redis.log", *self.options]
        self.process = subprocess.Popen(command, cwd=self.folder)
        eventually(self._answers, "Redis to start")
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "redis.log").read_text()
        try:
            return self.client.ping()
        except RedisError:
            return False

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
