"""The sample documents, and the command line run in this process, which spares a start-up for each call."""

from pathlib import Path

import click
from click.testing import CliRunner

from chunkmill_worker.cli import quality, setup

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = DOCS.parent / "examples/documents"
PDF = EXAMPLES / "dressing-the-millstones.pdf"

_COMMANDS = click.Group(commands=[*quality.COMMANDS, *setup.COMMANDS])


def invoke(*arguments, status=0):
    """The result, with `stdout` and `stderr`. Chunkmill's errors are raised, where the real command prints them."""
    result = CliRunner().invoke(_COMMANDS, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result
