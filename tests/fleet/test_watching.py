"""Flower, the metrics and the logs: what they show, and what they must not."""

import logging
import re
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

import chunkmill_tasks as tasks
from chunkmill_tasks.logs import Formatter, logging_about
from tests.support.fleet import CALLBACK_SECRET
from tests.support.processes import eventually
from tests.support.receiver import Receiver
from tests.support.redis import PASSWORD, QUOTED_PASSWORD, Recording
from tests.support.s3 import KEYS

DEPLOY = Path(__file__).parents[2] / "deploy"
LOGIN = "admin", "flower-secret"
SECRETS = PASSWORD, QUOTED_PASSWORD, CALLBACK_SECRET[6:-1], KEYS["AWS_SECRET_ACCESS_KEY"], LOGIN[1], "url-secret"


@pytest.fixture(scope="module")
def flower(shared_fleet):
    service = shared_fleet.start("flower", "--port", 0, FLOWER_BASIC_AUTH=":".join(LOGIN))
    address = re.search(r"http://127\.0\.0\.1:\d+", service.says("Flower is at"))[0]
    with httpx.Client(base_url=address, auth=LOGIN, timeout=60, trust_env=False) as client:
        eventually(lambda: len(client.get("/workers?json=1").json()["data"]) == 2, "Flower to hear the workers")
        yield client
    assert service.stop() == 0


def metrics(flower):
    families = text_string_to_metric_families(flower.get("/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_flower_lists_each_stage_in_words_and_the_metrics_follow_the_job(fleet, flower, library, trap):
    gate, before = trap("wait.md", "WAIT"), metrics(flower)
    job = tasks.submit(library.source, library.dest, strategy="touchy").job
    eventually(gate.tries)
    during = metrics(flower)
    assert (during["chunkmill_backlog_batches",], during["chunkmill_jobs", "running"]) == (1, 1)
    assert during["chunkmill_oldest_batch_age_seconds",] > 0
    assert (during["chunkmill_worker_slots", "extract"], during["chunkmill_queue_messages", "extract"]) == (2, 0)
    gate.cure()
    tasks.wait(job)

    def rows():
        ours = (task for task in flower.get("/api/tasks").json().values() if job in (task["args"] or ""))
        done = {task["name"]: (task["args"], task["result"]) for task in ours if task["state"] == "SUCCESS"}
        return len(done) == 6 and done

    listed = eventually(rows, "Flower to list six tasks")
    assert listed["chunkmill.overlap"] == (f"0.md and 4 more; job {job}", "'5 documents; next: publish'")
    assert listed["chunkmill.publish"][1] == "'5 chunked; 5 new chunks'"
    grown = {name: value - before.get(name, 0) for name, value in metrics(flower).items()}
    assert grown["chunkmill_documents_total", "chunked"] == 5
    assert grown["chunkmill_jobs_finished_total", "done"] == grown["chunkmill_stage_seconds_count", "split"] == 1


def test_the_deployment_files_ask_only_for_metrics_that_exist(flower):
    files = DEPLOY / "prometheus/alerts.yaml", DEPLOY / "kubernetes/autoscaling.yaml"
    asked = {name for file in files for name in re.findall(r"chunkmill_\w+", file.read_text())}
    assert asked and asked <= {name for name, *_ in metrics(flower)}


def test_flower_asks_for_its_login_and_will_not_face_a_network_without_one(fleet, flower):
    assert flower.get("/tasks", auth=None).status_code == 401
    assert flower.get("/tasks").status_code == 200
    # With no Redis to use, it could not listen even if the rule were broken.
    refused = fleet.start("flower", "--host", "0.0.0.0", "--port", 0, CHUNKMILL_REDIS_URL="not a URL")
    assert refused.process.wait(60) == 2
    assert "needs FLOWER_BASIC_AUTH" in refused.log()


def test_no_secret_is_in_a_message_a_log_a_page_or_the_collection(fleet, flower, library, s3):
    with Recording(fleet.ledger.redis) as recording, Receiver(lambda event: 410) as receiver:
        source = s3.upload(library.source, "in")
        job = tasks.submit(source, library.dest, callback=receiver.url, wait=True).job
        eventually(lambda: any("410 Gone" in worker.log() and job in worker.log() for worker in fleet.services))
        pages = [flower.get(path).text for path in ("/api/workers?refresh=1", "/api/tasks", "/broker", "/metrics")]
    assert "broker_read_url" in pages[0]
    status = fleet.chunkmill("status", job, "--json").stdout
    seen = str([recording.messages(), pages, status, library.objects(), [service.log() for service in fleet.services]])
    assert [secret for secret in SECRETS if secret in seen] == []


def test_a_log_line_loses_logins_and_cannot_steer_a_terminal():
    record = logging.makeLogRecord({"msg": "cannot reach redis://:hunter2@host/0", "levelname": "ERROR"})
    with logging_about(document="\x1b[2Jnote.md"):
        plain, structured = (Formatter("worker", plain).format(record) for plain in (True, False))
    assert plain.endswith("worker error: cannot reach redis://host/0 document=\\x1b[2Jnote.md")
    assert "hunter2" not in structured and "\x1b" not in structured
