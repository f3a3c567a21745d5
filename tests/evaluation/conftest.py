"""A small source whose right scores can be worked out on paper."""

import json
from typing import NamedTuple

import pytest

from tests.support.quality import invoke

FACTS = [f"Barge b{number} carries cargo c{number} to the mill." for number in range(24)]


class Canal(NamedTuple):
    source: object
    questions: object
    facts: list

    def ask(self, *rows):
        self.questions.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def run(self, command, *options, status=0):
        return invoke(command, self.source, self.questions, *options, status=status)

    def figures(self, command, *options, status=0):
        return json.loads(self.run(command, "--json", *options, status=status).stdout)


@pytest.fixture
def canal(tmp_path, monkeypatch):
    """A paragraph for each fact, and a question that only that fact answers. The questions lie in the source."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/canal.md").write_text("\n\n".join(FACTS))
    canal = Canal(tmp_path, tmp_path / "questions.jsonl", FACTS)
    canal.ask(*({"question": f"What about b{number}?", "quote": fact} for number, fact in enumerate(FACTS)))
    return canal
