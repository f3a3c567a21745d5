"""The examples in docs/strategies.md are true."""

import re
from pathlib import Path

import click
import pytest

from chunkmill import chunk_text
from chunkmill.chunking.strategies import STRATEGIES
from chunkmill_worker.cli.options import settings_options

MANUAL = (Path(__file__).parents[2] / "docs/strategies.md").read_text(encoding="utf-8")
EXAMPLE = re.compile(r"```markdown\n(.*?)\n```\n\nWith `(.*?)`:\n\n```text\n(.*?)\n```", re.DOTALL)


def parsed(options):
    values = {}
    command = click.command("example")(settings_options(lambda chosen: values.update(chosen.options)))
    command.main(options.split(), standalone_mode=False)
    return values


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_has_a_true_example(strategy):
    text, options, shown = EXAMPLE.search(MANUAL, MANUAL.index(f"\n## {strategy}\n")).groups()
    name = "a.txt" if "\\f" in text else "a.md"
    chunks = chunk_text(text.replace("\\f", "\f"), name=name, overlap=0, **parsed(options))
    assert "\n──\n".join(chunk.text for chunk in chunks).replace("\f", "\\f") == shown
