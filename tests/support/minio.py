"""MinIO on a free loopback port: quicker than moto, and it keeps its objects when it is killed."""

import os
import subprocess
from pathlib import Path

import httpx

from tests.support.processes import eventually, free_port
from tests.support.s3 import KEYS


class Minio:
    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        self.folder.mkdir(parents=True)
        self.endpoint = f"http://127.0.0.1:{self.port}"

    def start(self):
        login = {"MINIO_ROOT_USER": KEYS["AWS_ACCESS_KEY_ID"], "MINIO_ROOT_PASSWORD": KEYS["AWS_SECRET_ACCESS_KEY"]}
        environment = os.environ | login | {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        command = ["minio", "server", "data", "--address", f"127.0.0.1:{self.port}", "--certs-dir", "certs"]
        with (self.folder / "minio.log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        eventually(self._answers, "MinIO to start")
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "minio.log").read_text()
        try:
            return httpx.get(f"{self.endpoint}/minio/health/cluster", trust_env=False).is_success
        except httpx.TransportError:
            return False

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
