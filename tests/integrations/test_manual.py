"""The examples in the manual run."""

import re

from tests.support.quality import DOCS, PDF


def test_the_python_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(DOCS.parent)
    for code in re.findall(r"```python\n(.*?)```", (DOCS / "integrations.md").read_text(encoding="utf-8"), re.DOTALL):
        exec(code, {})
    loaded, split, parsed = capsys.readouterr().out.splitlines()
    assert loaded == parsed and loaded.endswith(f"{PDF.name} 1")
    assert split == "Sluice"
