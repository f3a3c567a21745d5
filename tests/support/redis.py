"""A real Redis on a free loopback port, and a record of what it is told."""

import json
import re
import subprocess
from base64 import b64decode
from pathlib import Path

from redis import RedisError

from chunkmill_tasks.connection import Address
from tests.support.processes import eventually, free_port

PASSWORD = "s3cret-of/redis"
QUOTED_PASSWORD = "s3cret-of%2Fredis"
_END = "the recording ends"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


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


class Recording:
    """The commands that a Redis is given while the context lasts."""

    def __init__(self, client):
        self._client, self.commands = client, []

    def __enter__(self):
        self._connection = self._client.connection_pool.make_connection()
        self._connection.send_command("MONITOR")
        self._connection.read_response()
        return self

    def __exit__(self, *_):
        self._client.echo(_END)
        while _END not in (line := self._connection.read_response()):
            self.commands.append([word.encode().decode("unicode_escape") for word in _QUOTED.findall(line)])
        self._connection.disconnect()

    def messages(self):
        """Celery's tasks, events and replies, each with its `body` decoded."""
        sent = (json.loads(words[2]) for words in self.commands if words[0] in ("LPUSH", "PUBLISH"))
        return [message | {"body": json.loads(b64decode(message["body"]))} for message in sent if "body" in message]
