"""The manual's page is the promise: it lists all that is public, and its example runs."""

import re
from pathlib import Path

from xnav.queries.navigator import Navigator

PROJECT = Path(__file__).parents[2]
PAGE = (PROJECT / "docs/python.md").read_text()


def test_the_page_lists_the_public_members_and_no_others():
    listed = [name for line in PAGE.splitlines() if line.startswith("|") for name in re.findall(r"`(\w+)`", line)]
    assert sorted(listed) == [name for name in dir(Navigator) if not name.startswith("_")]


def test_the_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(PROJECT)
    exec(PAGE.split("```python\n")[1].split("```")[0], {})
    assert "src/queue.cpp" in capsys.readouterr().out
