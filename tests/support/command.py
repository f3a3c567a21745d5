"""Runs the installed command as a user would."""

import json
import subprocess
import sys
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("chunkmill"))


def chunkmill(*arguments, status=0, **options):
    """The finished process. `status` is the exit status that it must have; `options` go to subprocess.run."""
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, f"exit status {done.returncode}: {done.stderr}"
    return done


def records(*arguments, **options):
    """The JSON Lines that the command prints."""
    return [json.loads(line) for line in chunkmill(*arguments, **options).stdout.split("\n") if line]
