import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as in Debian 12, Python matches `(?:ab)*+` wrongly. `(?>(?:ab)*)` means the same."""
    files = [file for folder in ("pipeline", "tasks", "worker") for file in (ROOT / folder).rglob("*.py")]
    assert files
    assert [file for file in files if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))] == []
